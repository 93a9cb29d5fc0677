package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"mcpg/session/service"
	"mcpg/target/wire"
)

// Where replicas share a store, any of them may take a user's next request. What
// one request leaves in an open session is therefore also kept among the store's keys.

// startedReplay is a call that a replica was asked to replay.
type startedReplay struct {
	Op     string    `json:"op"`
	Params wire.JSON `json:"params"`
}

func replayKey(session, run string) string { return "replay/" + session + "/" + run }

// StartReplay has a session answer a call from its recording, and returns the id that AwaitReplay takes.
func (r Reader) StartReplay(ctx context.Context, id, op string, params wire.JSON) (run string, err error) {
	err = r.WithTarget(ctx, id, func(t *service.Target) error {
		run, err = t.Start(ctx, op, params)
		return err
	})
	if err != nil || !r.library.replicated {
		return run, err
	}
	return run, r.store.Set(ctx, replayKey(id, run), []byte(wire.Marshal(startedReplay{op, params})), time.Now().Add(time.Hour))
}

// AwaitReplay returns the outcome of StartReplay. If that was on another replica, the call is replayed here too.
func (r Reader) AwaitReplay(ctx context.Context, id, run string) (outcome service.Outcome, err error) {
	err = r.WithTarget(ctx, id, func(t *service.Target) error {
		outcome, err = t.Await(ctx, run)
		if errors.Is(err, service.ErrNotFound) && r.library.replicated {
			outcome, err = r.replayAgain(ctx, t, replayKey(id, run), err)
		}
		return err
	})
	return outcome, err
}

func (r Reader) replayAgain(ctx context.Context, t *service.Target, key string, notFound error) (service.Outcome, error) {
	kept, err := r.store.Get(ctx, key)
	if err != nil {
		return service.Outcome{}, err
	}
	var started startedReplay
	if json.Unmarshal(kept, &started) != nil {
		return service.Outcome{}, notFound
	}
	run, err := t.Start(ctx, started.Op, started.Params)
	if err != nil {
		return service.Outcome{}, err
	}
	return t.Await(ctx, run)
}

// maskKey names the values that were masked by hand in a session, the nth time from 0.
func maskKey(session string, n int) string { return fmt.Sprintf("masked/%s/%d", session, n) }

// Mask is service.Target.Mask for a session, on every replica.
func (r Reader) Mask(ctx context.Context, id string, patterns []string) (view service.View, err error) {
	err = r.WithTarget(ctx, id, func(t *service.Target) error {
		if !r.library.replicated {
			err := t.Mask(ctx, patterns)
			view = t.View()
			return err
		}
		values, err := listedValues(ctx, t, patterns)
		if err != nil {
			return err
		}
		return r.library.saveMasks(ctx, id, values)
	})
	if err != nil || !r.library.replicated {
		return view, err
	}
	err = r.WithTarget(ctx, id, func(t *service.Target) error {
		view = t.View()
		return nil
	})
	return view, err
}

// listedValues makes an export's list anew if another replica has made the one that the user saw.
func listedValues(ctx context.Context, t *service.Target, patterns []string) ([]string, error) {
	values, err := t.ListedValues(patterns)
	if err == nil {
		return values, nil
	}
	for _, steps := range []bool{false, true} {
		if _, err := t.Export(ctx, service.ExportRequest{Steps: steps}, io.Discard); err != nil {
			return nil, err
		}
	}
	return t.ListedValues(patterns)
}

func (l *Library) saveMasks(ctx context.Context, session string, values []string) error {
	never := time.Now().AddDate(100, 0, 0)
	for n := 0; ; n++ {
		saved, err := l.Claim(ctx, maskKey(session, n), []byte(wire.Marshal(values)), never)
		if saved || err != nil {
			return err
		}
	}
}

// applyMasks masks in an open session what has been saved since the last time.
func (l *Library) applyMasks(ctx context.Context, open *openSession) error {
	if !l.replicated {
		return nil
	}
	open.masking.Lock()
	defer open.masking.Unlock()
	for ; ; open.masksApplied++ {
		kept, err := l.Get(ctx, maskKey(open.entry.SessionID, open.masksApplied))
		if kept == nil {
			return err
		}
		var values []string
		if err := json.Unmarshal(kept, &values); err != nil {
			return err
		}
		if err := open.target.MaskValues(ctx, values); err != nil {
			return err
		}
	}
}

// forgetMasks removes the values that were saved for a session.
func (l *Library) forgetMasks(ctx context.Context, session string) error {
	for n := 0; l.replicated; n++ {
		kept, err := l.Get(ctx, maskKey(session, n))
		if kept == nil {
			return err
		}
		if err := l.Unset(ctx, maskKey(session, n)); err != nil {
			return err
		}
	}
	return nil
}
