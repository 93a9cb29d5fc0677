package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// slot is the scope of a request id or a progress token.
type slot struct{ conn, id string }

// openSet holds the client's open requests of one connection or exchange, and those among them that matter to a message without an id.
type openSet struct {
	all       requestSet
	refusable requestSet // that the server may refuse without an id
	logging   requestSet // that ask for logs
}

func (c *openSet) add(r *request) {
	if c.all == nil {
		*c = openSet{requestSet{}, requestSet{}, requestSet{}}
	}
	c.all[r] = true
	if r.refusable() {
		c.refusable[r] = true
	}
	if r.asksForLogs() {
		c.logging[r] = true
	}
}

func (c *openSet) remove(r *request) {
	delete(c.all, r)
	delete(c.refusable, r)
	delete(c.logging, r)
}

type requestSet map[*request]bool

func (s requestSet) oldestFirst() []*request { return slices.SortedFunc(maps.Keys(s), bySeq) }

// request is a request of the client's that is still open.
type request struct {
	wire.Message
	pending  *calls.Request[*request]
	conn     string
	token    slot
	sent     *Excerpt
	at       time.Time
	revision string
	probe    string // its name, if it is one
	exchange *exchange
	batched  bool
	done     bool

	cancelledAt  time.Time
	progress     wire.JSON
	acknowledged bool
}

func (r *request) meta(key string) wire.JSON { return r.Params.Get("_meta", key) }

// refusable reports whether the server may be unable to read the request's id.
func (r *request) refusable() bool { return r.batched || r.revision == "" || r.Problem != "" }

func (r *request) asksForLogs() bool { return r.Method != listen && r.meta(wire.MetaLogLevel) != "" }

func (j *judge) open(m wire.Message, batched bool) {
	const longest = 4096
	if len(m.Raw) > longest { // copies, so that the frame can be freed
		m.Params = m.Params.With("arguments", "")
		m.ID = wire.JSON(strings.Clone(string(m.ID)))
		m.Method = strings.Clone(m.Method)
		m.Raw = ""
	}
	r := &request{
		Message: m, conn: j.frame.Conn, batched: batched, sent: excerptOf(j.frame), at: j.frame.Time,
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
	j.addOpen(r)
	token := r.meta("progressToken")
	if token != "" {
		r.token = slot{j.frame.Conn, wire.IDKey(token)}
		j.tokens[r.token] = r
	}
	x := j.exchange
	if x != nil {
		x.requests = append(x.requests, r)
		x.revision = r.revision
	}
}

func (j *judge) addOpen(r *request) {
	r.pending = j.pending.Add(&j.frame, r.Method, wire.IDKey(r.ID), r)
	if j.unanswered[r.conn] == nil {
		j.unanswered[r.conn] = &openSet{}
	}
	j.unanswered[r.conn].add(r)
	if r.exchange != nil {
		r.exchange.open.add(r)
	}
}

// requestFor returns the client's open request that the frame names by an id, or nil.
func (j *judge) requestFor(id wire.JSON) *request {
	found := j.pending.OfClient(&j.frame, wire.IDKey(id))
	if found == nil {
		return nil
	}
	return found.Value
}

// openRequests returns the requests that a message without an id could be about:
// those of its own POST, or else of its connection.
func (j *judge) openRequests() *openSet {
	x := j.exchange
	if x != nil && x.method == "POST" {
		return &x.open
	}
	return cmp.Or(j.unanswered[j.frame.Conn], &openSet{})
}

func bySeq(a, b *request) int { return cmp.Compare(a.sent.Seq, b.sent.Seq) }

func (j *judge) close(r *request) {
	if r == nil || r.done {
		return
	}
	r.done = true
	j.lastAnswer = j.frame.Time
	j.pending.Remove(r.pending)
	if r.exchange != nil {
		r.exchange.open.remove(r)
	}
	open := j.unanswered[r.conn]
	open.remove(r)
	if len(open.all) == 0 {
		delete(j.unanswered, r.conn)
	}
	j.endProgress(r)
}

func (j *judge) endProgress(r *request) {
	if j.tokens[r.token] == r {
		delete(j.tokens, r.token)
	}
}
