package remote

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"mcpg/target/wire"
)

// Endpoint is an HTTP server and what it takes to be let in.
type Endpoint struct {
	URL     *url.URL
	Headers http.Header // for URL's origin only
	CACert  string      // a PEM file of further roots to trust
	// ClientCert and ClientKey are the PEM files for mutual TLS. Without
	// ClientKey, the key is in ClientCert's file.
	ClientCert, ClientKey string
	Auth                  Authorizer // supplies a Target's tokens; may be nil
}

// HasCredential reports whether the endpoint brings its own, in which case a saved login is not used.
func (e Endpoint) HasCredential() bool {
	return e.Headers.Get("Authorization") != "" || e.URL.User != nil
}

// SameOrigin reports whether two URLs share scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

func portOf(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}

// originJar keeps cookies, which load balancers use to pin a session, for one
// origin. An ordinary jar would also send them to other ports of the host.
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

// originTransport keeps the client certificate, like every other credential,
// from a request that is redirected to another origin.
type originTransport struct {
	origin      *url.URL
	own, others *Transport
}

func (e Endpoint) newOriginTransport() (originTransport, error) {
	own, err := e.NewTransport()
	if err != nil {
		return originTransport{}, err
	}
	others := own
	if e.ClientCert != "" {
		others = newTransport(own.TLSClientConfig.RootCAs, nil)
	}
	return originTransport{origin: e.URL, own: own, others: others}, nil
}

func (t originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if SameOrigin(request.URL, t.origin) {
		return t.own.RoundTrip(request)
	}
	return t.others.RoundTrip(request)
}

func (t originTransport) CloseIdleConnections() {
	t.own.CloseIdleConnections()
	t.others.CloseIdleConnections()
}

func (e Endpoint) newClient(transport http.RoundTripper) (*http.Client, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: transport, Jar: originJar{e.URL, jar}, CheckRedirect: e.checkRedirect}, nil
}

// checkRedirect decides whether a redirect is followed, and takes the
// credentials off one that leaves the endpoint's origin.
func (e Endpoint) checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	// A 301 or 302 turns a POST into a GET and loses the message; the caller is told where to go.
	if len(via) >= mostRedirects || next.Method != via[0].Method {
		return http.ErrUseLastResponse
	}
	sameOrigin := SameOrigin(next.URL, e.URL)
	// A gateway's challenge leads to its sign-in page. But a server that puts the header on
	// all its answers also has it on the 307 or 308 from /mcp to /mcp/.
	status := next.Response.StatusCode
	movedWithin := sameOrigin && (status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect)
	if isDenial(next.Response) && !movedWithin {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer") // the URL may hold a key
	if sameOrigin {
		return nil
	}
	for name := range e.Headers {
		next.Header.Del(name)
	}
	next.Header.Del("Authorization")
	next.Header.Del("Cookie")
	// A session belongs to the origin that issued it.
	issuer, _ := next.Context().Value(sessionIssuerKey{}).(*url.URL)
	if issuer == nil || !SameOrigin(next.URL, issuer) {
		next.Header.Del(SessionHeader)
	}
	return nil
}

// sessionIssuerKey is the context key of the URL that issued the session in use.
type sessionIssuerKey struct{}

func isDenial(response *http.Response) bool {
	return wire.IsDenial(response.StatusCode, response.Header.Get("WWW-Authenticate"))
}
