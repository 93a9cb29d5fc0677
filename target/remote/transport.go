package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"syscall"
	"time"
)

// Transport makes HTTP requests with an endpoint's TLS settings. It shows the
// client certificate, if there is one, to every host that asks for it.
type Transport struct {
	*http.Transport
	certificate *tls.Certificate // nil if none was given
	// askedInVain is set once a host has asked for a certificate while there is none.
	askedInVain atomic.Bool
}

// certificateAskedKey is the context key of an *atomic.Bool, which is set if
// the connection that is made for a request is asked for a client certificate.
type certificateAskedKey struct{}

// NewTransport reads the endpoint's certificate files, and returns a transport that uses them.
func (e Endpoint) NewTransport() (*Transport, error) {
	roots, err := loadRoots(e.CACert)
	if err != nil {
		return nil, err
	}
	certificate, err := loadClientCertificate(e.ClientCert, e.ClientKey)
	if err != nil {
		return nil, err
	}
	return newTransport(roots, certificate), nil
}

func newTransport(roots *x509.CertPool, certificate *tls.Certificate) *Transport {
	t := &Transport{Transport: http.DefaultTransport.(*http.Transport).Clone(), certificate: certificate}
	t.MaxIdleConnsPerHost = 16
	t.TLSClientConfig = &tls.Config{RootCAs: roots, GetClientCertificate: t.clientCertificate}
	if certificate != nil {
		// IIS and Azure App Service ask for the certificate only after they have seen the request's path.
		t.TLSClientConfig.Renegotiation = tls.RenegotiateOnceAsClient
	}
	return t
}

func (t *Transport) clientCertificate(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	if asked, ok := request.Context().Value(certificateAskedKey{}).(*atomic.Bool); ok {
		asked.Store(true)
	}
	if t.certificate == nil {
		t.askedInVain.Store(true)
		return &tls.Certificate{}, nil // sends none, which a server may accept
	}
	return t.certificate, nil
}

// RoundTrip makes a request. Servers turn a certificate down in many ways, some
// by only closing the connection, so a failure tells whether one was asked for.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return t.Transport.RoundTrip(request)
	}
	var asked atomic.Bool
	ctx := context.WithValue(request.Context(), certificateAskedKey{}, &asked)
	response, err := t.Transport.RoundTrip(request.WithContext(ctx))
	if err != nil && asked.Load() && ctx.Err() == nil {
		return nil, &clientCertificateError{certificate: t.certificate, cause: err}
	}
	return response, err
}

const certificateAdvice = "pass one with --tls-client-cert and --tls-client-key"

// clientCertificateError is a connection that ended without an answer after
// the server had asked for a client certificate.
type clientCertificateError struct {
	certificate *tls.Certificate // nil if none was sent
	cause       error
}

func (e *clientCertificateError) Unwrap() error { return e.cause }

func (e *clientCertificateError) Error() string {
	if e.certificate == nil {
		return fmt.Sprintf("it asked for a client certificate, got none, and ended the connection (%v); %s", e.cause, certificateAdvice)
	}
	leaf := e.certificate.Leaf
	advice := fmt.Sprintf("check that the server trusts its issuer, %q", leaf.Issuer)
	now := time.Now()
	switch {
	case now.After(leaf.NotAfter):
		advice = "the certificate expired on " + leaf.NotAfter.Format(time.DateOnly)
	case now.Before(leaf.NotBefore):
		advice = "the certificate is not valid before " + leaf.NotBefore.Format(time.DateOnly)
	}
	return fmt.Sprintf("it ended the connection after getting the client certificate %q (%v); %s", leaf.Subject, e.cause, advice)
}

// Explain words a failure to reach a URL, with what to try.
func Explain(target *url.URL, err error) string {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	origin := target.Scheme + "://" + target.Host
	advice := ""
	switch {
	case hasType[*clientCertificateError](err): // it has advice of its own
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return origin + " closed the connection without answering; see the server's own log"
	case hasType[x509.UnknownAuthorityError](err):
		advice = "; pass its certificate authority with --ca-cert"
	case hasType[*net.DNSError](err):
		advice = "; check the host's name"
	case errors.Is(err, syscall.ECONNREFUSED):
		advice = "; check that the server is running, and on that port"
	case speaksPlainHTTP(err):
		advice = "; try http://"
	}
	return fmt.Sprintf("cannot reach %s: %v%s", origin, err, advice)
}

func speaksPlainHTTP(err error) bool {
	return hasType[tls.RecordHeaderError](err) || errors.Is(err, http.ErrSchemeMismatch)
}

// hasType reports whether there is an error of type E in err's chain.
func hasType[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
