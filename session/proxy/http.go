package proxy

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
	"sync/atomic"

	"mcpg/target/base/fault"
	"mcpg/target/remote"
)

// Handler is a recording reverse proxy for one HTTP server. It speaks no MCP of
// its own, so it serves both eras, HTTP+SSE, and whatever comes after.
type Handler struct {
	proxy         *Proxy
	upstream      remote.Endpoint
	transport     *remote.Transport
	conversations *conversations
	callers       remote.Callers
	exchanges     atomic.Int64
	serving       sync.WaitGroup
}

// NewHandler returns the proxy's handler. Close it once nothing more is served.
func (p *Proxy) NewHandler() (*Handler, error) {
	upstream, err := p.spec.Endpoint()
	if err != nil {
		return nil, err
	}
	transport, err := upstream.NewTransport()
	if err != nil {
		return nil, err
	}
	transport.DisableCompression = true // what to accept is the client's choice
	h := &Handler{proxy: p, upstream: upstream, transport: transport}
	h.conversations = newConversations(p)
	p.joinRun(p.options.Run)
	h.conversations.single, err = p.prepareOutput()
	if err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// prepareOutput makes the library, or else returns the one file that everything goes in.
func (p *Proxy) prepareOutput() (*recordingFile, error) {
	if p.options.Library != "" {
		if err := os.MkdirAll(p.options.Library, 0o700); err != nil {
			return nil, fmt.Errorf("cannot make the library %s: %w", p.options.Library, fault.Cause(err))
		}
		return nil, nil
	}
	file, err := p.newFile("")
	if err != nil {
		p.finish(file, nil)
		return nil, err
	}
	return file, nil
}

// RelayInstead takes the place of Close in a handler that has served nobody, and
// serves a client on stdio, as Relay does, as part of a run.
func (h *Handler) RelayInstead(client Client, run string) (int, error) {
	return h.proxy.relay(client, run, h.conversations.single)
}

// Close waits for the exchanges in flight, which the server's end cuts short, and finishes every file.
func (h *Handler) Close() {
	h.serving.Wait()
	h.conversations.close()
	h.proxy.leaveRun()
	h.transport.CloseIdleConnections()
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.serving.Add(1)
	defer h.serving.Done()
	x, err := h.begin(r)
	if errors.Is(err, errTooManySessions) {
		w.Header().Set("Retry-After", "1")
		http.Error(w, "mcpg: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	if err != nil {
		http.Error(w, "mcpg: the request's body could not be read: "+err.Error(), http.StatusBadRequest)
		return
	}
	defer func() {
		if x.afterResponse == nil {
			x.end()
			return
		}
		h.serving.Go(func() {
			defer x.end()
			x.afterResponse()
		})
	}()
	if x.policed == nil {
		x.forward(w)
	} else {
		x.enforce(w)
	}
}

var discardLog = sync.OnceValue(func() *log.Logger { return log.New(io.Discard, "", 0) })

func (x *exchange) forward(w http.ResponseWriter) {
	reverse := &httputil.ReverseProxy{
		Transport: x.handler.transport, Rewrite: x.handler.rewrite, ModifyResponse: x.respond,
		FlushInterval: -1, ErrorLog: discardLog(),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			reason := remote.Explain(x.handler.upstream.URL, err)
			x.brokeOff(reason)
			http.Error(w, "mcpg: "+reason, http.StatusBadGateway)
		},
	}
	reverse.ServeHTTP(unalteredWriter{w}, x.request)
}

// unalteredWriter stops net/http from guessing a Content-Type that the server did not
// send, and from holding back a stream's head, which an abort would then lose.
type unalteredWriter struct{ http.ResponseWriter }

func (f unalteredWriter) WriteHeader(status int) {
	if _, typed := f.Header()["Content-Type"]; !typed {
		f.Header()["Content-Type"] = nil
	}
	f.ResponseWriter.WriteHeader(status)
	if remote.IsEventStream(f.Header()) {
		_ = http.NewResponseController(f.ResponseWriter).Flush() // the next write fails too, if the client has gone
	}
}

func (f unalteredWriter) Unwrap() http.ResponseWriter { return f.ResponseWriter }

func (h *Handler) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL = h.destination(r.In.URL)
	r.Out.Host = h.upstream.Headers.Get("Host")
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok {
			r.Out.Header[name] = values // ReverseProxy drops these
		}
	}
	user := h.upstream.URL.User
	if user != nil {
		password, _ := user.Password()
		r.Out.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	maps.Copy(r.Out.Header, h.upstream.Headers)
}

// localAddress turns an address that the server gave into one on the proxy.
func localAddress(u *url.URL) string {
	address := (&url.URL{Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}).RequestURI()
	// Two leading slashes would name a host.
	for len(address) > 1 && address[1] == '/' {
		address = address[1:]
	}
	return address
}
