package check

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"mcpg/redact"
	"mcpg/target/wire"
)

// crossing is how long two messages may be taken to have passed each other on the way.
const crossing = time.Second

// quote shows a value in a finding.
func quote(value wire.JSON) string {
	return cmp.Or(wire.Clip(string(value.Compact()), 80), "absent")
}

func masked(value wire.JSON) bool { return redact.IsMasked(string(value)) }

func isInteger(value wire.JSON) bool {
	return value.IsNumber() && value.Float() == math.Trunc(value.Float())
}

func (j *judge) received(m wire.Message) {
	var r *request
	if m.Method == "" && m.ID.Present() {
		r = j.requestFor(m.ID)
	}
	own := j.revision
	if r != nil {
		own = r.revision
	}
	j.revision = cmp.Or(own, j.negotiated)
	j.wellFormed(m)
	if m.Kind != wire.Malformed {
		j.shaped(r, m)
	}
	switch m.Kind {
	case wire.Malformed:
		j.close(r)
	case wire.Request:
		j.asked(m)
	case wire.Notification:
		j.notified(m)
	case wire.Response:
		j.responded(r, m)
	}
}

func (j *judge) wellFormed(m wire.Message) {
	switch {
	case m.Kind == wire.Malformed && m.Raw.IsObject() && m.ID != "":
		j.find(responseShape, Fail, `a response has neither "result" nor "error"`)
	case m.Kind == wire.Malformed && j.frame.Channel == wire.Stdio:
		j.find(validMessages, Fail, "stdout holds other output, which belongs on stderr: %s", m.Problem)
	case m.Kind == wire.Malformed:
		j.find(validMessages, Fail, "a message cannot be read: %s", m.Problem)
	case j.frame.Lossy:
		j.find(validMessages, Fail, "a message is not UTF-8")
	case m.Problem != "" && m.Raw.Get("jsonrpc") != `"2.0"`:
		j.find(validMessages, Fail, `"jsonrpc" is %s, not "2.0"`, quote(m.Raw.Get("jsonrpc")))
	case m.Params != "" && !m.Params.IsObject() && !masked(m.Params):
		j.find(validMessages, Fail, "the params of %s are %s, not an object", m.Method, quote(m.Params))
	case j.revision > streamable && isBatch(j.frame.Body) && j.unreadable[j.frame.Conn] == 0:
		j.find(validMessages, Fail, "the server sent a batch, which %s does not have", j.revision)
	default:
		j.hold(validMessages)
	}
}

func (j *judge) responded(r *request, m wire.Message) {
	code := m.Error.Get("code")
	switch {
	case m.Result != "" && m.Error != "":
		j.find(responseShape, Fail, `a response has both "result" and "error"`)
	case m.Error != "":
		j.must(responseShape, (isInteger(code) || masked(code)) && m.Error.Get("message").IsString(), `an error lacks an integer "code" or a string "message"`)
	default:
		j.must(responseShape, m.Result.IsObject(), "a result is %s, not an object", quote(m.Result))
	}
	x := j.exchange
	if x != nil && x.method == "GET" && !x.resumes {
		j.find(getStream, Fail, "a response came on a GET stream that resumes nothing")
	}
	j.oneStream(m)
	switch {
	case r != nil:
		j.answered(r, m)
	case j.exchange != nil && j.exchange.resumes: // the stream is being played again
	case m.ID.Present():
		j.find(responseShape, Fail, "a response has the id %s, which no open request has", quote(m.ID))
	default:
		j.anonymous(m)
	}
}

// stray is a response without an id. Only the end of the log tells whether it
// was meant for one of the requests then open, or for a notification.
type stray struct {
	frame    wire.Frame
	revision string
	suspects []*request
}

func (j *judge) anonymous(m wire.Message) {
	open := j.openRequests()
	switch {
	case m.Error != "" && (len(open.refusable) > 0 || j.unreadable[j.frame.Conn] > 0):
		j.unreadable[j.frame.Conn] = max(0, j.unreadable[j.frame.Conn]-1)
		for _, r := range open.refusable.oldestFirst() {
			j.answered(r, m)
		}
	case len(j.strays) < mostFindings:
		j.strays = append(j.strays, stray{j.frame, j.revision, open.all.oldestFirst()})
	}
}

