// Package guard keeps web pages and other machines away from the servers that
// mcpg runs: they listen on loopback unless told otherwise, and check Host and Origin.
package guard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"mcpg/target/wire"
)

// Listen listens on HOST:PORT. A port by itself, or after a bare colon, means loopback.
func Listen(address string) (net.Listener, error) {
	port := strings.TrimPrefix(address, ":")
	if !strings.Contains(port, ":") {
		address = "127.0.0.1:" + port
	}
	listener, err := net.Listen("tcp", address)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w; give another HOST:PORT, or port 0 for any free one", address, failure.Err)
	}
	return listener, err
}

func addressOf(listener net.Listener) netip.AddrPort {
	return listener.Addr().(*net.TCPAddr).AddrPort()
}

// IsLoopback reports whether only this machine can reach a listener.
func IsLoopback(listener net.Listener) bool { return addressOf(listener).Addr().IsLoopback() }

// URL returns where this machine reaches a listener, as http://HOST:PORT.
func URL(listener net.Listener) string {
	address := addressOf(listener)
	host := address.Addr().Unmap()
	if host.IsUnspecified() {
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return "http://" + netip.AddrPortFrom(host, address.Port()).String()
}

// Guard judges the requests to one listener.
type Guard struct {
	loopback bool
	names    []string
}

// New returns a guard that knows the listener as localhost, by address, and by
// the extra names. Beyond loopback it also knows the machine's own name.
func New(listener net.Listener, extraHosts []string) *Guard {
	g := &Guard{loopback: IsLoopback(listener), names: append([]string{"localhost"}, extraHosts...)}
	name, err := os.Hostname()
	if err == nil && !g.loopback {
		g.names = append(g.names, name)
	}
	return g
}

// Check refuses a request from a foreign web page. A page that uses DNS rebinding
// sends its own name as Host, and any other page sends it as Origin. The port in
// Host is not checked, as a tunnel changes it.
func (g *Guard) Check(r *http.Request) error {
	if !g.knows((&url.URL{Host: r.Host}).Hostname()) {
		return fmt.Errorf("the Host %q is not this server's; use its address, or allow the name with --allow-host", r.Host)
	}
	for _, origin := range r.Header.Values("Origin") {
		page, err := url.Parse(origin)
		if err != nil || !strings.EqualFold(page.Host, r.Host) {
			return fmt.Errorf("requests from the Origin %q are not allowed", origin)
		}
	}
	return nil
}

func (g *Guard) knows(host string) bool {
	if slices.ContainsFunc(g.names, func(name string) bool { return strings.EqualFold((&url.URL{Host: name}).Hostname(), host) }) {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && (address.IsLoopback() || !g.loopback)
}

// ErrStopping is the cause of a request's end when Serve cut it short, and not its client.
var ErrStopping = fmt.Errorf("mcpg is stopping: %w", context.Canceled)

// Serve serves handler behind the guard until ctx ends. Open streams are then
// cut, and it returns once their handlers have.
func Serve(ctx context.Context, listener net.Listener, extraHosts []string, handler http.Handler) error {
	guard := New(listener, extraHosts)
	requests, cut := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cut(ErrStopping)
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := guard.Check(r); err != nil {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusForbidden)
				fmt.Fprintf(w, `{"error":{"code":"forbidden","message":%s}}`+"\n", wire.Quote(err.Error()))
				return
			}
			handler.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 30 * time.Second,
		ErrorLog:          log.New(io.Discard, "", 0), // it would only tell of clients that hung up
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		cut(ErrStopping)
	}
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
