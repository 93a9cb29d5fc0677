package mock

import (
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpg/target/remote"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// idleLimit is how long a silent client keeps its place.
const idleLimit = 30 * time.Minute

// handler serves Streamable HTTP, at any path. A client of the older era is
// known by its session, and a stateless one by its name and credential.
type handler struct {
	server  *Server
	callers remote.Callers

	mu      sync.Mutex
	clients map[string]*visitor
}

type visitor struct {
	*client
	lastSeen time.Time
}

// Handler returns the server over HTTP.
func (s *Server) Handler() http.Handler { return &handler{server: s, clients: map[string]*visitor{}} }

// find returns the client under a key, or nil if there is none and create is false.
func (h *handler) find(key string, create bool) *client {
	h.mu.Lock()
	defer h.mu.Unlock()
	found := h.clients[key]
	if found == nil {
		if !create {
			return nil
		}
		maps.DeleteFunc(h.clients, func(_ string, v *visitor) bool { return time.Since(v.lastSeen) > idleLimit })
		found = &visitor{client: h.server.newClient()}
		h.clients[key] = found
	}
	found.lastSeen = time.Now()
	return found.client
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	session := r.Header.Get(remote.SessionHeader)
	c := h.find("session "+session, false)
	switch {
	case session != "" && c == nil:
		http.Error(w, "there is no such session; initialize again", http.StatusNotFound)
	case r.Method == http.MethodPost:
		h.post(w, r, c)
	case r.Method == http.MethodDelete && c != nil:
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.clients, "session "+session)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "this mock speaks Streamable HTTP, and sends nothing unprompted", http.StatusMethodNotAllowed)
	}
}

func (h *handler) post(w http.ResponseWriter, r *http.Request, c *client) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(h.server.MaxFrameBytes)))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	frame := wire.Frame{Channel: wire.HTTPRequest, Body: string(body)}
	messages := frame.Messages()
	if len(messages) == 1 && messages[0].Method == "initialize" {
		session := rand.Text()
		w.Header().Set(remote.SessionHeader, session)
		c = h.find("session "+session, true)
	} else if c == nil {
		c = h.find("client "+h.callers.Identify(r.Header, messages).Key, true)
	}

	s := c.prepare(r.Context(), frame)
	if len(s.replies) == 0 && !s.open {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	// A client stops reading at the response, so what was recorded after it goes ahead of it.
	isNotification := func(reply replay.Reply) bool { return reply.Message.Get("method") != "" }
	if at := slices.IndexFunc(s.replies, func(reply replay.Reply) bool { return !isNotification(reply) }); at >= 0 {
		response := s.replies[at]
		s.replies = append(slices.Delete(s.replies, at, at+1), response)
		for i := range s.replies {
			s.replies[i].After = min(s.replies[i].After, response.After)
		}
	}
	contentType, word := "text/event-stream", wire.EventText
	if !s.open && (len(s.replies) == 1 || !strings.Contains(r.Header.Get("Accept"), contentType)) {
		s.replies = s.replies[len(s.replies)-1:]
		contentType, word = "application/json", func(message wire.JSON) string { return string(message) }
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(max(s.status, http.StatusOK))
	err = c.start(r.Context(), s, func(message wire.JSON) error {
		_, err := io.WriteString(remote.Flushing(w), word(message))
		return err
	})()
	if err == nil && s.open {
		<-r.Context().Done()
	}
}
