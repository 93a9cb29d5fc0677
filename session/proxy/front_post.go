package proxy

import (
	"context"
	"io"
	"net/http"
	"strings"

	"mcpg/target/remote"
	"mcpg/target/wire"
)

// posting is the body of one POST.
type posting struct {
	messages      []wire.Message
	isBatch       bool
	acceptsEvents bool
	// sessionID is that of the session which it starts, if it is a handshake.
	sessionID string
}

func newPosting(body string, header http.Header) posting {
	accepted := strings.ToLower(strings.Join(header.Values("Accept"), ","))
	return posting{
		messages:      wire.Parse(body),
		isBatch:       strings.HasPrefix(strings.TrimSpace(body), "["),
		acceptsEvents: strings.Contains(accepted, "text/event-stream"),
	}
}

// exchange gives a POST to the process, and writes what comes of it. It reports whether every request got a result.
func (p *process) exchange(ctx context.Context, w http.ResponseWriter, posted posting) (succeeded bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	to := newStream(ctx, posted.acceptsEvents)
	line, waiters, err := p.admit(posted, to)
	if err != nil {
		writeError(w, http.StatusBadRequest, posted.messages[0].ID, wire.CodeInvalidRequest, err.Error())
		return false
	}
	defer p.abandon(waiters)
	if len(waiters) == 0 {
		if p.write(line) == nil {
			w.WriteHeader(http.StatusAccepted)
		} else {
			http.Error(w, "mcpg: the session has ended", http.StatusNotFound)
		}
		return false
	}
	// The server may write before it has read all of this. If the write fails, the process is ending.
	go func() { _ = p.write(line) }()

	response := &postResponse{w: w, posted: posted, succeeded: true}
	for open := len(waiters); open > 0; {
		select {
		case next := <-to.deliveries:
			response.add(next)
			if next.endsRequest {
				open--
			}
		case <-p.exited:
			for _, waiter := range p.stillWaiting(waiters) {
				failure := &wire.RPCError{Code: wire.CodeInternalError, Message: "mcpg: the server ended before it answered"}
				response.add(delivery{wire.NewError(waiter.clientID, failure), true})
			}
			open = 0
		case <-ctx.Done():
			return false
		}
	}
	response.finish()
	return response.succeeded
}

// postResponse writes a POST's answers as JSON, unless something comes before them, which takes a stream.
type postResponse struct {
	w         http.ResponseWriter
	posted    posting
	answers   []wire.JSON // not written yet
	streaming bool
	succeeded bool
}

func (r *postResponse) add(next delivery) {
	r.succeeded = r.succeeded && (!next.endsRequest || next.message.Get("result") != "")
	if next.message != "" {
		r.answers = append(r.answers, next.message)
	}
	if !next.endsRequest && !r.streaming {
		r.giveSessionID()
		startEvents(r.w)
		r.streaming = true
	}
	if r.streaming {
		writeEvents(r.w, r.answers...)
		r.answers = nil
	}
}

func (r *postResponse) giveSessionID() {
	if r.posted.sessionID != "" && r.succeeded {
		r.w.Header().Set(remote.SessionHeader, r.posted.sessionID)
	}
}

func (r *postResponse) finish() {
	r.giveSessionID()
	switch {
	case r.streaming:
	case len(r.answers) == 0:
		startEvents(r.w) // a cancelled request gets a stream with no answer
	case r.posted.isBatch:
		writeJSON(r.w, http.StatusOK, wire.Array(r.answers))
	default:
		writeJSON(r.w, statusOf(r.posted.messages[0], r.answers[0]), r.answers[0])
	}
}

// statusOf returns the HTTP status of an answer. The stateless era gives some errors their own.
func statusOf(request wire.Message, answer wire.JSON) int {
	if !isStateless(request) || !answer.Get("error").Present() {
		return http.StatusOK
	}
	failure := wire.ParseError(answer.Get("error"))
	switch {
	case failure.Modern(), request.Method == "server/discover":
		return http.StatusBadRequest
	case failure.Code == wire.CodeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusOK
}

func startEvents(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	_ = http.NewResponseController(w).Flush() // a client that has gone ends the request's context
}

func writeEvents(w http.ResponseWriter, messages ...wire.JSON) {
	for _, message := range messages {
		_, _ = io.WriteString(remote.Flushing(w), wire.EventText(message)) // as above
	}
}

func writeError(w http.ResponseWriter, status int, id wire.JSON, code int64, text string) {
	if id == "" {
		id = wire.Null
	}
	writeJSON(w, status, wire.NewError(id, &wire.RPCError{Code: code, Message: "mcpg: " + text}))
}

func writeJSON(w http.ResponseWriter, status int, body wire.JSON) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(body)) // a client that has gone needs no answer
}
