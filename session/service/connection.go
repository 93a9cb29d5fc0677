package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"mcpg/session"
)

// Warning is something that the session got past but a person should know. N counts from 1.
type Warning struct {
	N    int    `json:"n"`
	Text string `json:"text"`
}

// warnings holds the latest few of the present connection, and of those before it.
type warnings struct {
	count            int
	current, earlier []Warning
}

func latestWarnings(all []Warning) []Warning {
	const kept = 5
	return all[max(0, len(all)-kept):]
}

func (t *Target) warn(text string) {
	t.change(func() {
		t.warnings.count++
		t.warnings.current = latestWarnings(append(t.warnings.current, Warning{t.warnings.count, t.withoutUploadDir(text)}))
	})
}

// sessionChanged does what each new connection calls for, whoever made it.
func (t *Target) sessionChanged() {
	if t.Session == nil {
		return // it is still being opened
	}
	t.change(func() {
		state := t.Status().State
		if state == t.lastState {
			return
		}
		wasNeverConnected := t.lastState == ""
		t.lastState = state
		if state == session.Connecting && !wasNeverConnected {
			t.warnings.earlier = latestWarnings(append(t.warnings.earlier, t.warnings.current...))
			t.warnings.current = nil
		}
		if state == session.Ready {
			go t.resubscribe(slices.Sorted(maps.Keys(t.subscribed)))
		}
	})
}

// resubscribe renews the subscriptions that ended with the last connection.
func (t *Target) resubscribe(uris []string) {
	for _, uri := range uris {
		err := t.Subscribe(context.Background(), uri)
		if t.Status().State != session.Ready {
			return // the next connection tries again
		}
		if err != nil {
			t.change(func() { delete(t.subscribed, uri) })
			t.warn(fmt.Sprintf("the subscription to %s could not be renewed: %v", uri, err))
		}
	}
}

func (t *Target) subscribe(ctx context.Context, uri string) error {
	if err := t.Subscribe(ctx, uri); err != nil {
		return err
	}
	t.change(func() { t.subscribed[uri] = true })
	return nil
}

func (t *Target) unsubscribe(uri string) {
	t.change(func() { delete(t.subscribed, uri) })
	t.Unsubscribe(uri)
}
