// Package showcase fills a temporary library by running scripted agents through the
// proxy against three small servers. The calls are really made, the policy judges them,
// and one is left waiting for an approval. Only the times are changed, to spread the runs over a week.
package showcase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session/proxy/policy"
	"mcpg/target/demo"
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
	upstreams, err := s.startServers(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the demo's servers: %w", err), s.Close())
	}
	all := agents()
	settled := make(chan error, len(all))
	for i, a := range all {
		s.running.Go(func() {
			var once sync.Once
			r := &run{agent: a, id: fmt.Sprint(a.name, "-", i+1), policy: enforced, upstreams: upstreams}
			r.settle = func(err error) { once.Do(func() { settled <- err }) }
			r.settle(r.playInto(ctx, s.Dir))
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

// startServers returns the URL of each server. All the agents share them.
func (s *Showcase) startServers(ctx context.Context) (map[string]string, error) {
	urls := map[string]string{}
	for name, server := range map[string]*mcp.Server{shop: demo.NewServer(), crm: newCRM(), mail: newMail()} {
		url, stop, err := serve(ctx, behindToken(server))
		if err != nil {
			return nil, err
		}
		urls[name] = url
		s.running.Go(func() {
			<-ctx.Done()
			stop()
		})
	}
	return urls, nil
}

// Close ends the agents, and removes the library.
func (s *Showcase) Close() error {
	s.stop()
	s.running.Wait()
	return os.RemoveAll(s.Dir)
}
