package oauth

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"mcpg/target/base/fault"
	"mcpg/target/remote"
)

// canonical is a server's URL as a resource: no user, query, fragment, default
// port or trailing slash, and the host in lower case.
func canonical(server *url.URL) string {
	return origin(server) + strings.TrimRight(server.EscapedPath(), "/")
}

func origin(u *url.URL) string {
	defaultPort := ":80"
	if u.Scheme == "https" {
		defaultPort = ":443"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// checkURL parses a URL that a server named, and refuses one that is unsafe to use.
func checkURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || !isSecure(u) {
		return nil, fault.New(fault.Protocol, "%q is refused: OAuth needs https, or http on loopback", address)
	}
	return u, nil
}

func isSecure(u *url.URL) bool {
	if u.Scheme == "http" {
		return isLoopback(u.Hostname())
	}
	return u.Scheme == "https" && u.Hostname() != ""
}

func isInternal(address netip.Addr) bool {
	sharedSpace := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10) // VPNs such as Tailscale
	address = address.Unmap()
	return address.IsPrivate() || address.IsLinkLocalUnicast() || address.IsUnspecified() || sharedSpace.Contains(address)
}

// checkAddress keeps a server on the internet from steering requests into the user's network.
func checkAddress(dialled netip.Addr, server []netip.Addr) error {
	serverIsInternal := slices.ContainsFunc(server, func(a netip.Addr) bool { return a.IsLoopback() || isInternal(a) })
	if isInternal(dialled) && !serverIsInternal {
		return fmt.Errorf("a public server may not send its clients to the private address %s", dialled)
	}
	return nil
}

// controlDial runs checkAddress just before a connection is made, when its address is known.
func (c Config) controlDial(ctx context.Context, _, address string, _ syscall.RawConn) error {
	dialled, err := netip.ParseAddrPort(address)
	if err != nil || !isInternal(dialled.Addr()) {
		return err
	}
	server, err := net.DefaultResolver.LookupNetIP(ctx, "ip", c.Endpoint.URL.Hostname())
	if err != nil {
		return err
	}
	return checkAddress(dialled.Addr(), server)
}

// newClient returns the client of every OAuth request. None of them reaches the wire log.
func (c Config) newClient() (*http.Client, error) {
	direct, err := c.Endpoint.NewTransport()
	if err != nil {
		return nil, err
	}
	direct.DisableKeepAlives = true // requests are rare, and nothing closes this client
	proxied, err := c.Endpoint.NewTransport()
	if err != nil {
		return nil, err
	}
	proxied.DisableKeepAlives = true
	direct.DialContext = (&net.Dialer{ControlContext: c.controlDial}).DialContext
	return &http.Client{Transport: checkedTransport{config: c, direct: direct, proxied: proxied}, Timeout: c.Timeout, CheckRedirect: checkRedirect}, nil
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	first := via[0]
	// A POST holds secrets, which stay with the origin that they were meant for.
	leaks := first.Method != http.MethodGet && !remote.SameOrigin(next.URL, first.URL)
	dropsTLS := first.URL.Scheme == "https" && next.URL.Scheme != "https"
	if leaks || dropsTLS || next.Method != first.Method || len(via) >= mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// checkedTransport checks the URL of every request, redirected ones too, and adds its headers.
type checkedTransport struct {
	config          Config
	direct, proxied http.RoundTripper
}

func (t checkedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, err := checkURL(request.URL.String()); err != nil {
		return nil, err
	}
	header := http.Header{"User-Agent": {t.config.UserAgent}, "Accept": {"application/json"}}
	if remote.SameOrigin(request.URL, t.config.Endpoint.URL) {
		maps.Copy(header, t.config.Endpoint.Headers) // a gateway in front of the server wants its headers here too
		header.Del("Authorization")
	}
	maps.Copy(header, request.Header)
	request = request.Clone(request.Context())
	request.Header = header
	// A proxy is often at a private address, and picks the address of the host itself.
	proxy, _ := http.ProxyFromEnvironment(request) // the transport reports a bad setting
	if proxy != nil {
		return t.proxied.RoundTrip(request)
	}
	return t.direct.RoundTrip(request)
}

// explainUnreachable words a failure to get any answer, and returns other errors as they are.
func explainUnreachable(err error) error {
	failure, ok := errors.AsType[*url.Error](err)
	if !ok {
		return err
	}
	to, parseErr := url.Parse(failure.URL)
	hasCode := !fault.Is(err, fault.Usage)
	if parseErr != nil || hasCode {
		return failure.Err
	}
	return fault.New(fault.Unreachable, "%s", remote.Explain(to, err))
}

func describeStatus(response *http.Response) string {
	return fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}
