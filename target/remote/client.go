package remote

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"syscall"

	"mcpg/target/base/textfile"
)

// Endpoint is an HTTP server and what it takes to be let in.
type Endpoint struct {
	URL     *url.URL
	Headers http.Header // for URL's origin only
	CACert  string      // a PEM file of further roots to trust
	Auth    Authorizer  // supplies a Target's tokens; may be nil
}

// NewTransport returns a transport that trusts the endpoint's certificates.
func (e Endpoint) NewTransport() (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	if e.CACert == "" {
		return transport, nil
	}
	certificates, err := textfile.Read(e.CACert)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("cannot load the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM([]byte(certificates)) {
		return nil, fmt.Errorf("%s holds no PEM certificate", e.CACert)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return transport, nil
}

// SameOrigin reports whether two URLs share scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		if u.Port() != "" {
			return u.Port()
		}
		return map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// originJar keeps cookies, which load balancers use to pin a session, for one
// origin. By themselves cookies would cross between ports.
type originJar struct {
	origin *url.URL
	jar    http.CookieJar
}

func (j originJar) SetCookies(u *url.URL, cookies []*http.Cookie) {
	if SameOrigin(u, j.origin) {
		j.jar.SetCookies(u, cookies)
	}
}

func (j originJar) Cookies(u *url.URL) []*http.Cookie {
	if SameOrigin(u, j.origin) {
		return j.jar.Cookies(u)
	}
	return nil
}

func (e Endpoint) newClient() (*http.Client, error) {
	transport, err := e.NewTransport()
	if err != nil {
		return nil, err
	}
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: transport, Jar: originJar{e.URL, jar}, CheckRedirect: e.checkRedirect}, nil
}

func (e Endpoint) checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	// A 301 or 302 turns a POST into a GET and loses the message; the caller is told where to go.
	if len(via) >= mostRedirects || next.Method != via[0].Method {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer") // the URL may hold a key
	if !SameOrigin(next.URL, e.URL) {
		for name := range e.Headers {
			next.Header.Del(name)
		}
		next.Header.Del("Authorization")
		next.Header.Del("Cookie")
		// A session belongs to the origin that issued it.
		if issuer, _ := next.Context().Value(sessionIssuer{}).(*url.URL); issuer == nil || !SameOrigin(next.URL, issuer) {
			next.Header.Del(SessionHeader)
		}
	}
	return nil
}

// sessionIssuer is the context key of the URL that issued the session in use.
type sessionIssuer struct{}

// Explain words a failure to reach a URL, with what to try.
func Explain(target *url.URL, err error) string {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return fmt.Sprintf("%s://%s closed the connection without answering; see the server's own log", target.Scheme, target.Host)
	}
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	advice := ""
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		advice = "; pass its certificate authority with --ca-cert"
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		advice = "; check the host's name"
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		advice = "; check that the server is running, and on that port"
	} else if notTLS || errors.Is(err, http.ErrSchemeMismatch) {
		advice = "; try http://"
	}
	return fmt.Sprintf("cannot reach %s://%s: %v%s", target.Scheme, target.Host, err, advice)
}
