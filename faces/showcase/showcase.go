// Package showcase fills a temporary library by running scripted agents through
// the proxy against the demo server. Nothing in it is made up: the calls are
// made, the policy judges them, and one is left waiting for an approval.
package showcase

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session/proxy"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/guard"
	"mcpg/session/proxy/policy"
	"mcpg/session/review/library"
	"mcpg/target"
	"mcpg/target/demo"
	"mcpg/target/log/recording"
)

// Showcase is a library with an agent still at work in it.
type Showcase struct {
	Dir     string
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start returns once every agent has finished or is waiting for a person.
func Start(ctx context.Context) (*Showcase, error) {
	enforced, err := policy.Parse(rules)
	if err != nil {
		return nil, err
	}
	s := &Showcase{}
	s.Dir, err = os.MkdirTemp("", "mcpg-demo-")
	if err != nil {
		return nil, fmt.Errorf("cannot make the demo's library: %w", err)
	}
	ctx, s.stop = context.WithCancel(ctx)
	all := agents()
	settled := make(chan error, len(all))
	for _, a := range all {
		s.running.Go(func() {
			var once sync.Once
			r := &run{agent: a, path: filepath.Join(s.Dir, a.name+".jsonl")}
			r.settle = func(err error) { once.Do(func() { settled <- err }) }
			r.settle(r.play(ctx, enforced))
		})
	}
	for range all {
		err = errors.Join(err, <-settled)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the demo's agents failed: %w", err), s.Close())
	}
	return s, nil
}

// Close ends the agents, and removes the library.
func (s *Showcase) Close() error {
	s.stop()
	s.running.Wait()
	return os.RemoveAll(s.Dir)
}

// run is one agent at work.
type run struct {
	agent
	path   string
	settle func(error)
}

func (r *run) play(ctx context.Context, enforced *policy.Policy) (err error) {
	options := proxy.Options{Output: r.path, Agent: r.name, Owner: r.owner, OnNotice: func(string) {}}
	if r.guarded {
		options.Policy = enforced
	}
	if r.bearers != nil {
		err = r.overHTTP(ctx, options)
	} else {
		err = r.overPipes(ctx, options)
	}
	if err == nil && r.sharing.Visibility != "" {
		_, err = library.WriteSharing(r.path, r.sharing, r.owner)
	}
	return err
}

func (r *run) overPipes(ctx context.Context, options proxy.Options) error {
	p, err := proxy.New(target.Spec{Name: "demo", Demo: true}, options)
	if err != nil {
		return err
	}
	requests, toProxy := io.Pipe()
	fromProxy, answers := io.Pipe()
	signals := make(chan os.Signal)
	relayed := make(chan error, 1)
	defer close(signals)
	go func() {
		_, err := p.Relay(proxy.Client{In: requests, Out: answers, Err: io.Discard, Signals: signals})
		relayed <- errors.Join(err, requests.Close(), answers.Close())
	}()
	err = r.converse(ctx, &mcp.IOTransport{Reader: fromProxy, Writer: toProxy})
	return errors.Join(err, toProxy.Close(), <-relayed)
}

// overHTTP serves the demo behind a token, on loopback, for as long as the agent needs it.
func (r *run) overHTTP(ctx context.Context, options proxy.Options) error {
	serving, stop := context.WithCancel(ctx)
	var servers sync.WaitGroup
	defer servers.Wait()
	defer stop()
	serve := func(handler http.Handler) (string, error) {
		listener, err := guard.Listen("0")
		if err != nil {
			return "", err
		}
		servers.Go(func() { _ = guard.Serve(serving, listener, nil, handler) }) // the agent notices a failure
		return guard.URL(listener) + "/mcp", nil
	}
	shop := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return demo.NewServer() }, &mcp.StreamableHTTPOptions{Stateless: true})
	upstream, err := serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+shopToken {
			http.Error(w, "the token has expired", http.StatusUnauthorized)
			return
		}
		shop.ServeHTTP(w, request)
	}))
	if err != nil {
		return err
	}
	p, err := proxy.New(target.Spec{Name: "demo-shop", URL: upstream}, options)
	if err != nil {
		return err
	}
	handler, err := p.NewHandler()
	if err != nil {
		return err
	}
	defer handler.Close()
	address, err := serve(handler)
	if err != nil {
		return err
	}
	for _, token := range r.bearers {
		client := &http.Client{Transport: bearer(token)}
		err = r.converse(ctx, &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, DisableStandaloneSSE: true})
		if err == nil {
			break
		}
	}
	return err
}

type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	request.Close = true
	return http.DefaultTransport.RoundTrip(request)
}

func (r *run) converse(ctx context.Context, transport mcp.Transport) error {
	client := mcp.NewClient(&mcp.Implementation{Name: r.name, Version: "1.0.0"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true, "reason": "damaged"}}, nil
		},
	})
	conversation, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer func() { _ = conversation.Close() }() // the recording has how it ended
	if _, err := conversation.ListTools(ctx, nil); err != nil {
		return err
	}
	for _, next := range r.steps {
		if err := r.take(ctx, conversation, next); err != nil {
			return fmt.Errorf("%s, at %s: %w", r.name, next.tool, err)
		}
	}
	return nil
}

func (r *run) take(ctx context.Context, conversation *mcp.ClientSession, next step) error {
	if next.arguments == "" {
		_, err := conversation.ReadResource(ctx, &mcp.ReadResourceParams{URI: next.tool})
		return err
	}
	answered := make(chan error, 1)
	go func() {
		_, err := conversation.CallTool(ctx, &mcp.CallToolParams{Name: next.tool, Arguments: json.RawMessage(next.arguments)})
		answered <- err
	}()
	for {
		select {
		case err := <-answered:
			return err
		case <-time.After(approval.PollInterval):
		}
		id, err := r.waiting(ctx)
		switch {
		case id == "":
		case next.verdict == nil:
			r.settle(nil)
			return <-answered
		default:
			_, err = approval.Decide(ctx, r.path, approval.Answer{ID: id, Approve: next.verdict.approve, By: next.verdict.by, Reason: next.verdict.reason})
		}
		if err != nil {
			return err
		}
	}
}

// waiting returns the id of the agent's open approval, if it has one.
func (r *run) waiting(ctx context.Context) (string, error) {
	log, err := recording.Redaction{}.OpenRecording(r.path)
	if err != nil {
		return "", err
	}
	defer func() { _ = log.Close() }() // it was only read
	if err := log.Index(ctx); err != nil {
		return "", err
	}
	approvals, err := approval.Read(log)
	last := len(approvals) - 1
	if last >= 0 && approvals[last].Status == approval.Open {
		return approvals[last].ID, nil
	}
	return "", err
}
