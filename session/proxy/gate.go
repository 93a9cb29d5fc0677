package proxy

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// gate enforces a policy on the frames of every client of one proxy.
type gate struct {
	policy *policy.Policy
	notice func(string)

	mu    sync.Mutex
	judge *policy.Judge
	// rounds holds the decision on each call whose server has asked for input, for its retry.
	rounds map[round][]policy.Decision
	holds  map[heldKey]*hold
}

type round struct {
	client     string
	key, state uint64
}

func newGate(p *policy.Policy, notice func(string)) *gate {
	return &gate{policy: p, notice: notice, judge: p.NewJudge(), rounds: map[round][]policy.Decision{}, holds: map[heldKey]*hold{}}
}

// lane is the gate's view of one scope of request ids: a process, a session, or one HTTP exchange.
type lane struct {
	gate   *gate
	client string // who is calling
	// scope is where a cancellation may come from: the session, or without one the client.
	scope string
	// awaited holds the forwarded requests whose answers matter, by id. gate.mu guards it.
	awaited map[string]awaited
}

type awaited struct {
	list, firstPage bool
	key             uint64
	decision        policy.Decision
	// ambiguous is set if the id is in use twice, so that an answer could be to either.
	ambiguous bool
}

func (g *gate) newLane(client, scope string) *lane {
	return &lane{gate: g, client: client, scope: scope, awaited: map[string]awaited{}}
}

// verdict is what to do with a client's frame: forward it, unless it is refused or held.
type verdict struct {
	refused bool
	answer  wire.JSON // for a refused frame that wants one
	hold    *hold
}

// screen judges a frame that has been recorded under its Seq. doubt is a reason,
// from outside its body, why it cannot be read for sure.
func (l *lane) screen(t *tape, frame wire.Frame, doubt error) verdict {
	messages := frame.Messages()
	if err := cmp.Or(doubt, policy.Readable(frame)); err != nil {
		return refuseUnreadable(t, frame, messages, err)
	}
	decisions := l.decide(frame, messages)
	stopper := -1
	for i, decision := range decisions {
		if stopper < 0 && (decision.Action == policy.Block || decision.Action == policy.Approve) {
			stopper = i
		}
	}
	batch := strings.HasPrefix(strings.TrimSpace(frame.Body), "[")
	if stopper >= 0 && (batch || messages[0].Kind == wire.Notification) {
		return refuseWhole(t, frame, messages, decisions, stopper)
	}
	for i, decision := range decisions {
		if decision.Action != "" {
			t.Note(decision.Note(policy.Place{Frame: frame.Seq, Item: i}, frame.Time.UnixMilli()))
		}
	}
	switch {
	case stopper < 0:
		l.forwarding(messages, decisions)
		return verdict{}
	case decisions[0].Action == policy.Approve:
		return verdict{hold: l.startHold(t, frame, messages[0], decisions[0])}
	}
	return verdict{refused: true, answer: refusal(messages[0], "Blocked by", decisions[0])}
}

// decide returns a decision for each tool call among messages, and a zero one for the rest.
func (l *lane) decide(frame wire.Frame, messages []wire.Message) []policy.Decision {
	g := l.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	decisions := make([]policy.Decision, len(messages))
	for i, m := range messages {
		switch m.Method {
		case "notifications/cancelled":
			if held := g.holds[heldKey{l.scope, wire.IDKey(m.Params.Get("requestId"))}]; held != nil {
				held.withdraw()
			}
		case "tools/call":
			if decisions[i] = l.firstDecision(m); decisions[i].Action == "" {
				decisions[i] = g.judge.Decide(policy.Call{
					Client: l.client, Tool: m.Params.Get("name").Str(), Arguments: m.Params.Get("arguments"), Time: frame.Time,
				})
			}
		}
	}
	return decisions
}

// firstDecision returns the decision on the call that m retries. A retry counts
// only if the server really asked for one, of this very call, and only once.
func (l *lane) firstDecision(m wire.Message) policy.Decision {
	if len(l.gate.rounds) == 0 {
		return policy.Decision{}
	}
	state := m.Params.Get("requestState")
	key := round{l.client, calls.KeyOf(m.Method, m.Params), state.Fingerprint()}
	waiting := l.gate.rounds[key]
	if len(waiting) == 0 || state == "" && m.Params.Get("inputResponses") == "" {
		return policy.Decision{}
	}
	if l.gate.rounds[key] = waiting[1:]; len(waiting) == 1 {
		delete(l.gate.rounds, key)
	}
	return waiting[0]
}

