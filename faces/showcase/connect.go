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
	"mcpg/target/demo"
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
	case server == crm:
		return r.overHTTP(ctx, options, newCRM(), []string{demoToken})
	case server == mail:
		return r.overHTTP(ctx, options, newMail(), []string{demoToken})
	case r.bearers != nil:
		return r.overHTTP(ctx, options, demo.NewServer(), r.bearers)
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

// overHTTP serves a server behind a token, on loopback, for as long as the agent runs.
func (r *run) overHTTP(ctx context.Context, options proxy.Options, server *mcp.Server, bearers []string) (session *mcp.ClientSession, err error) {
	served := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	upstream, err := r.serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+demoToken {
			http.Error(w, "the token has expired", http.StatusUnauthorized)
			return
		}
		served.ServeHTTP(w, request)
	}))
	if err != nil {
		return nil, err
	}
	p, err := proxy.New(target.Spec{Name: "demo-" + options.Server, URL: upstream}, options)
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
	address, err := r.serve(ctx, handler)
	if err != nil {
		return nil, err
	}
	for _, token := range bearers {
		client := &http.Client{Transport: bearer(token)}
		session, err = r.greet(ctx, &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, DisableStandaloneSSE: true})
		if err == nil {
			break
		}
	}
	return session, err
}

func (r *run) serve(ctx context.Context, handler http.Handler) (url string, err error) {
	listener, err := guard.Listen("0")
	if err != nil {
		return "", err
	}
	serving, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = guard.Serve(serving, listener, nil, handler) }) // the agent notices a failure
	r.atEnd(func() error {
		stop()
		running.Wait()
		return nil
	})
	return guard.URL(listener) + "/mcp", nil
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
