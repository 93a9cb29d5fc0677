//nolint:staticcheck // nhooyr.io/websocket continues as github.com/coder/websocket; only this file would change
package client

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"nhooyr.io/websocket"

	"mcpg/faces/api"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/base/change"
	"mcpg/target/wire"
)

const (
	// linkTimeout bounds a dial and a ping, so that a silent link counts as lost.
	linkTimeout       = 10 * time.Second
	firstRetryDelay   = 100 * time.Millisecond
	longestRetryDelay = 2 * time.Second
)

// mirror is the state that serve last sent.
type mirror struct {
	mu         sync.Mutex
	views      []service.View
	hasLibrary bool
	snapshot   library.Snapshot
	linkErr    error // why the websocket is down
	changed    change.Signal
}

// Changed returns a channel that is closed when serve next sends its state, or is lost.
func (m *mirror) Changed() <-chan struct{} { return m.changed.Next() }

// Views returns the targets as serve last sent them, with an error while it is out of reach.
func (m *mirror) Views() ([]service.View, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.views, m.linkErr
}

func (m *mirror) update(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	m.changed.Raise()
}

// follow waits for the first state, and then keeps the mirror current in the background.
func (c *Client) follow(ctx context.Context) error {
	first := c.Changed()
	go c.stayConnected(ctx)
	<-first
	_, err := c.Views()
	return err
}

// stayConnected opens a new socket whenever one ends, unless the very first brought nothing.
// Each socket starts with the whole state, so there is nothing to resume.
func (c *Client) stayConnected(ctx context.Context) {
	delay := firstRetryDelay
	everConnected := false
	for {
		err := c.listen(ctx, func() {
			delay = firstRetryDelay
			everConnected = true
		})
		c.update(func() { c.linkErr = err }) // the last views stay, so that a face can go on showing them
		if !everConnected || !sleep(ctx, delay) {
			return
		}
		delay = min(2*delay, longestRetryDelay)
	}
}

// listen mirrors the state over one socket, and returns why that ended.
func (c *Client) listen(ctx context.Context, onMessage func()) error {
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	alive, hangUp := context.WithCancel(ctx)
	defer hangUp()
	go func() {
		defer hangUp()
		pingUntilSilent(alive, conn)
	}()
	for {
		_, message, err := conn.Read(alive)
		if err != nil {
			return c.unreachable(ctx, err)
		}
		if err := c.apply(message); err != nil {
			return c.unreachable(ctx, err)
		}
		onMessage()
	}
}

func (c *Client) dial(ctx context.Context) (*websocket.Conn, error) {
	limited, cancel := context.WithTimeout(ctx, linkTimeout)
	defer cancel()
	conn, response, err := websocket.Dial(limited, c.base+"/api/v1/ws", &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: c.header()})
	if err != nil && response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return nil, c.refusal(response)
	}
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	conn.SetReadLimit(-1)
	return conn, nil
}

// apply takes one of the websocket's messages into the mirror.
func (m *mirror) apply(message []byte) error {
	parsed, err := wire.ParseJSON(string(message))
	if err != nil {
		return err
	}
	switch parsed.Get("type").Str() {
	case "state":
		var state api.StateMessage
		if err := json.Unmarshal(message, &state); err != nil {
			return err
		}
		m.update(func() {
			m.views = state.Targets
			m.hasLibrary = state.Library
			m.linkErr = nil
		})
	case "review":
		var review api.ReviewMessage
		if err := json.Unmarshal(message, &review); err != nil {
			return err
		}
		m.update(func() { m.snapshot = library.Snapshot{State: review.State, Approvals: review.Approvals} })
	}
	return nil
}

// pingUntilSilent returns when a ping goes unanswered, or ctx ends.
func pingUntilSilent(ctx context.Context, conn *websocket.Conn) {
	for sleep(ctx, linkTimeout) {
		limited, cancel := context.WithTimeout(ctx, linkTimeout)
		err := conn.Ping(limited)
		cancel()
		if err != nil {
			return
		}
	}
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