// forwarding notes the requests that are about to reach the server.
func (l *lane) forwarding(messages []wire.Message, decisions []policy.Decision) {
	l.gate.mu.Lock()
	defer l.gate.mu.Unlock()
	for i, m := range messages {
		if m.Kind != wire.Request {
			continue
		}
		id := strings.Clone(wire.IDKey(m.ID))
		_, inUse := l.awaited[id]
		request := awaited{list: m.Method == "tools/list", decision: decisions[i], ambiguous: inUse}
		if request.list {
			request.firstPage = !m.Params.Get("cursor").Present()
		} else if m.Params.Get("_meta", wire.MetaVersion) != "" {
			request.key = calls.KeyOf(m.Method, m.Params)
		}
		l.awaited[id] = request
	}
}

// observe reads a server's frame before the client does, for tool lists and requests for input.
func (l *lane) observe(frame wire.Frame) {
	for _, m := range frame.Messages() {
		if m.Kind != wire.Response {
			continue
		}
		l.gate.mu.Lock()
		request := l.awaited[wire.IDKey(m.ID)]
		delete(l.awaited, wire.IDKey(m.ID))
		switch {
		case request.ambiguous:
		case request.list && m.Result.Get("tools").IsArray():
			l.gate.judge.SawTools(m.Result, request.firstPage)
		case request.key != 0 && request.decision.Action != "" && m.Result.Get("resultType").Str() == "input_required":
			key := round{l.client, request.key, m.Result.Get("requestState").Fingerprint()}
			l.gate.rounds[key] = append(l.gate.rounds[key], request.decision)
		}
		l.gate.mu.Unlock()
	}
}

// refusal is the answer to a request that will not reach the server.
func refusal(request wire.Message, how string, decision policy.Decision) wire.JSON {
	text := strings.TrimSuffix(fmt.Sprintf("%s policy rule %q: %s", how, decision.Rule, decision.Reason), ": ")
	if request.Method != "tools/call" {
		return wire.NewError(request.ID, &wire.RPCError{Code: wire.CodeInvalidRequest, Message: text})
	}
	content := wire.Array([]wire.JSON{wire.JSON(`{"type":"text"}`).With("text", wire.Quote(text))})
	result := wire.EmptyObject.With("content", content).With("isError", "true")
	if request.Params.Get("_meta", wire.MetaVersion) != "" {
		result = result.With("resultType", `"complete"`)
	}
	return wire.NewResult(request.ID, result)
}

// refuseWhole stops a batch for the sake of one call in it, or a call without
// an id, which could be neither answered nor held.
func refuseWhole(t *tape, frame wire.Frame, messages []wire.Message, decisions []policy.Decision, stopper int) verdict {
	var answers []wire.JSON
	for i, m := range messages {
		decision := decisions[i]
		switch decision.Action {
		case policy.Block:
		case policy.Approve:
			decision.Action, decision.Reason = policy.Block, "it needs approval, so it must be sent as a request by itself"
		default:
			decision = policy.Decision{Action: policy.Block, Rule: policy.BatchRule, Reason: fmt.Sprintf("rule %q stops another call in its batch", decisions[stopper].Rule)}
		}
		t.Note(decision.Note(policy.Place{Frame: frame.Seq, Item: i}, frame.Time.UnixMilli()))
		if m.Kind == wire.Request {
			answers = append(answers, refusal(m, "Blocked by", decision))
		}
	}
	if answers == nil {
		return verdict{refused: true}
	}
	return verdict{refused: true, answer: wire.Array(answers)}
}

func refuseUnreadable(t *tape, frame wire.Frame, messages []wire.Message, why error) verdict {
	decision := policy.Decision{Action: policy.Block, Rule: policy.UnreadableRule, Reason: "the message cannot be judged, because " + why.Error()}
	failure := &wire.RPCError{Code: wire.CodeInvalidRequest, Message: "Refused by policy: " + decision.Reason}
	var answers []wire.JSON
	for i := range max(len(messages), 1) {
		t.Note(decision.Note(policy.Place{Frame: frame.Seq, Item: i}, frame.Time.UnixMilli()))
		if i < len(messages) && messages[i].Kind == wire.Request {
			answers = append(answers, wire.NewError(messages[i].ID, failure))
		}
	}
	body := wire.JSON(strings.TrimSpace(frame.Body))
	switch {
	case answers == nil:
		return verdict{refused: true, answer: wire.NewError(cmp.Or(body.Get("id"), wire.Null), failure)}
	case body.IsArray():
		return verdict{refused: true, answer: wire.Array(answers)}
	}
	return verdict{refused: true, answer: answers[0]}
}
