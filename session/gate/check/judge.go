package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// judge reads a log once, in order. It shares the rules of pairing but not the
// table of calls, which forgives just what is to be found here, and leaves out probes.
// It keeps what is unanswered, and of the rest only small facts.
type judge struct {
	ledger     ledger
	negotiated string
	// unprobed says why a live server's probes were cut short, if they were.
	unprobed string

	frame    wire.Frame // being judged
	exchange *exchange  // that the frame is part of, if any
	revision string     // that the message being judged is held to

	pending    calls.Pending[*request]
	unanswered map[string]*openSet // by its label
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
	auth       tokenFacts
	pages      pageFacts
}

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
		negotiated: negotiated, unanswered: map[string]*openSet{}, tokens: map[slot]*request{}, tasks: map[string]*request{},
		handshakes: map[string]*handshake{}, latest: &handshake{}, exchanges: map[int64]*exchange{}, unreadable: map[string]int{},
		tools: map[string]wire.JSON{}, paging: map[string]*listing{}, listed: map[string]*listing{}, versions: map[string]bool{},
		web:   webFacts{ended: map[slot]bool{}, streams: map[uint64]int64{}},
		pages: pageFacts{links: map[string]pageLink{}, offered: map[string]bool{}, refused: map[string]string{}},
	}
}

// hold notes evidence that a rule is kept.
func (j *judge) hold(id ruleID) {
	if rules[id].covers(j.revision) {
		j.ledger[id].held = true
	}
}

func (j *judge) find(id ruleID, outcome Outcome, format string, args ...any) {
	j.add(id, Finding{Outcome: outcome, Detail: fmt.Sprintf(format, args...)})
}

// add notes a finding about the frame that is being judged.
func (j *judge) add(id ruleID, finding Finding) {
	if rules[id].covers(j.revision) {
		finding.Frame = excerptOf(j.frame)
		j.ledger.add(id, finding)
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
	own := j.handshakes[frame.Conn]
	if own != nil && own.version != "" {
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
	x := j.exchange
	if x != nil {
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
			j.open(m, batched)
		case m.Kind == wire.Malformed && m.Raw.Get("id").Present():
			m.ID = m.Raw.Get("id")
			j.open(m, false)
		case m.Kind == wire.Notification:
			j.notifiedByClient(m)
		}
	}
}

func isBatch(body string) bool { return strings.HasPrefix(strings.TrimSpace(body), "[") }

// finish judges what the log leaves open, and sums up.
func (j *judge) finish(skip []string) Report {
	end := j.frame.Time
	j.blameStrays()
	var open []*request
	for _, conn := range j.unanswered {
		open = slices.AppendSeq(open, maps.Keys(conn.all))
	}
	slices.SortFunc(open, bySeq)
	for _, r := range open {
		j.revision = r.revision
		j.frame = wire.Frame{Seq: r.sent.Seq, Direction: wire.Sent, Body: r.sent.Body}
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
	j.finishPages()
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
