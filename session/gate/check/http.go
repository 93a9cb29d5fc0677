package check

import (
	"net/http"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// exchange is an HTTP request whose response is not over.
type exchange struct {
	number   int64
	method   string
	headers  map[string]string
	revision string
	session  slot
	requests []*request
	open     openSet // those of them that are unanswered
	oneWay   bool    // it holds only notifications or responses
	resumes  bool
	metadata bool // it is the probe for resource metadata
	ended    bool // its session had been ended when it was sent
	// deviant is set if the transport has reason to refuse it, whatever it asks.
	deviant bool
	status  int
}

func (x *exchange) probe() string {
	if len(x.requests) == 0 {
		return ""
	}
	return x.requests[0].probe
}

// webFacts is what the HTTP rules remember.
type webFacts struct {
	seen        bool
	eventServer bool // the transport is HTTP+SSE
	sessions    bool // the server issues session ids
	ended       map[slot]bool
	eventIDs    fingerprints
	streams     map[uint64]int64 // the exchange that carried each recent message
}

func header(headers map[string]string, name string) string {
	for key, value := range headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

func (j *judge) openExchange(messages []wire.Message) {
	info := j.frame.HTTP
	switch {
	case info == nil || info.Exchange == 0:
		return
	case info.Error != "": // the client hung up
		x := j.exchanges[info.Exchange]
		if x != nil {
			for _, r := range x.requests {
				if r.probe == "" && r.cancelledAt.IsZero() {
					j.close(r)
				}
			}
			delete(j.exchanges, x.number)
		}
		return
	}
	x := &exchange{
		number: info.Exchange, method: info.Method, headers: info.Headers, revision: j.revision,
		session: slot{j.frame.Conn, header(info.Headers, remote.SessionHeader)}, resumes: header(info.Headers, "Last-Event-ID") != "",
		oneWay:   len(messages) > 0 && !slices.ContainsFunc(messages, func(m wire.Message) bool { return m.Kind == wire.Request || m.Kind == wire.Malformed }),
		metadata: j.frame.Origin == wire.OriginProbe && header(info.Headers, "Accept") == "application/json",
	}
	x.ended = j.web.ended[x.session]
	j.exchange, j.exchanges[x.number], j.web.seen = x, x, true
}

// settle forgets an exchange that can bring nothing more.
func (j *judge) settle(x *exchange) {
	answered := x.method != http.MethodGet && !slices.ContainsFunc(x.requests, func(r *request) bool { return !r.done })
	if answered || j.frame.Failed() || j.frame.Body != "" && j.frame.Channel == wire.HTTPResponse {
		delete(j.exchanges, x.number)
	}
}

// inconclusive reports whether a status comes from a gateway or a limit, and says nothing of the server.
func inconclusive(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway || status/100 == 3
}

// seeHTTP judges a received frame's HTTP, and reports whether its messages are still to be judged.
func (j *judge) seeHTTP(messages []wire.Message) bool {
	info, x := j.frame.HTTP, j.exchange
	j.web.eventServer = j.web.eventServer || info.Event == "endpoint"
	if x == nil {
		return info.Status < 300 && info.Status != http.StatusAccepted
	}
	if info.EventID != "" && !x.resumes && x.session.id != "" && !redact.IsMasked(info.EventID) {
		key := wire.Quote(x.session.conn + " " + x.session.id + " " + info.EventID)
		j.must(sessionIDs, !j.web.eventIDs.repeats(key.Fingerprint()), "the event id %s is used twice in a session", quote(wire.Quote(info.EventID)))
	}
	if info.Status != 0 {
		x.status = info.Status
		if !inconclusive(x.status) {
			j.head(x, info.Headers)
		}
	}
	if x.status < 300 && info.Error == "" {
		return j.frame.Channel == wire.HTTPEvent || x.method == http.MethodPost && x.status != http.StatusAccepted && len(x.requests) > 0
	}
	// A refusal need not be JSON-RPC, nor repeat the id.
	for _, r := range x.requests {
		switch {
		case r.done:
		case info.Error != "" || inconclusive(x.status) || j.frame.Denied() || x.deviant || r.revision == "":
		case j.web.eventServer && r.Method == "initialize": // this is how a client finds that transport
		case len(messages) == 1 && messages[0].Error.Get("code").IsNumber():
			j.answered(r, messages[0])
		default:
			j.expectations(r, reply{status: x.status})
		}
		j.close(r)
	}
	return false
}

func (j *judge) head(x *exchange, headers map[string]string) {
	contentType, _, _ := strings.Cut(strings.ToLower(header(headers, "Content-Type")), ";")
	contentType = strings.TrimSpace(contentType)
	id := header(headers, remote.SessionHeader)
	if id != "" && !redact.IsMasked(id) {
		j.web.sessions = j.web.sessions || !j.modern()
		j.must(sessionIDs, !strings.ContainsFunc(id, func(c rune) bool { return c < 0x21 || c > 0x7e }), "the session id %s is not all visible ASCII", quote(wire.Quote(id)))
		if j.statelessOnly() != nil {
			j.find(statelessLifecycle, Warn, "the server issues a session id")
		}
	}
	if j.guarded(x, headers) || j.frame.Denied() {
		return
	}
	switch {
	case x.method != http.MethodPost && j.modern():
		if j.statelessOnly() != nil {
			j.should(statelessLifecycle, x.status == http.StatusMethodNotAllowed, "%s got HTTP %d, not 405", x.method, x.status)
		}
	case x.method == http.MethodDelete:
		if x.status < 300 && x.session.id != "" {
			j.web.ended[x.session] = true
		}
	case x.method == http.MethodGet:
		// Other refusals are about the session, or about a stream that is already open.
		excused := x.status >= 400 && (x.resumes || x.status == http.StatusConflict || j.web.ended[x.session] || j.web.sessions && x.session.id == "")
		if !excused {
			j.must(getStream, x.status == http.StatusMethodNotAllowed || x.status < 300 && contentType == "text/event-stream",
				"GET got HTTP %d (%s), not an event stream or 405", x.status, quote(wire.Quote(contentType)))
		}
	case x.status >= 300:
	case x.oneWay:
		j.must(httpResponses, x.status == http.StatusAccepted && j.frame.Body == "", "a notification or response got HTTP %d with %d bytes, not an empty 202", x.status, len(j.frame.Body))
	case len(x.requests) > 0 && headers != nil:
		j.must(httpResponses, contentType == "application/json" || contentType == "text/event-stream",
			"a request got HTTP %d with the Content-Type %s", x.status, quote(wire.Quote(contentType)))
	}
}

// guarded judges a request that the transport should turn away, and reports whether it was one.
func (j *judge) guarded(x *exchange, headers map[string]string) bool {
	version := header(x.headers, remote.VersionHeader)
	unauthorized := x.status == http.StatusUnauthorized
	switch {
	case x.metadata:
		j.resourceMetadata(x)
	case x.probe() == probeBadToken && x.status >= 400 && !unauthorized:
		j.refusedOddly("a made-up token", x.status)
	case x.probe() == probeBadToken:
		j.must(authorization, unauthorized, "a made-up token got HTTP %d, not 401", x.status)
	case unauthorized:
		j.hold(authorization)
		j.auth.protected = true
		if strings.Contains(header(headers, "WWW-Authenticate"), "resource_metadata") {
			j.auth.pointed = true
		} else {
			j.auth.challenge = excerptOf(j.frame)
		}
	case x.probe() == probeNoToken:
		if x.status >= 400 {
			j.refusedOddly("a request without a token", x.status)
		}
	case x.probe() == probeOrigin:
		refused := x.status == http.StatusForbidden || x.status/100 == 4 && j.revision < lastLegacy
		j.must(origin, refused, "a request with Origin %s got HTTP %d, not 403", foreignOrigin, x.status)
	case j.frame.Denied():
	case version != "" && version < first, version == futureVersion:
		j.must(versionHeader, x.status == http.StatusBadRequest, "MCP-Protocol-Version %s got HTTP %d, not 400", version, x.status)
		x.deviant = !j.modern()
		return true
	case x.ended && x.method == http.MethodPost:
		j.must(endedSession, x.status == http.StatusNotFound, "a request in an ended session got HTTP %d, not 404", x.status)
	case x.probe() == probeNoSession:
		if x.status >= 400 {
			j.should(endedSession, x.status == http.StatusBadRequest, "a request without its session id got HTTP %d, not 400", x.status)
		}
	case x.status == http.StatusNotFound && x.session.id != "" && x.method == http.MethodPost: // a server may end a session at any time
	default:
		return false
	}
	x.deviant = true
	return true
}

// oneStream judges that a request or response is not sent on two streams, and reports whether it was.
func (j *judge) oneStream(m wire.Message) bool {
	const longest, remembered = 1 << 16, 1 << 10
	x := j.exchange
	if x == nil || x.resumes || x.session.id == "" || j.frame.Channel != wire.HTTPEvent || len(m.Raw) > longest {
		return false
	}
	key := wire.FingerprintMember(x.session.conn+" "+x.session.id, m.Raw.Fingerprint())
	earlier := j.web.streams[key]
	if len(j.web.streams) == remembered {
		clear(j.web.streams)
	}
	j.web.streams[key] = x.number
	// A client that uses an id again may get the same response again.
	twice := earlier != 0 && earlier != x.number && (m.Kind == wire.Request || j.requestFor(m.ID) == nil)
	if twice {
		j.find(sessionIDs, Fail, "the message with id %s was sent on two streams", quote(m.ID))
	}
	return twice
}

func (j *judge) finishHTTP() {
	if j.web.eventServer {
		for id := origin + 1; id < authorization; id++ {
			j.ledger[id] = evidence{}
		}
	}
	j.finishAuthorization()
}
