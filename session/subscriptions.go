package session

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// interest is what a subscription asks to hear of.
type interest struct {
	Tools     bool     `json:"toolsListChanged,omitempty"`
	Prompts   bool     `json:"promptsListChanged,omitempty"`
	Resources bool     `json:"resourcesListChanged,omitempty"`
	URIs      []string `json:"resourceSubscriptions,omitempty"`
}

// Watch hands the server's notifications to OnNotification until ctx ends, which
// is no error, or the server has no more. It subscribes to list changes and to
// the given resources, and calls started once that is done.
func (s *Session) Watch(ctx context.Context, uris []string, started func()) error {
	c, err := s.ready(ctx)
	if err != nil {
		return err
	}
	if past, ok := c.target.(target.Historian); ok {
		go s.follow()
		started()
		err = past.Overhear(ctx, func(message wire.Message) {
			uri := wire.Subject(message.Method, message.Params)
			if uri == "" || len(uris) == 0 || slices.Contains(uris, uri) {
				s.options.OnNotification(message)
			}
		})
	} else {
		err = c.listen(ctx, interest{true, true, true, uris}, started)
	}
	if ctx.Err() != nil {
		return nil
	}
	return s.explain(err)
}

// Subscribe asks to hear of changes to a resource, until Unsubscribe or the end of the connection.
func (s *Session) Subscribe(ctx context.Context, uri string) error {
	c, err := s.ready(ctx)
	if err != nil || slices.Contains(s.Subscriptions(), uri) {
		return err
	}
	life, end := context.WithCancel(c.life)
	outcome := make(chan error, 2)
	go func() {
		defer end()
		err := c.listen(life, interest{URIs: []string{uri}}, func() {
			c.mu.Lock()
			c.subscriptions[uri] = end
			c.mu.Unlock()
			outcome <- nil
		})
		if life.Err() == nil {
			if slices.Contains(s.Subscriptions(), uri) {
				s.warn("the server has ended the subscription to %s", uri)
			}
			s.Unsubscribe(uri)
		}
		outcome <- err
	}()
	select {
	case err = <-outcome:
	case <-ctx.Done():
		end()
		err = ctx.Err()
	}
	s.changed()
	return s.explain(err)
}

// Unsubscribe ends a subscription, if there is one.
func (s *Session) Unsubscribe(uri string) {
	c, err := s.connection()
	if err != nil {
		return
	}
	c.mu.Lock()
	if end, ok := c.subscriptions[uri]; ok {
		end()
		delete(c.subscriptions, uri)
	}
	c.mu.Unlock()
	s.changed()
}

// Subscriptions returns the URIs that are subscribed to, in order.
func (s *Session) Subscriptions() []string {
	s.mu.Lock()
	c := s.conn
	s.mu.Unlock()
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.subscriptions))
}

// listenForChanges asks for the list changes that the older era sends unasked.
func (c *conn) listenForChanges() {
	changes := func(capability string) bool { return c.info().Capabilities.Get(capability, "listChanged").Bool() }
	wanted := interest{Tools: changes("tools"), Prompts: changes("prompts"), Resources: changes("resources")}
	if c.modern() && (wanted.Tools || wanted.Prompts || wanted.Resources) {
		// Without it the lists only go stale, and the wire shows the refusal.
		go func() { _ = c.listen(c.life, wanted, func() {}) }()
	}
}

// listen subscribes, calls started, and holds the subscription until ctx ends or the server does.
func (c *conn) listen(ctx context.Context, wanted interest, started func()) error {
	if c.modern() {
		return c.listenStateless(ctx, wanted, sync.OnceFunc(started))
	}
	c.mu.Lock()
	generation, notFound := c.generation, c.notFound
	c.mu.Unlock()
	for _, uri := range wanted.URIs {
		params := wire.EmptyObject.With("uri", wire.Quote(uri))
		if _, err := c.request(ctx, &operation{}, "resources/subscribe", params); err != nil {
			return err
		}
		defer func() {
			brief, stop := context.WithTimeout(c.life, time.Second)
			defer stop()
			if brief.Err() == nil {
				_, _ = c.request(brief, &operation{}, "resources/unsubscribe", params) // the listener is leaving either way
			}
		}()
	}
	started()
	return c.resubscribeOnRenewal(ctx, wanted.URIs, generation, notFound)
}

// resubscribeOnRenewal keeps subscriptions of the older era, which end with their
// HTTP session. A listener sends nothing, so it would not notice by itself.
func (c *conn) resubscribeOnRenewal(ctx context.Context, uris []string, subscribed int, notFound <-chan struct{}) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.life.Done():
			return context.Cause(c.life)
		case <-notFound:
		}
		// Any request renews a session that has expired.
		if _, err := c.request(ctx, &operation{}, "ping", ""); err != nil && !fault.Is(err, fault.JSONRPC) {
			return err
		}
		c.mu.Lock()
		renewed := c.generation != subscribed
		subscribed, notFound = c.generation, c.notFound
		c.mu.Unlock()
		if !renewed {
			continue
		}
		for _, uri := range uris {
			if _, err := c.request(ctx, &operation{}, "resources/subscribe", wire.EmptyObject.With("uri", wire.Quote(uri))); err != nil {
				return err
			}
		}
	}
}

// listenStateless listens again whenever an acknowledged stream breaks.
func (c *conn) listenStateless(ctx context.Context, wanted interest, started func()) error {
	params := c.session.Envelop(c.info().ProtocolVersion, wire.EmptyObject.With("notifications", wire.Marshal(wanted)))
	for {
		op := &operation{endless: make(chan struct{})}
		acknowledge := sync.OnceFunc(func() { close(op.endless) })
		op.acknowledged = func(granted wire.JSON) {
			for _, uri := range wanted.URIs {
				if !slices.Contains(stringsIn(granted.Get("resourceSubscriptions")), uri) {
					c.session.warn("the server did not grant a subscription to %s", uri)
				}
			}
			acknowledge()
			started()
		}
		finish := c.begin(op)
		// A subscription's id is its request's, so the operation's token serves as both.
		_, err := c.roundTrip(ctx, op, op.token, "subscriptions/listen", params)
		finish()
		select {
		case <-op.endless:
		default:
			return err
		}
		if !fault.Is(err, fault.Unreachable) || c.life.Err() != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(500 * time.Millisecond):
		}
	}
}
