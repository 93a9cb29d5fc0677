package proxy

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target"
	"mcpg/target/wire"
)

// heartbeat is how often a held call gets progress, so that its client's timeout does not run out.
const heartbeat = 500 * time.Millisecond

type heldKey struct {
	scope, id string
}

// hold is a call that waits for a person.
type hold struct {
	lane      *lane
	tape      *tape
	request   wire.Message
	decision  policy.Decision
	record    approval.Approval
	withdrawn chan struct{}
	withdraw  func()
}

func (l *lane) startHold(t *tape, frame wire.Frame, request wire.Message, decision policy.Decision) *hold {
	h := &hold{lane: l, tape: t, request: request, decision: decision, withdrawn: make(chan struct{}), record: approval.Approval{
		ID: strings.ToLower(rand.Text()[:12]), Place: policy.Place{Frame: frame.Seq}, Tool: request.Params.Get("name").Str(),
		Rule: decision.Rule, Status: approval.Open,
		AskedMs: frame.Time.UnixMilli(), ExpiresMs: frame.Time.Add(l.gate.policy.ApprovalTimeout).UnixMilli(),
	}}
	h.withdraw = sync.OnceFunc(func() { close(h.withdrawn) })
	l.gate.mu.Lock()
	l.gate.holds[h.key()] = h
	l.gate.mu.Unlock()
	t.Note(h.record.Note())
	return h
}

func (h *hold) key() heldKey { return heldKey{h.lane.scope, wire.IDKey(h.request.ID)} }

func (h *hold) wantsProgress() bool { return h.request.Params.Get("_meta", "progressToken") != "" }

// wait returns, with the verdict on the call, once the hold is over. It ends
// unanswered with ctx. Meanwhile, tell gets the progress that the client asked for.
func (h *hold) wait(ctx context.Context, tell func(wire.JSON)) verdict {
	g := h.lane.gate
	// Whoever reads the id must be able to find it in the file.
	h.tape.Flush()
	g.notice(fmt.Sprintf("holding %s for approval %s (rule %s), for up to %v; release it with: %s", h.record.Tool, h.record.ID, h.decision.Rule,
		g.policy.ApprovalTimeout, target.ShellJoin([]string{"mcpg", "inspector", "approve", h.tape.path, h.record.ID})))
	h.settle(ctx, tell)
	g.mu.Lock()
	if g.holds[h.key()] == h {
		delete(g.holds, h.key())
	}
	g.mu.Unlock()
	h.tape.Note(h.record.Note())

	decision := h.decision
	switch {
	case h.record.Status == approval.Approved:
		decision.Action = policy.Flag // a retry of this call goes through without being held again
		h.lane.forwarding([]wire.Message{h.request}, []policy.Decision{decision})
		return verdict{}
	case h.record.Withdrawn:
		return verdict{refused: true}
	}
	decision.Reason = strings.TrimPrefix(decision.Reason+"; "+h.record.Describe(), "; ")
	return verdict{refused: true, answer: refusal(h.request, "Denied under", decision)}
}

func (h *hold) settle(ctx context.Context, tell func(wire.JSON)) {
	record := &h.record
	expiry := time.NewTimer(time.Until(time.UnixMilli(record.ExpiresMs)))
	defer expiry.Stop()
	var told time.Time
	for beat := 1; record.Status == approval.Open; {
		if h.wantsProgress() && time.Since(told) >= heartbeat {
			tell(h.progress(beat))
			beat, told = beat+1, time.Now()
		}
		select {
		case <-h.withdrawn:
			record.Reason, record.Withdrawn = "the client cancelled the call", true
		case <-ctx.Done():
			record.Reason = "the client or the recorder went away"
		case <-expiry.C:
			record.Reason = fmt.Sprintf("nobody approved it within %v", h.lane.gate.policy.ApprovalTimeout)
		case <-time.After(approval.PollInterval):
			// A review file that cannot be read holds no approval, so the call stays held.
			if answer, found, _ := approval.Find(h.tape.path, record.ID); found {
				record.Take(answer)
			}
			continue
		}
		record.Status, record.DecidedMs = approval.Expired, time.Now().UnixMilli()
	}
}

// progress counts in tiny steps, so that the server's own still rises from there.
func (h *hold) progress(beat int) wire.JSON {
	return wire.NewRequest("", "notifications/progress", wire.EmptyObject.
		With("progressToken", h.request.Params.Get("_meta", "progressToken")).
		With("progress", wire.JSON(strconv.FormatFloat(float64(beat)/1e9, 'f', -1, 64))).
		With("message", `"Waiting for a person to approve this call"`))
}
