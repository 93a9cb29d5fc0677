package showcase

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session/proxy"
	"mcpg/session/proxy/guard"
	"mcpg/target"
)

// connect gives the agent a session with a server, through a recorder of its own.
func (r *run) connect(ctx context.Context, server string) (*mcp.ClientSession, error) {
	options := proxy.Options{
		Library: r.dir, Run: r.id, Server: server, Agent: r.name, Owner: r.owner, OnNotice: func(string) {},
	}
	if r.guarded {
		options.Policy = r.policy
	}
	switch {
	case server != shop:
		return r.overHTTP(ctx, options, []string{demoToken})
	case r.bearers != nil:
		return r.overHTTP(ctx, options, r.bearers)
	}
	return r.overPipes(ctx, options)
}

func (r *run) overPipes(ctx context.Context, options proxy.Options) (*mcp.ClientSession, error) {
	p, err := proxy.New(target.Spec{Name: "demo", Demo: true}, options)
	if err != nil {
		return nil, err
	}
	requests, toProxy := io.Pipe()
	fromProxy, answers := io.Pipe()
	signals := make(chan os.Signal)
	relayed := make(chan error, 1)
	go func() {
		_, err := p.Relay(proxy.Client{In: requests, Out: answers, Err: io.Discard, Signals: signals})
		relayed <- errors.Join(err, requests.Close(), answers.Close())
	}()
	r.atEnd(func() error {
		defer close(signals)
		return errors.Join(toProxy.Close(), <-relayed)
	})
	return r.greet(ctx, &mcp.IOTransport{Reader: fromProxy, Writer: toProxy})
}

func (r *run) overHTTP(ctx context.Context, options proxy.Options, bearers []string) (session *mcp.ClientSession, err error) {
	p, err := proxy.New(target.Spec{Name: "demo-" + options.Server, URL: r.upstreams[options.Server]}, options)
	if err != nil {
		return nil, err
	}
	handler, err := p.NewHandler()
	if err != nil {
		return nil, err
	}
	r.atEnd(func() error {
		handler.Close()
		return nil
	})
	address, stop, err := serve(ctx, handler)
	if err != nil {
		return nil, err
	}
	r.atEnd(func() error {
		stop()
		return nil
	})
	for _, token := range bearers {
		client := &http.Client{Transport: bearer(token)}
		session, err = r.greet(ctx, &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, DisableStandaloneSSE: true})
		if err == nil {
			break
		}
	}
	return session, err
}

// serve listens on loopback until stop is called, or the context ends.
func serve(ctx context.Context, handler http.Handler) (url string, stop func(), err error) {
	listener, err := guard.Listen("0")
	if err != nil {
		return "", nil, err
	}
	serving, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = guard.Serve(serving, listener, nil, handler) }) // the agent notices a failure
	stop = func() {
		cancel()
		running.Wait()
	}
	return guard.URL(listener) + "/mcp", stop, nil
}

func behindToken(server *mcp.Server) http.Handler {
	served := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+demoToken {
			http.Error(w, "the token has expired", http.StatusUnauthorized)
			return
		}
		served.ServeHTTP(w, request)
	})
}

type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	request.Close = true
	return http.DefaultTransport.RoundTrip(request)
}

func (r *run) greet(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: r.name, Version: "1.0.0"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true, "reason": "damaged"}}, nil
		},
	})
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return nil, err
	}
	r.atEnd(func() error {
		_ = session.Close() // the recording has how it ended
		return nil
	})
	_, err = session.ListTools(ctx, nil)
	return session, err
}
