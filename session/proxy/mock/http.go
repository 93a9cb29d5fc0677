package mock

import (
	"container/list"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"slices"
	"strings"

	"mcpg/target/remote"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

const (
	jsonType    = "application/json"
	eventStream = "text/event-stream"
)

// handler serves Streamable HTTP, at any path. A client of the older era is
// known by its session id, and a stateless one by its name and credential.
type handler struct {
	server   *Server
	callers  remote.Callers
	sessions sessionTable
}

// Handler returns the server over HTTP.
func (s *Server) Handler() http.Handler {
	return &handler{server: s, sessions: sessionTable{server: s, limit: maxSessions, byKey: map[string]*list.Element{}}}
}

func keyOfSessionID(id string) string { return "session " + id }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get(remote.SessionHeader)
	known := h.sessions.find(keyOfSessionID(id))
	switch {
	case id != "" && known == nil:
		http.Error(w, "there is no such session; initialize again", http.StatusNotFound)
	case r.Method == http.MethodPost:
		h.post(w, r, known)
	case r.Method == http.MethodDelete && known != nil:
		h.sessions.remove(known.key)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "this mock speaks Streamable HTTP, and sends nothing unprompted", http.StatusMethodNotAllowed)
	}
}

// post answers a POST. s is nil unless it has a session id.
func (h *handler) post(w http.ResponseWriter, r *http.Request, s *session) {
	refused := checkMediaTypes(r.Header)
	if refused != nil && h.server.Strict {
		h.server.Report("refused a POST: " + refused.Message)
		w.Header().Set("Content-Type", jsonType)
		w.WriteHeader(refused.status)
		_, _ = io.WriteString(w, string(wire.NewError(wire.Null, &refused.RPCError))) // the client may have gone
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(h.server.MaxFrameBytes)))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	frame := wire.Frame{Channel: wire.HTTPRequest, Body: string(body)}
	messages := frame.Messages()
	var newID string
	if len(messages) == 1 && messages[0].Method == "initialize" {
		newID = rand.Text()
		s = h.sessions.findOrAdd(keyOfSessionID(newID))
	} else if s == nil {
		s = h.sessions.findOrAdd("client " + h.callers.Identify(r.Header, messages).Key)
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	out := s.receive(ctx, frame, messages, r.Header)
	if newID != "" && out.status != 0 {
		h.sessions.remove(s.key) // the handshake was refused
		ctx = r.Context()
	} else if newID != "" {
		w.Header().Set(remote.SessionHeader, newID)
	}
	s.write(ctx, w, out, acceptsEvents(r.Header))
}

func accepts(header http.Header, mediaType string) bool {
	return strings.Contains(strings.ToLower(strings.Join(header.Values("Accept"), ",")), mediaType)
}

func acceptsEvents(header http.Header) bool { return accepts(header, eventStream) }

// write sends an output as the response to a POST, with all that follows its questions.
func (c *client) write(ctx context.Context, w http.ResponseWriter, out output, acceptsEvents bool) {
	if len(out.replies) == 0 && !out.subscribed {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	out.replies = responseLast(out.replies)
	contentType := eventStream
	encode := wire.EventText
	if !out.subscribed && out.waiting == nil && (len(out.replies) == 1 || !acceptsEvents || out.status != 0) {
		out.replies = out.replies[len(out.replies)-1:]
		contentType = jsonType
		encode = func(message wire.JSON) string { return string(message) }
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(max(out.status, http.StatusOK))
	send := func(message wire.JSON) error {
		_, err := io.WriteString(remote.Flushing(w), encode(message))
		return err
	}
	for {
		err := c.schedule(ctx, out, send)()
		if out.waiting == nil {
			if err == nil && out.subscribed {
				<-ctx.Done()
			}
			return
		}
		select {
		case out = <-out.waiting.resumed:
			out.replies = responseLast(out.replies)
		case <-ctx.Done():
			c.withdrawQuestion(wire.IDKey(out.waiting.request.ID))
			return
		}
	}
}

// responseLast moves what was recorded after the response ahead of it, as a client stops reading there.
func responseLast(replies []replay.Reply) []replay.Reply {
	at := slices.IndexFunc(replies, isResponse)
	if at < 0 {
		return replies
	}
	response := replies[at]
	replies = append(slices.Delete(replies, at, at+1), response)
	for i := range replies {
		replies[i].After = min(replies[i].After, response.After)
	}
	return replies
}
