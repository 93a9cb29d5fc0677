//nolint:staticcheck // nhooyr.io/websocket continues as github.com/coder/websocket; only this file would change
package tui

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"nhooyr.io/websocket"

	"mcpg/session/service"
	"mcpg/target/base/change"
)

const (
	// patience bounds a dial and a ping, so that a silent link counts as lost.
	patience                 = 10 * time.Second
	firstRetry, slowestRetry = 100 * time.Millisecond, 2 * time.Second
)

// mirror is the state that serve last sent.
type mirror struct {
	mu         sync.Mutex
	views      []service.View
	hasLibrary bool
	standing   Standing
	lost       error
	changed    change.Signal
}

func (m *mirror) Changed() <-chan struct{} { return m.changed.Next() }

func (m *mirror) Views() ([]service.View, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.views, m.lost
}

func (m *mirror) Standing() Standing {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.standing
}

func (m *mirror) update(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	m.changed.Raise()
}

// follow waits for the first state, and then keeps the mirror current in the
// background. Each socket starts with the whole state, so there is nothing to resume.
func (a *attached) follow(ctx context.Context) error {
	first := a.Changed()
	go func() {
		wait, ever := firstRetry, false
		for {
			lost := a.listen(ctx, func() { wait, ever = firstRetry, true })
			a.update(func() { a.lost = lost }) // the last views stay, so the screens stay readable
			if !ever {
				return
			}
			select {
			case <-time.After(wait):
				wait = min(2*wait, slowestRetry)
			case <-ctx.Done():
				return
			}
		}
	}()
	<-first
	_, err := a.Views()
	return err
}

// listen mirrors the state over one socket, and returns why that ended.
func (a *attached) listen(ctx context.Context, heard func()) error {
	dialing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, response, err := websocket.Dial(dialing, a.base+"/api/v1/ws", &websocket.DialOptions{HTTPClient: a.client, HTTPHeader: a.header()})
	if err != nil && response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return a.refusal(response)
	}
	if err != nil {
		return a.unreachable(ctx, err)
	}
	conn.SetReadLimit(-1)
	open, hangUp := context.WithCancel(ctx)
	defer hangUp()
	defer func() { _ = conn.CloseNow() }()
	go func() {
		defer hangUp()
		keepAlive(open, conn.Ping)
	}()
	for {
		var message struct {
			Type    string
			Targets []service.View
			Library bool
			Standing
		}
		_, text, err := conn.Read(open)
		if err == nil {
			err = json.Unmarshal(text, &message)
		}
		if err != nil {
			return a.unreachable(ctx, err)
		}
		switch message.Type {
		case "state":
			heard()
			a.update(func() { a.views, a.hasLibrary, a.lost = message.Targets, message.Library, nil })
		case "review":
			a.update(func() { a.standing = message.Standing })
		}
	}
}

// keepAlive returns when a ping goes unanswered.
func keepAlive(ctx context.Context, ping func(context.Context) error) {
	for err := error(nil); err == nil; {
		select {
		case <-time.After(patience):
		case <-ctx.Done():
			return
		}
		waiting, cancel := context.WithTimeout(ctx, patience)
		err = ping(waiting)
		cancel()
	}
}