func (j *judge) blameStrays() {
	for _, s := range j.strays {
		j.frame, j.revision = s.frame, s.revision
		at := slices.IndexFunc(s.suspects, func(r *request) bool { return !r.done && r.Method != "subscriptions/listen" })
		if at >= 0 {
			j.find(responseShape, Fail, "the response to %s does not repeat its id", s.suspects[at].Method)
		} else {
			j.find(quietNotifications, Fail, "the server answered a notification")
		}
	}
}

func (j *judge) notifiedByClient(m wire.Message) {
	j.hold(quietNotifications)
	switch m.Method {
	case "notifications/initialized":
		j.handshake().initialized = true
		j.hold(earlyRequests)
	case "notifications/cancelled":
		r := j.requestFor(m.Params.Get("requestId"))
		if r != nil {
			r.cancelledAt = j.frame.Time
		}
	}
}

// asked judges a request of the server's.
func (j *judge) asked(m wire.Message) {
	if strings.HasPrefix(m.Method, "notifications/") {
		j.find(quietNotifications, Fail, "%s has an id", m.Method)
		return
	}
	if j.modern() {
		j.find(noRequests, Fail, "the server sent the request %s, where input_required is the way to ask", m.Method)
		return
	}
	j.must(requestIDs, m.ID.IsString() || isInteger(m.ID), "%s has the id %s", m.Method, quote(m.ID))
	replayed := j.oneStream(m) || j.exchange != nil && j.exchange.resumes
	own := j.handshakes[j.frame.Conn]
	if own != nil && !replayed {
		j.must(requestIDs, !own.requestIDs.repeats(m.ID.Fingerprint()), "the id %s is used twice in a session", quote(m.ID))
		if !own.initialized && m.Method != "ping" {
			j.find(earlyRequests, Warn, "%s came before notifications/initialized", m.Method)
		}
	}
	j.question(m.Method, m.Params, j.handshake().client)
}

// question holds a question of either era against the client's capabilities, if they are known.
func (j *judge) question(method string, params, declared wire.JSON) {
	var needed []string
	forms := declared.Get("elicitation")
	switch {
	case declared == "":
		return
	case method == wire.Roots:
		needed = []string{"roots"}
	case method == wire.Sampling && params.Get("tools").Present():
		needed = []string{"sampling", "tools"}
	case method == wire.Sampling:
		needed = []string{"sampling"}
	case method != wire.Elicitation:
		return
	case params.Get("mode").Str() == "url":
		needed = []string{"elicitation", "url"}
	case forms.Get("url") != "":
		needed = []string{"elicitation", "form"}
	default:
		needed = []string{"elicitation"}
	}
	j.expect(negotiatedCapabilities, j.mustSince(structured), declared.Get(needed...).Present(),
		"the server asked for %s, and the client did not declare %s", method, strings.Join(needed, "."))
}

func (j *judge) notified(m wire.Message) {
	j.hold(quietNotifications)
	switch m.Method {
	case "notifications/progress":
		j.progressed(m.Params)
	case "notifications/message":
		j.offers("logging", m.Method)
	case "notifications/tasks/status", "notifications/tasks":
		j.taskStatus(m.Params)
	case "notifications/tools/list_changed":
		if j.listed[wire.Tools.Method] != nil {
			clear(j.tools)
		}
	}
	for _, surface := range wire.Surfaces {
		if surface.ChangedBy(m.Method) {
			delete(j.listed, surface.Method)
		}
	}
	if j.modern() {
		j.notifiedStateless(m)
	}
}

func (j *judge) progressed(params wire.JSON) {
	token := params.Get("progressToken")
	value := params.Get("progress")
	r := j.tokens[slot{j.frame.Conn, wire.IDKey(token)}]
	x := j.exchange
	if x != nil && len(x.requests) == 1 && !x.requests[0].done && x.requests[0].token.id == wire.IDKey(token) {
		r = x.requests[0]
	}
	switch {
	case masked(token), masked(value), x != nil && x.resumes:
	case r == nil && x != nil && x.method == "GET" && j.frame.Time.Sub(j.lastAnswer) < crossing:
		// The response took another stream, and may have overtaken this.
	case r == nil:
		j.find(progress, Fail, "progress has the token %s, which no active request has", quote(token))
	case !value.IsNumber():
		j.find(progress, Fail, "progress is %s, not a number", quote(value))
	default:
		j.must(progress, r.progress == "" || value.Float() > r.progress.Float(), "progress went from %s to %s", r.progress, value)
		r.progress = value
	}
}
