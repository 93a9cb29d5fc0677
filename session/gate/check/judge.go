package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpg/target/wire"
)

// judge reads a log once, in order. It pairs messages by itself, since the
// table of calls forgives just what is to be found here, and leaves out probes.
// It keeps what is unanswered, and of the rest only small facts.
type judge struct {
	ledger     ledger
	negotiated string
	// unprobed says why a live server's probes were cut short, if they were.
	unprobed string

	frame    wire.Frame // being judged
	exchange *exchange  // that the frame is part of, if any
	revision string     // that the message being judged is held to

	pending    map[slot][]*request
	tokens     map[slot]*request
	tasks      map[string]*request
	handshakes map[string]*handshake // by connection
	latest     *handshake
	exchanges  map[int64]*exchange
	unreadable map[string]int // by connection: how many frames the server may refuse without an id
	strays     []stray
	lastAnswer time.Time

	discovered wire.JSON // the latest result of server/discover
	tools      map[string]wire.JSON
	linted     fingerprints
	paging     map[string]*listing // by the request that would go on with it
	listed     map[string]*listing // the latest whole list of each kind
	versions   map[string]bool     // that initialize has answered with
	web        webFacts
}

// slot is the scope of a request id or a progress token.
type slot struct{ conn, id string }

// request is a request of the client's that is still open.
type request struct {
	wire.Message
	slot, token slot
	sent        *Excerpt
	at          time.Time
	revision    string
	probe       string // its name, if it is one
	exchange    *exchange
	batched     bool
	done        bool

	cancelledAt  time.Time
	progress     wire.JSON
	acknowledged bool
}

func (r *request) meta(key string) wire.JSON { return r.Params.Get("_meta", key) }

// handshake is the state of one session of the older era.
type handshake struct {
	version        string
	client, server wire.JSON // capabilities
	initialized    bool
	requestIDs     fingerprints
}

// fingerprints remembers values in bounded space: when full, it starts afresh.
type fingerprints map[uint64]bool

// repeats adds a value, and reports whether it was there.
func (f *fingerprints) repeats(fingerprint uint64) bool {
	const most = 1 << 17
	if (*f)[fingerprint] {
		return true
	}
	if *f == nil || len(*f) == most {
		*f = fingerprints{}
	}
	(*f)[fingerprint] = true
	return false
}

func newJudge(negotiated string) *judge {
	return &judge{
		negotiated: negotiated, pending: map[slot][]*request{}, tokens: map[slot]*request{}, tasks: map[string]*request{},
		handshakes: map[string]*handshake{}, latest: &handshake{}, exchanges: map[int64]*exchange{}, unreadable: map[string]int{},
		tools: map[string]wire.JSON{}, paging: map[string]*listing{}, listed: map[string]*listing{}, versions: map[string]bool{},
		web: webFacts{ended: map[slot]bool{}, streams: map[uint64]int64{}},
	}
}

// hold notes evidence that a rule is kept.
func (j *judge) hold(id ruleID) {
	if rules[id].covers(j.revision) {
		j.ledger[id].held = true
	}
}

func (j *judge) find(id ruleID, outcome Outcome, format string, args ...any) {
	if rules[id].covers(j.revision) {
		j.ledger.add(id, outcome, func() *Excerpt { return excerptOf(j.frame) }, fmt.Sprintf(format, args...))
	}
}

// must and should note that a rule is kept, or else how it is broken.
func (j *judge) must(id ruleID, kept bool, format string, args ...any) {
	j.expect(id, Fail, kept, format, args...)
}

func (j *judge) should(id ruleID, kept bool, format string, args ...any) {
	j.expect(id, Warn, kept, format, args...)
}

func (j *judge) expect(id ruleID, otherwise Outcome, kept bool, format string, args ...any) {
	if kept {
		j.hold(id)
	} else {
		j.find(id, otherwise, format, args...)
	}
}

// mustSince is how grave it is to break what became a MUST in a revision.
func (j *judge) mustSince(revision string) Outcome {
	if j.revision >= revision {
		return Fail
	}
	return Warn
}

func (j *judge) modern() bool { return wire.IsModern(j.revision) }

// handshake returns the frame's session. A recorder may give the handshake a connection of its own.
func (j *judge) handshake() *handshake { return cmp.Or(j.handshakes[j.frame.Conn], j.latest) }

func (j *judge) see(frame wire.Frame) {
	if frame.Channel == wire.Stderr {
		return
	}
	j.frame, j.exchange, j.revision = frame, nil, j.negotiated
	if own := j.handshakes[frame.Conn]; own != nil && own.version != "" {
		j.revision = own.version
	}
	messages := frame.Messages()
	if frame.Direction == wire.Sent {
		j.sent(messages)
		return
	}
	if frame.HTTP != nil {
		j.exchange = j.exchanges[frame.HTTP.Exchange]
	}
	if x := j.exchange; x != nil {
		j.revision = x.revision
		defer j.settle(x)
	}
	if frame.Origin == wire.OriginProxy || frame.Truncated {
		for _, m := range messages {
			j.close(j.requestFor(m.ID))
		}
		return
	}
	if frame.HTTP != nil && !j.seeHTTP(messages) {
		return
	}
	revision := j.revision
	for _, m := range messages {
		j.revision = revision
		j.received(m)
	}
}

