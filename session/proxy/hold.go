package proxy

import (
	"cmp"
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
	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// progressInterval is how often a held call gets progress, so that its client's timeout does not run out.
const progressInterval = 500 * time.Millisecond

// heldCall is a call that waits for a person.
type heldCall struct {
	connection *connection
	file       *recordingFile
	frame      wire.Frame
	request    wire.Message
	decision   policy.Decision
	approval   approval.Approval
	key        approval.Key
	pending    *calls.Request[*heldCall] // its place in heldCalls

	answers   chan approval.Answer // holds the first answer
	cancelled chan struct{}        // closed when the client cancels the call
	noted     chan struct{}        // closed when the end of the hold is in the file
}

// hold starts to hold a call, and writes that to the file, where an approver will look for it.
func (c *connection) hold(file *recordingFile, frame wire.Frame, request wire.Message, decision policy.Decision) (*heldCall, error) {
	key, err := approval.NewKey()
	if err != nil {
		return nil, err
	}
	h := &heldCall{
		connection: c, file: file, frame: frame, request: request, decision: decision, key: key,
		answers: make(chan approval.Answer, 1), cancelled: make(chan struct{}), noted: make(chan struct{}),
		approval: approval.Approval{
			ID: strings.ToLower(rand.Text()[:12]), Place: policy.Place{Frame: frame.Seq}, Tool: request.Params.Get("name").Str(),
			Rule: decision.Rule, Status: approval.Open, Centre: file.centreURL,
			AskedMs: frame.Time.UnixMilli(), ExpiresMs: frame.Time.Add(c.enforcer.policy.ApprovalTimeout).UnixMilli(),
		},
	}
	if err := c.enforcer.held.add(h); err != nil {
		return nil, err
	}
	notes := []wire.JSON{decisionNote(decision, &frame, 0), h.approval.Note()}
	if err := file.Pin(frame, notes, key.Public()); err != nil {
		h.release()
		return nil, fmt.Errorf("the recording cannot be written: %w", fault.Cause(err))
	}
	return h, nil
}

func (h *heldCall) release() {
	h.connection.enforcer.held.remove(h)
	h.file.Unpin(h.frame.Seq)
}

func (h *heldCall) wantsProgress() bool { return h.request.Params.Get("_meta", "progressToken") != "" }

// wait returns, with the verdict on the call, once the hold is over. It ends
// unanswered with ctx. Meanwhile tell, if set, gets the progress that the client asked for.
func (h *heldCall) wait(ctx context.Context, tell func(wire.JSON)) verdict {
	// Writing to a client or to stderr blocks if nobody reads, and that must not keep the hold from ending.
	go h.connection.enforcer.notice(h.announcement())
	decided := make(chan struct{})
	var progress sync.WaitGroup
	defer progress.Wait() // so that none comes after the call's answer
	if tell != nil && h.wantsProgress() {
		progress.Go(func() { h.sendProgress(tell, decided) })
	}
	h.awaitDecision(ctx)
	close(decided)
	err := h.file.Commit(h.approval.Note())
	h.release()
	close(h.noted)

	decision := h.decision
	outcome := h.approval.Describe()
	switch {
	case h.approval.Withdrawn:
		return verdict{refused: true}
	case h.approval.Status != approval.Approved:
	case err != nil:
		// Without its approval in the file, a call that ran would read as blocked.
		outcome = fmt.Sprintf("its approval could not be recorded: %v", fault.Cause(err))
	default:
		decision.Action = policy.Flag // a retry of this call goes through without being held again
		h.connection.noteForwarded(&h.frame, []wire.Message{h.request}, []policy.Decision{decision})
		return verdict{}
	}
	decision.Reason = strings.TrimPrefix(decision.Reason+"; "+outcome, "; ")
	return verdict{refused: true, answer: refusal(h.request, "Denied under", decision)}
}

func (h *heldCall) announcement() string {
	command := target.ShellJoin([]string{"mcpg", "inspector", "approve", cmp.Or(h.approval.Centre, h.file.Locate()), h.approval.ID})
	return fmt.Sprintf("holding %s for approval %s (rule %s), for up to %v; release it with: %s",
		h.approval.Tool, h.approval.ID, h.decision.Rule, h.connection.enforcer.policy.ApprovalTimeout, command)
}

// awaitDecision waits until h.approval can be closed, and closes it.
func (h *heldCall) awaitDecision(ctx context.Context) {
	var answer approval.Answer
	answered := false
	select {
	case answer = <-h.answers:
		answered = true
	case <-h.cancelled:
	case <-ctx.Done():
	case <-time.After(time.Until(time.UnixMilli(h.approval.ExpiresMs))):
	}
	// If several things have happened, a call that nobody waits for is not forwarded.
	switch {
	case h.isCancelled():
		h.approval.Expire("the client cancelled the call")
		h.approval.Withdrawn = true
	case ctx.Err() != nil:
		h.approval.Expire("the client or the recorder went away")
	case answered:
		if h.approval.Centre != "" {
			answer = answer.DenyUnlessSeen(approval.Digest(h.file.Pinned(h.frame.Seq)))
		}
		answer = h.key.Open(answer)
		answer.Reason = h.file.MaskRemark(answer.Reason)
		h.approval.Take(answer)
	default:
		h.approval.Expire(fmt.Sprintf("nobody approved it within %v", h.connection.enforcer.policy.ApprovalTimeout))
	}
}

func (h *heldCall) isCancelled() bool {
	select {
	case <-h.cancelled:
		return true
	default:
		return false
	}
}

// sendProgress tells the client, until decided is closed, that the call is waiting.
// Progress must rise, and the server's own may start at 0. So this rises towards 0 from just below.
func (h *heldCall) sendProgress(tell func(wire.JSON), decided <-chan struct{}) {
	token := h.request.Params.Get("_meta", "progressToken")
	for count := 1.0; ; count++ {
		tell(wire.NewRequest("", "notifications/progress", wire.EmptyObject.
			With("progressToken", token).
			With("progress", wire.JSON(strconv.FormatFloat(-1e-6/count, 'f', -1, 32))).
			With("message", `"Waiting for a person to approve this call"`)))
		select {
		case <-decided:
			return
		case <-time.After(progressInterval):
		}
	}
}
