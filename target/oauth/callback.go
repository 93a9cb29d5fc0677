package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"mcpg/target/base/fault"
)

// personPatience is how long a person has to sign in.
const personPatience = 5 * time.Minute

// callback is the loopback server that the browser comes back to.
type callback struct {
	uri     string
	server  *http.Server
	answers chan url.Values
	done    chan struct{} // closed once the login is over
	worked  bool
}

func parseRedirect(uri string) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(uri, "http://127.0.0.1:0/callback"))
	if err != nil || u.Scheme != "http" || !isLoopback(u.Hostname()) {
		return nil, errors.New("--redirect-uri takes an http URL on loopback, such as http://127.0.0.1:8976/callback")
	}
	return u, nil
}

// listen starts a callback at uri. If that is empty, or names port 0, it takes a free port.
func listen(uri string) (*callback, error) {
	u, err := parseRedirect(uri)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")))
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the browser at %s: %w", u, err)
	}
	if u.Port() == "0" {
		u.Host = net.JoinHostPort(u.Hostname(), fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	c := &callback{uri: u.String(), answers: make(chan url.Values, 1), done: make(chan struct{})}
	c.server = &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != cmp.Or(u.Path, "/") || !isAnswer(r.URL.Query()) {
			http.NotFound(w, r)
			return
		}
		c.receive(w, r.URL.Query())
	})}
	go func() { _ = c.server.Serve(listener) }() // it ends with close
	return c, nil
}

func isAnswer(query url.Values) bool { return query.Get("code") != "" || query.Has("error") }

// receive holds the browser until it can be told how the login ended.
func (c *callback) receive(w http.ResponseWriter, answer url.Values) {
	select {
	case c.answers <- answer:
	default:
	}
	<-c.done
	w.Header().Set("Cache-Control", "no-store")
	if !c.worked {
		http.Error(w, "The sign-in failed. mcpg inspector shows why.", http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, "Signed in. You can close this tab and go back to mcpg inspector.")
}

// await hands the first answer, from the browser or pasted, to use.
func (c *callback) await(ctx context.Context, pasted <-chan string, warn func(string, ...any), use func(url.Values) error) (err error) {
	defer func() { c.worked = err == nil }()
	expiry := time.After(personPatience)
	for {
		select {
		case answer := <-c.answers:
			return use(answer)
		case line, open := <-pasted:
			line = strings.TrimSpace(line)
			if u, err := url.Parse(line); err == nil && isAnswer(u.Query()) {
				return use(u.Query())
			} else if !open {
				pasted = nil
			} else if line != "" {
				warn("that holds no code; paste the whole address, which starts with %s", c.uri)
			}
		case <-expiry:
			return fault.New(fault.Timeout, "nobody signed in within %.0f minutes", personPatience.Minutes())
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *callback) close() {
	close(c.done)
	// A browser may hold a spare connection open, which Shutdown would wait for.
	ctx, stop := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer stop()
	if c.server.Shutdown(ctx) != nil {
		_ = c.server.Close()
	}
}
