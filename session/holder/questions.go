package holder

import (
	"context"
	"slices"
	"time"

	"mcpg/session"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

// In the older era a question is a request of the server's, which on stdio does not say which call it belongs
// to. It is put to the newest call. To make that right, calls that would answer differently take turns.

// longestTurn is how long a call in flight keeps back one that would answer differently.
const longestTurn = 2 * time.Second

// call is a request in flight during which the server may ask. holder.mu guards it.
type call struct {
	caller *caller
	sentAt time.Time
	asking int // questions that its caller has not answered yet
	ended  chan struct{}
}

func mayAsk(method string) bool {
	return !wire.IsListMethod(method) && !slices.Contains([]string{"ping", "tasks/get", "tasks/cancel", "completion/complete", "logging/setLevel"}, method)
}

// takeTurn waits until a caller's request may be sent, and counts it as in flight until leave is called.
func (h *holder) takeTurn(ctx context.Context, c *caller) (leave func(), err error) {
	own := &call{caller: c, ended: make(chan struct{})}
	for {
		ahead := h.enter(own)
		if ahead == nil {
			return func() { h.exit(own) }, nil
		}
		select {
		case <-ahead.ended:
		case <-time.After(longestTurn - time.Since(ahead.sentAt)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// enter adds a call to those in flight, or else returns one that it must wait for.
func (h *holder) enter(own *call) (ahead *call) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, other := range h.calls {
		if other.caller.Answers != own.caller.Answers && time.Since(other.sentAt) < longestTurn {
			return other
		}
	}
	own.sentAt = time.Now()
	h.calls = append(h.calls, own)
	return nil
}

func (h *holder) exit(own *call) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = slices.DeleteFunc(h.calls, func(other *call) bool { return other == own })
	close(own.ended)
}

// chooseCall returns the call to put a question to, or nil. doubtful says that it may be for another, which would answer differently.
func (h *holder) chooseCall(owner shared.Tag) (chosen *call, doubtful bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var candidates []*call
	for _, other := range h.calls {
		if owner == "" || other.caller.tag == owner {
			candidates = append(candidates, other)
		}
	}
	// A call that waits for one answer is unlikely to ask for another.
	for _, candidate := range candidates {
		if chosen == nil || candidate.asking <= chosen.asking {
			chosen = candidate
		}
	}
	if chosen == nil {
		return nil, false
	}
	doubtful = slices.ContainsFunc(candidates, func(other *call) bool {
		return other.asking <= chosen.asking && other.caller.Answers != chosen.caller.Answers
	})
	chosen.asking++
	return chosen, doubtful
}

// Asked puts the server's request to the caller whose call it belongs to.
func (h *holder) Asked(ctx context.Context, request wire.Message, owner shared.Tag) (wire.JSON, error) {
	chosen, doubtful := h.chooseCall(owner)
	if chosen == nil {
		return "", session.ErrNobodyToAsk
	}
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		chosen.asking--
	}()
	if doubtful {
		chosen.caller.warn("the server sent " + request.Method + " while another caller's call was running too, and does not say for which; it is answered as part of this one")
	}
	return chosen.caller.ask(ctx, request)
}

func (c *caller) ask(ctx context.Context, request wire.Message) (wire.JSON, error) {
	answered := make(chan wire.Message, 1)
	c.mu.Lock()
	question := c.pending.Add(toCaller, request.Method, wire.IDKey(request.ID), &exchange{answer: answered})
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pending.Remove(question)
	}()
	c.deliver(request.Raw)
	select {
	case answer := <-answered:
		if answer.Error != "" {
			return "", wire.ParseError(answer.Error)
		}
		return answer.Result, nil
	case <-ctx.Done():
		c.deliver(wire.NewRequest("", "notifications/cancelled", wire.EmptyObject.With("requestId", request.ID)))
		return "", ctx.Err()
	case <-c.life.Done():
		return answerForLeaver(request.Method)
	}
}

// answerForLeaver keeps connect's stubs from agreeing to what a person has just walked away from.
func answerForLeaver(method string) (wire.JSON, error) {
	switch method {
	case wire.Elicitation:
		return session.ElicitationResult("cancel", ""), nil
	case wire.Sampling:
		return "", &wire.RPCError{Code: wire.CodeInternalError, Message: "the caller has left"}
	}
	return "", session.ErrNobodyToAsk
}
