package proxy

import (
	"slices"
	"strings"
	"sync"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// enforcer applies a policy to the frames of every client of one proxy.
type enforcer struct {
	policy *policy.Policy
	notice func(string)
	held   heldCalls
	run    *runWatch

	mu    sync.Mutex
	judge *policy.Judge
	// server is the name that rules know the server by. It is empty until that is known.
	server string
	// retries holds the decision on each call whose server has asked for input, for its retry.
	retries map[retryKey][]policy.Decision
}

type retryKey struct {
	client      string
	call, state uint64
}

func newEnforcer(p *policy.Policy, server string, notice func(string)) *enforcer {
	return &enforcer{policy: p, server: server, notice: notice, judge: p.NewJudge(), retries: map[retryKey][]policy.Decision{}}
}

// connection is the enforcer's view of one scope of request ids: a process, a session, or one HTTP exchange.
type connection struct {
	enforcer *enforcer
	client   string // who is calling
	// cancelScope is where a cancellation may come from: the session, or without one the client.
	cancelScope string
	// forwarded holds the requests that the server has yet to answer. enforcer.mu guards it.
	forwarded calls.Pending[forwardedRequest]
	relisting relisting
}

type forwardedRequest struct {
	listsTools, firstPage bool
	// callKey is set for a request that the server may ask to have retried.
	callKey  uint64
	decision policy.Decision
	// ambiguous is set if the id is in use twice. The answer is then not trusted to be this request's.
	ambiguous bool
}

// newConnection returns nil if there is no policy.
func (e *enforcer) newConnection(client, cancelScope string) *connection {
	if e == nil {
		return nil
	}
	return &connection{enforcer: e, client: client, cancelScope: cancelScope}
}

// verdict is what to do with a client's frame: forward it, unless it is refused or held.
type verdict struct {
	refused bool
	answer  wire.JSON // for a refused frame that wants one
	held    *heldCall
}

// screen judges a frame that has been recorded under its Seq. unreadable is a
// reason, from outside its body, why the server might read it differently.
// Its decisions are in the file when it returns, so a kill cannot hide them.
func (c *connection) screen(file *recordingFile, frame wire.Frame, unreadable error) verdict {
	messages := frame.Messages()
	if unreadable == nil {
		unreadable = policy.Readable(frame)
	}
	if unreadable != nil {
		defer file.Flush()
		return refuseUnreadable(file, frame, messages, unreadable)
	}
	decisions := c.decide(file, &frame, messages)
	if slices.ContainsFunc(decisions, isDecided) {
		defer file.Flush()
	}
	stopping := slices.IndexFunc(decisions, stopsCall)
	if stopping < 0 {
		for i, decision := range decisions {
			if isDecided(decision) {
				file.Note(decisionNote(decision, &frame, i))
			}
		}
		c.noteForwarded(&frame, messages, decisions)
		return verdict{}
	}
	isBatch := strings.HasPrefix(strings.TrimSpace(frame.Body), "[")
	if isBatch || messages[0].Kind == wire.Notification {
		return refuseWhole(file, frame, messages, decisions, stopping)
	}
	decision := decisions[0]
	if decision.Action == policy.Approve {
		held, err := c.hold(file, frame, messages[0], decision)
		if err == nil {
			return verdict{held: held}
		}
		decision.Action = policy.Block
		decision.Reason = "it needs approval, but " + err.Error()
	}
	file.Note(decisionNote(decision, &frame, 0))
	return verdict{refused: true, answer: refusal(messages[0], "Blocked by", decision)}
}

func isDecided(d policy.Decision) bool { return d.Action != "" }

func stopsCall(d policy.Decision) bool { return d.Action == policy.Block || d.Action == policy.Approve }

func decisionNote(d policy.Decision, frame *wire.Frame, item int) wire.JSON {
	return d.Note(policy.Place{Frame: frame.Seq, Item: item}, frame.Time.UnixMilli())
}

// decide returns a decision for each tool call among messages, and a zero one for the rest.
func (c *connection) decide(file *recordingFile, frame *wire.Frame, messages []wire.Message) []policy.Decision {
	e := c.enforcer
	e.mu.Lock()
	defer e.mu.Unlock()
	decisions := make([]policy.Decision, len(messages))
	for i, m := range messages {
		switch m.Method {
		case "notifications/cancelled":
			id := wire.IDKey(m.Params.Get("requestId"))
			e.held.cancel(c.cancelScope, id)
			request := c.forwarded.Cancelled(frame, id)
			if request != nil {
				c.forwarded.Interrupt(request)
			}
		case "tools/call":
			decision, isRetry := c.takeRetry(m)
			if !isRetry {
				call := policy.Call{
					Client: c.client, Tool: m.Params.Get("name").Str(), Arguments: m.Params.Get("arguments"), Time: frame.Time,
					Server: e.server, Place: policy.Place{Frame: frame.Seq, Item: i},
				}
				e.run.judge(file, call, func(call policy.Call) { decision = e.judge.Decide(call) })
			}
			decisions[i] = decision
		}
	}
	return decisions
}

// takeRetry returns the decision on the call that m retries. A retry counts
// only if the server really asked for one, of this very call, and only once.
func (c *connection) takeRetry(m wire.Message) (policy.Decision, bool) {
	retries := c.enforcer.retries
	if len(retries) == 0 {
		return policy.Decision{}, false
	}
	state := m.Params.Get("requestState")
	if state == "" && m.Params.Get("inputResponses") == "" {
		return policy.Decision{}, false
	}
	key := retryKey{c.client, calls.KeyOf(m.Method, m.Params), state.Fingerprint()}
	waiting := retries[key]
	if len(waiting) == 0 {
		return policy.Decision{}, false
	}
	if len(waiting) == 1 {
		delete(retries, key)
	} else {
		retries[key] = waiting[1:]
	}
	return waiting[0], true
}

// noteForwarded remembers the requests that are about to reach the server.
func (c *connection) noteForwarded(frame *wire.Frame, messages []wire.Message, decisions []policy.Decision) {
	c.enforcer.mu.Lock()
	defer c.enforcer.mu.Unlock()
	for i, m := range messages {
		if m.Kind != wire.Request {
			continue
		}
		id := wire.IDKey(m.ID)
		request := forwardedRequest{listsTools: m.Method == "tools/list", decision: decisions[i]}
		earlier := c.forwarded.OfClient(frame, id)
		if earlier != nil {
			earlier.Value.ambiguous = true
			request.ambiguous = true
		}
		if request.listsTools {
			request.firstPage = !m.Params.Get("cursor").Present()
		} else if isDecided(decisions[i]) && m.Params.Get("_meta", wire.MetaVersion) != "" {
			request.callKey = calls.KeyOf(m.Method, m.Params)
		}
		c.forwarded.Add(frame, m.Method, id, request)
	}
}

// observe reads a server's frame before the client does, for tool lists and requests for input.
func (c *connection) observe(frame wire.Frame) {
	messages := frame.Messages()
	e := c.enforcer
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, m := range messages {
		if m.Kind != wire.Response {
			continue
		}
		if e.server == "" {
			e.server = policy.ServerName(m.Result)
		}
		answered := c.forwarded.Answered(&frame, wire.IDKey(m.ID))
		if answered == nil {
			continue
		}
		c.forwarded.Remove(answered)
		request := answered.Value
		switch {
		case request.ambiguous:
		case request.listsTools && m.Result.Get("tools").IsArray():
			e.judge.SawTools(m.Result, request.firstPage)
		case request.callKey != 0 && m.Result.Get("resultType").Str() == "input_required":
			key := retryKey{c.client, request.callKey, m.Result.Get("requestState").Fingerprint()}
			e.retries[key] = append(e.retries[key], request.decision)
		}
	}
	if frame.Failed() {
		// An HTTP error ends its exchange's requests, which the client may send again under the same ids.
		for request := range c.forwarded.InExchange(&frame) {
			c.forwarded.Remove(request)
		}
	}
}
