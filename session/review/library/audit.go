package library

import (
	"context"
	"maps"
	"sync"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
)

// Action is what a user did with a session.
type Action string

// The actions.
const (
	Viewed      Action = "view"      // was sent its steps or frames, with their payloads
	SawHeldCall Action = "view-held" // was sent the arguments of a call that it holds
	Searched    Action = "search"    // was sent snippets of it
	Exported    Action = "export"
	SetSharing  Action = "share"
	Approved    Action = "approve"
	Denied      Action = "deny"
	Deleted     Action = "delete"
)

// AuditEvent is a row of the audit log.
type AuditEvent struct {
	At        Moment `json:"at"`
	User      string `json:"user"`
	Action    Action `json:"action"`
	SessionID string `json:"sessionId"`
	Detail    string `json:"detail,omitempty"`
}

// Audit is a page of the audit log.
type Audit struct {
	Events []AuditEvent `json:"events"`
	Total  int          `json:"total"`
}

// Audited returns a reader that keeps the audit log. What it cannot log, it does not show or do.
func (r Reader) Audited() Reader {
	r.audited = true
	return r
}

// Audit lists the events that match, the newest first.
func (r Reader) Audit(ctx context.Context, match store.EventMatch, query Query) (Audit, error) {
	if err := r.user.Need(access.Admin); err != nil {
		return Audit{}, err
	}
	events, total, err := r.store.Events(ctx, match, query.page())
	return Audit{rowsOf(events, func(event store.Event) AuditEvent {
		return AuditEvent{momentOf(event.At.UnixMilli()), event.User, Action(event.Action), event.SessionID, event.Detail}
	}), total}, err
}

// NoteExport logs that the user is about to be sent an export of some sessions.
func (r Reader) NoteExport(ctx context.Context, sessionIDs ...string) error {
	return r.note(ctx, Exported, "", sessionIDs...)
}

func (r Reader) note(ctx context.Context, action Action, detail string, sessionIDs ...string) error {
	if !r.audited || len(sessionIDs) == 0 {
		return nil
	}
	return r.store.Record(ctx, rowsOf(sessionIDs, func(id string) store.Event {
		return store.Event{At: time.Now().UTC(), User: r.user.Name, Action: string(action), SessionID: id, Detail: detail}
	}))
}

// noteSeen logs that the user is about to be sent payloads, unless the log has that from a short while ago.
func (r Reader) noteSeen(ctx context.Context, action Action, entries ...*store.Entry) error {
	if !r.audited || !r.seesPayloads() || len(entries) == 0 {
		return nil
	}
	recent := &r.library.noted
	recent.mu.Lock()
	defer recent.mu.Unlock()
	recent.forgetOld()
	var fresh []string
	for _, e := range entries {
		event := recentEvent{r.user.Name, action, e.SessionID}
		if time.Since(recent.times[event]) > repeatAfter {
			recent.times[event] = time.Now()
			fresh = append(fresh, e.SessionID)
		}
	}
	err := r.note(ctx, action, "", fresh...)
	if err != nil {
		clear(recent.times)
	}
	return err
}

// repeatAfter is how long one event stands for the many requests of a page that stays open.
const repeatAfter = 10 * time.Minute

type recentEvent struct {
	user    string
	action  Action
	session string
}

// recentEvents says when this process last logged each. The zero value is ready.
type recentEvents struct {
	mu    sync.Mutex
	times map[recentEvent]time.Time
	swept time.Time
}

func (r *recentEvents) forgetOld() {
	if r.times == nil {
		r.times = map[recentEvent]time.Time{}
	}
	if time.Since(r.swept) > repeatAfter {
		r.swept = time.Now()
		maps.DeleteFunc(r.times, func(_ recentEvent, at time.Time) bool { return time.Since(at) > repeatAfter })
	}
}