func (j *judge) sent(messages []wire.Message) {
	j.openExchange(messages)
	batched := isBatch(j.frame.Body)
	if batched || slices.ContainsFunc(messages, func(m wire.Message) bool { return m.Problem != "" }) {
		j.unreadable[j.frame.Conn]++
	}
	for _, m := range messages {
		switch {
		case m.Kind == wire.Request:
			j.open(m).batched = batched
		case m.Kind == wire.Malformed && m.Raw.Get("id").Present():
			m.ID = m.Raw.Get("id")
			j.open(m)
		case m.Kind == wire.Notification:
			j.notifiedByClient(m)
		}
	}
}

func isBatch(body string) bool { return strings.HasPrefix(strings.TrimSpace(body), "[") }

func (j *judge) open(m wire.Message) *request {
	const longest = 4096
	if len(m.Raw) > longest { // copies, so that the frame can be freed
		m.Params = m.Params.With("arguments", "")
		m.ID, m.Method, m.Raw = wire.JSON(strings.Clone(string(m.ID))), strings.Clone(m.Method), ""
	}
	r := &request{
		Message: m, slot: slot{j.frame.Conn, wire.IDKey(m.ID)}, sent: excerptOf(j.frame), at: j.frame.Time,
		revision: j.revision, exchange: j.exchange,
	}
	if j.frame.Origin == wire.OriginProbe {
		r.probe, _, _ = strings.Cut(m.ID.Str(), "#")
	}
	switch {
	case m.Method == "initialize":
		r.revision = min(j.negotiated, lastLegacy)
		j.handshakes[j.frame.Conn] = &handshake{client: cmp.Or(m.Params.Get("capabilities"), wire.EmptyObject)}
	case m.Method == "server/discover" && !wire.IsModern(j.negotiated):
		// A client finds the era by asking, and an older server may refuse in any way.
		r.revision = ""
	case r.meta(wire.MetaVersion) != "":
		r.revision = modern
	}
	j.pending[r.slot] = append(j.pending[r.slot], r)
	if token := r.meta("progressToken"); token != "" {
		r.token = slot{j.frame.Conn, wire.IDKey(token)}
		j.tokens[r.token] = r
	}
	if x := j.exchange; x != nil {
		x.requests, x.revision = append(x.requests, r), r.revision
	}
	return r
}

// requestFor returns the open request with an id, preferring one of the frame's own exchange.
func (j *judge) requestFor(id wire.JSON) *request {
	key := wire.IDKey(id)
	if j.exchange != nil {
		for _, r := range j.exchange.requests {
			if !r.done && r.slot.id == key {
				return r
			}
		}
	}
	if open := j.pending[slot{j.frame.Conn, key}]; len(open) > 0 {
		return open[0]
	}
	return nil
}

// openRequests returns the requests that a message without an id could be about, oldest first.
func (j *judge) openRequests() (open []*request) {
	if x := j.exchange; x != nil && x.method == "POST" {
		return slices.DeleteFunc(slices.Clone(x.requests), func(r *request) bool { return r.done })
	}
	for at, requests := range j.pending {
		if at.conn == j.frame.Conn {
			open = append(open, requests...)
		}
	}
	slices.SortFunc(open, bySeq)
	return open
}

func bySeq(a, b *request) int { return cmp.Compare(a.sent.Seq, b.sent.Seq) }

func (j *judge) close(r *request) {
	if r == nil || r.done {
		return
	}
	r.done, j.lastAnswer = true, j.frame.Time
	if j.pending[r.slot] = slices.DeleteFunc(j.pending[r.slot], func(other *request) bool { return other == r }); len(j.pending[r.slot]) == 0 {
		delete(j.pending, r.slot)
	}
	j.endProgress(r)
}

func (j *judge) endProgress(r *request) {
	if j.tokens[r.token] == r {
		delete(j.tokens, r.token)
	}
}

// finish judges what the log leaves open, and sums up.
func (j *judge) finish(skip []string) Report {
	end := j.frame.Time
	j.blameStrays()
	open := slices.Concat(slices.Collect(maps.Values(j.pending))...)
	slices.SortFunc(open, bySeq)
	for _, r := range open {
		j.revision, j.frame = r.revision, wire.Frame{Seq: r.sent.Seq, Direction: wire.Sent, Body: r.sent.Body}
		const tardy = 10 * time.Second
		switch {
		case !r.cancelledAt.IsZero() && r.Method != "ping":
			if r.Method != "subscriptions/listen" && end.Sub(r.cancelledAt) > crossing {
				j.hold(cancellation)
			}
		case r.probe != "", (r.Method == "ping" || r.batched) && end.Sub(r.at) > tardy:
			j.expectations(r, reply{})
		}
	}
	j.finishHTTP()
	return j.ledger.report(j.negotiated, skip, func(id ruleID) string {
		switch {
		case overHTTP(id) && !j.web.seen:
			return "saw no HTTP exchange"
		case j.web.eventServer && id > origin && id < authorization:
			return "not part of the HTTP+SSE transport"
		case j.unprobed != "":
			return "saw no " + rules[id].needs + "; " + j.unprobed
		}
		return ""
	})
}
