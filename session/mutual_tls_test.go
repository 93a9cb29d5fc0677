package session_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/oauth"
	"mcpg/target/wire"
)

func writePEM(t *testing.T, blocks ...*pem.Block) string {
	var text []byte
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	path := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func newClientCertificate(t *testing.T, expiry time.Time) (certificate, key *pem.Block) {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "ana"}, NotAfter: expiry}
	certificateDER, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	return &pem.Block{Type: "CERTIFICATE", Bytes: certificateDER}, &pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}
}

func answerDiscover(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, wire.NewResult(wire.JSON(body).Get("id"), `{"supportedVersions":["2026-07-28"],"capabilities":{}}`))
}

// startTLS returns a target that trusts the server, and has no client certificate.
func startTLS(t *testing.T, config *tls.Config, handler http.HandlerFunc) target.Spec {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = config
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return target.Spec{URL: server.URL, CACert: writePEM(t, &pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})}
}

func connectError(t *testing.T, spec target.Spec) string {
	return fmt.Sprint(sessionWith(t, spec, session.Options{}).Connect(t.Context()))
}

func TestMutualTLS(t *testing.T) {
	certificate, key := newClientCertificate(t, time.Now().Add(time.Hour))
	stranger, strangersKey := newClientCertificate(t, time.Now().Add(time.Hour))
	expired, expiredKey := newClientCertificate(t, time.Now().Add(-time.Hour))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(pem.EncodeToMemory(certificate))
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		spec := startTLS(t, &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted, MaxVersion: version}, answerDiscover)
		spec.WaitMs = time.Hour.Milliseconds() // none of these failures is worth waiting out
		for _, c := range []struct{ cert, key, want string }{
			{writePEM(t, certificate), writePEM(t, key), "<nil>"},
			{writePEM(t, key, certificate), "", "<nil>"},
			{"", "", "asked for a client certificate"},
			{"", writePEM(t, key), "needs its certificate"},
			{writePEM(t, certificate), "", "holds no PEM private key"},
			{writePEM(t, key), "", "holds no PEM certificate"},
			{writePEM(t, certificate), "no-such-file", "cannot read no-such-file"},
			{writePEM(t, certificate), writePEM(t, &pem.Block{Type: "ENCRYPTED PRIVATE KEY"}), "is encrypted"},
			{writePEM(t, certificate), writePEM(t, strangersKey), "does not match"},
			{writePEM(t, stranger, strangersKey), "", "check that the server trusts its issuer"},
			{writePEM(t, expired, expiredKey), "", "the certificate expired"},
		} {
			spec.TLSClientCert = c.cert
			spec.TLSClientKey = c.key
			expectText(t, connectError(t, spec), c.want)
		}
	}
}

func TestTheClientCertificateStaysWithItsOrigin(t *testing.T) {
	asks := &tls.Config{ClientAuth: tls.RequestClientCert}
	other := startTLS(t, asks, func(w http.ResponseWriter, r *http.Request) {
		if len(r.TLS.PeerCertificates) == 0 {
			http.Error(w, "no certificate", http.StatusBadRequest)
			return
		}
		answerDiscover(w, r)
	})
	expectText(t, connectError(t, other), "it also asked for a client certificate")
	spec := startTLS(t, asks, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP)
	certificate, key := newClientCertificate(t, time.Now().Add(time.Hour))
	spec.TLSClientCert = writePEM(t, certificate, key)
	expectText(t, connectError(t, spec), "no certificate")
}

func TestWaitOutlastsAServerThatIsStarting(t *testing.T) {
	var refusalsLeft atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusalsLeft.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		answerDiscover(w, r)
	}))
	defer server.Close()
	spec := target.Spec{URL: server.URL, WaitMs: time.Hour.Milliseconds()}
	refusalsLeft.Store(4)
	expectText(t, connectError(t, spec), "<nil>")
	refusalsLeft.Store(2)
	if err := spec.Await(t.Context()); err != nil || refusalsLeft.Load() >= 0 {
		t.Errorf("Await gave %v with %d refusals to come", err, refusalsLeft.Load())
	}
	refusalsLeft.Store(1000)
	spec.WaitMs = 1
	expectText(t, connectError(t, spec), "gave up after waiting 1ms: the server answered HTTP 503")
}

func TestACertificateProvesAMachineAtTheIssuersEndpointForMutualTLS(t *testing.T) {
	t.Setenv(oauth.FileVariable, filepath.Join(t.TempDir(), "logins.json"))
	tokens := startTLS(t, &tls.Config{ClientAuth: tls.RequireAnyClientCert}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"for-the-machine","token_type":"Bearer"}`)
	})
	spec := startTLS(t, nil, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/.well-known/oauth-authorization-server":
			fmt.Fprintf(w, `{"issuer":"https://%[1]s","token_endpoint":"https://%[1]s/token","mtls_endpoint_aliases":{"token_endpoint":%q}}`, r.Host, tokens.URL)
		case r.Header.Get("Authorization") == "Bearer for-the-machine":
			answerDiscover(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	certificate, key := newClientCertificate(t, time.Now().Add(time.Hour))
	spec.TLSClientCert = writePEM(t, certificate, key)
	expectText(t, connectError(t, spec), "--tls-client-cert "+spec.TLSClientCert)
	_, err := sessionWith(t, spec, session.Options{}).Login(t.Context(), oauth.Request{ClientCredentials: true, ClientID: "ci"})
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, connectError(t, spec), "<nil>")
}
