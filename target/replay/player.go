package replay

import (
	"context"
	"sync"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Player answers one client, and keeps that client's place among equal
// requests. It is safe for concurrent use.
type Player struct {
	tape *Tape
	// TaskHandles makes a request for a task get the recorded handle, to be
	// polled, instead of the task's result.
	TaskHandles bool

	mu     sync.Mutex
	places map[calls.ID]place // by a group's first call
}

type place struct {
	next int      // index in the group
	last calls.ID // the answer last given
}

// Reply is one message of an answer.
type Reply struct {
	Message wire.JSON
	// After is how long after the request it was recorded.
	After time.Duration
}

// NewPlayer returns a player at the start of the tape.
func (t *Tape) NewPlayer() *Player { return &Player{tape: t, places: map[calls.ID]place{}} }

// Answer returns a request's notifications and response, in recorded order. A
// miss is an error with code NotRecorded; a call that failed in transport
// gives the error that it gave then.
func (p *Player) Answer(ctx context.Context, request wire.Message) ([]Reply, error) {
	if answer, ok, err := p.tape.greet(ctx, request); ok || err != nil {
		return []Reply{{Message: answer}}, err
	}
	var chosen calls.ID
	if err := p.tape.await(ctx, func() bool {
		chosen = p.advance(p.tape.exact(request))
		return chosen != 0
	}); err != nil {
		return nil, err
	}
	if chosen != 0 {
		return p.replies(chosen, request)
	}
	group := p.tape.exact(request)
	if len(group) == 0 {
		var err error
		if group, err = p.tape.throughMarkers(request); err != nil {
			return nil, err
		}
	}
	if len(group) == 0 {
		return nil, p.tape.miss(request)
	}
	if chosen = p.advance(group); chosen == 0 {
		chosen = p.last(group)
	}
	return p.replies(chosen, request)
}

// advance takes the next call of a group that the server answered. One that it
// did not, or that it refused for its headers, was tried again by its client.
func (p *Player) advance(group []calls.ID) calls.ID {
	if len(group) == 0 {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for at := p.places[group[0]].next; at < len(group); at++ {
		if p.tape.answered(group[at]) {
			p.places[group[0]] = place{at + 1, group[at]}
			return group[at]
		}
	}
	return 0
}

func (p *Player) last(group []calls.ID) calls.ID {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := p.places[group[0]].last; last != 0 {
		return last
	}
	return group[len(group)-1]
}

func (t *Tape) answered(id calls.ID) bool {
	final := t.log.Final(id)
	switch final.Outcome {
	case calls.InputRequired:
		return false
	case calls.TransportError, calls.ProtocolError:
		frame, err := t.log.Frame(int(final.Response.Frame))
		return err == nil && !frame.Provisional()
	}
	return final.Response.Frame != 0
}

// replies reads a recorded call's messages and addresses them to a new request.
func (p *Player) replies(id calls.ID, request wire.Message) ([]Reply, error) {
	log := p.tape.log
	wantsHandle := p.TaskHandles && request.Params.Get("task") != ""
	var last calls.Call
	var refs []calls.Ref
	log.Calls(func(table *calls.Table) {
		for at := id; at != 0; at = last.Next {
			last, refs = table.Call(at), append(refs, table.Notifications(at)...)
			if wantsHandle && last.Outcome == calls.TaskStarted {
				break
			}
		}
	})
	open := request.Method == "subscriptions/listen" && last.Response.Frame == 0
	if !open && (last.Response.Frame == 0 || last.Outcome.Interim() && (!wantsHandle || last.Outcome != calls.TaskStarted)) {
		return nil, unanswered(request, last)
	}

	start := time.UnixMicro(log.Call(id).StartMicros)
	var before, after []Reply
	for _, ref := range refs {
		frame, err := log.Frame(int(ref.Frame))
		if err != nil {
			return nil, err
		}
		message := readdress(frame.Messages()[ref.Item], request)
		switch {
		case message == "":
		case open || ref.Frame <= last.Response.Frame:
			before = append(before, Reply{message, frame.Time.Sub(start)})
		default:
			after = append(after, Reply{message, frame.Time.Sub(start)})
		}
	}
	if open {
		return before, nil
	}
	response, err := p.response(last, id, request)
	if err != nil {
		return nil, err
	}
	return append(append(before, Reply{response, time.UnixMicro(last.EndMicros).Sub(start)}), after...), nil
}

func (p *Player) response(last calls.Call, first calls.ID, request wire.Message) (wire.JSON, error) {
	frame, err := p.tape.log.Frame(int(last.Response.Frame))
	if err != nil {
		return "", err
	}
	if last.Outcome == calls.TransportError {
		return "", frame.Err()
	}
	recorded := frame.Messages()[last.Response.Item]
	if recorded.Kind == wire.Malformed {
		return "", frame.Unreadable(recorded, request.Method)
	}
	result, failure := recorded.Result, recorded.Error
	if p.tape.log.Call(first).Method != "tasks/get" {
		result, failure = calls.Settlement(last, recorded)
	}
	if modern(request) && !wire.IsModern(p.tape.log.Handshake().Version) && failure == "" {
		result = modernise(request.Method, result)
	}
	if result.Get("_meta", wire.MetaSubscriptionID) != "" {
		result = result.With("_meta", result.Get("_meta").With(wire.MetaSubscriptionID, request.ID))
	}
	return recorded.Raw.With("id", request.ID).With("result", result).With("error", failure), nil
}

// readdress gives a notification the request's progress token or subscription
// id. It returns nothing for one that the request did not ask for.
func readdress(notification, request wire.Message) wire.JSON {
	params := notification.Params
	switch meta := params.Get("_meta"); {
	case notification.Method == "notifications/progress":
		token := request.Params.Get("_meta", "progressToken")
		if token == "" {
			return ""
		}
		params = params.With("progressToken", token)
	case meta.Get(wire.MetaSubscriptionID) != "":
		params = params.With("_meta", meta.With(wire.MetaSubscriptionID, request.ID))
	}
	return notification.Raw.With("params", params)
}
