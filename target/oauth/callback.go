package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"mcpg/target/base/fault"
)

// signInTimeout is how long a person has to sign in.
const signInTimeout = 5 * time.Minute

// callback is the loopback server that the browser comes back to.
type callback struct {
	uri      string
	server   *http.Server
	answers  chan url.Values
	done     chan struct{} // closed once the login is over
	signedIn bool          // set before done is closed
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
		port := listener.Addr().(*net.TCPAddr).Port
		u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(port))
	}
	c := &callback{uri: u.String(), answers: make(chan url.Values, 1), done: make(chan struct{})}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != cmp.Or(u.Path, "/") || !isAnswer(r.URL.Query()) {
			http.NotFound(w, r)
			return
		}
		c.receive(w, r.URL.Query())
	})
	c.server = &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: handler}
	go func() { _ = c.server.Serve(listener) }() // it ends with close
	return c, nil
}

func isAnswer(query url.Values) bool { return query.Get("code") != "" || query.Has("error") }

// receive passes an answer on, and keeps the browser waiting until it can be told how the login ended.
func (c *callback) receive(w http.ResponseWriter, answer url.Values) {
	select {
	case c.answers <- answer:
	default: // only the first answer counts
	}
	<-c.done
	w.Header().Set("Cache-Control", "no-store")
	if !c.signedIn {
		http.Error(w, "The sign-in failed. mcpg inspector shows why.", http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, "Signed in. You can close this tab and go back to mcpg inspector.")
}

// await returns the query of the first answer, which comes from the browser or is pasted.
func (c *callback) await(ctx context.Context, pasted <-chan string, warn func(string, ...any)) (url.Values, error) {
	expiry := time.After(signInTimeout)
	for {
		select {
		case answer := <-c.answers:
			return answer, nil
		case line, open := <-pasted:
			if !open {
				pasted = nil
			}
			line = strings.TrimSpace(line)
			if line == "" {
				continue
			}
			u, err := url.Parse(line)
			if err == nil && isAnswer(u.Query()) {
				return u.Query(), nil
			}
			warn("that holds no code; paste the whole address, which starts with %s", c.uri)
		case <-expiry:
			// Some issuers show their refusal in the browser, and never send it back.
			return nil, fault.New(fault.Timeout, "nobody signed in within %.0f minutes; if the issuer's page refused the resource or a scope, see login --resource and --scope", signInTimeout.Minutes())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *callback) close() {
	close(c.done)
	// A browser may hold a spare connection open, which Shutdown would wait for.
	ctx, stop := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer stop()
	if err := c.server.Shutdown(ctx); err != nil {
		_ = c.server.Close()
	}
}
