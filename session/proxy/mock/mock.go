// Package mock serves a recording as an MCP server, to any client, through the
// same replay as the recording: target.
package mock

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Server answers from one recording.
type Server struct {
	Tape *replay.Tape
	// Pace keeps the recorded delays.
	Pace          bool
	MaxFrameBytes int
	// OnMiss is told of each request that could not be answered.
	OnMiss func(error)
}

// client is one caller, with its own place in the recorded order.
type client struct {
	server *Server
	player *replay.Player

	mu     sync.Mutex
	pacing map[string]context.CancelFunc // by request id
}

func (s *Server) newClient() *client {
	player := s.Tape.NewPlayer()
	player.TaskHandles = true
	return &client{server: s, player: player, pacing: map[string]context.CancelFunc{}}
}

// script is what a frame gets back, in order.
type script struct {
	replies []replay.Reply
	id      string // of the request, unless it was a batch
	open    bool   // it has no response: a subscription
	status  int    // the HTTP status that a failure calls for, if any does
}

// prepare chooses the answers to a frame, at once, so that requests take their
// places in the order that they came.
func (c *client) prepare(ctx context.Context, frame wire.Frame) script {
	if frame.Channel == wire.Stdio && strings.TrimSpace(frame.Body) == "" {
		return script{}
	}
	var s script
	var responses []wire.JSON
	var longest time.Duration
	messages := frame.Messages()
	if len(messages) == 0 || messages[0].Kind == wire.Malformed {
		if _, err := wire.ParseJSON(frame.Body); err != nil {
			failure := &wire.RPCError{Code: wire.CodeParseError, Message: err.Error()}
			if frame.Truncated {
				failure.Message = "the request is over the limit of --max-frame-bytes"
			}
			return script{replies: []replay.Reply{{Message: wire.NewError(wire.Null, failure)}}, status: http.StatusBadRequest}
		}
	}
	batch := isBatch(frame.Body)
	for _, message := range messages {
		for _, reply := range c.answer(ctx, message, &s) {
			if batch && reply.Message.Get("method") == "" {
				responses, longest = append(responses, reply.Message), max(longest, reply.After)
			} else {
				s.replies = append(s.replies, reply)
			}
		}
	}
	if responses != nil {
		s.replies, s.id, s.status = append(s.replies, replay.Reply{Message: wire.Array(responses), After: longest}), "", 0
	}
	return s
}

// isBatch reports whether a body is an array with something in it.
func isBatch(body string) bool {
	items, isArray := strings.CutPrefix(strings.TrimSpace(body), "[")
	return isArray && strings.TrimSpace(items) != "]"
}

func (c *client) answer(ctx context.Context, message wire.Message, s *script) []replay.Reply {
	id := message.Raw.Get("id")
	if !id.IsString() && !id.IsNumber() {
		id = wire.Null
	}
	fail := func(status int, failure *wire.RPCError) []replay.Reply {
		s.status = status
		return []replay.Reply{{Message: wire.NewError(id, failure)}}
	}
	version := message.Params.Get("_meta", wire.MetaVersion)
	switch {
	case message.Kind == wire.Malformed, message.Kind == wire.Request && id == wire.Null:
		return fail(http.StatusBadRequest, &wire.RPCError{Code: wire.CodeInvalidRequest, Message: message.Problem})
	case message.Method == "notifications/cancelled":
		c.cancel(wire.IDKey(message.Params.Get("requestId")))
		return nil
	case message.Kind != wire.Request:
		return nil
	case version != "" && !slices.Contains(wire.Revisions, version.Str()):
		data := wire.EmptyObject.With("supported", wire.Marshal(wire.Revisions)).With("requested", version)
		return fail(http.StatusBadRequest, &wire.RPCError{Code: wire.CodeUnsupportedVersion, Message: "unsupported protocol version", Data: data})
	}
	replies, err := c.player.Answer(ctx, message)
	if err == nil {
		s.id = wire.IDKey(message.ID)
		s.open = !slices.ContainsFunc(replies, func(r replay.Reply) bool { return r.Message.Get("method") == "" })
		return replies
	}
	c.server.OnMiss(err)
	failure, status := &wire.RPCError{Code: wire.CodeInternalError, Message: err.Error()}, 0
	if miss, ok := errors.AsType[*replay.Miss](err); ok {
		// Clients take "method not found" to mean that an optional feature is absent, and carry on.
		if failure.Code, failure.Data = wire.CodeInvalidParams, wire.Marshal(miss); miss.Subject == "" && miss.Nearest == "" {
			if failure.Code = wire.CodeMethodNotFound; version != "" {
				status = http.StatusNotFound
			}
		}
	} else if recorded, ok := errors.AsType[*wire.StatusError](err); ok {
		status = recorded.Status
	}
	return fail(status, failure)
}

func (c *client) cancel(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if stop, ok := c.pacing[id]; ok {
		stop()
	}
}

// start makes a script cancellable, and returns the function that plays it through send.
func (c *client) start(ctx context.Context, s script, send func(wire.JSON) error) func() error {
	began := time.Now()
	ctx, stop := context.WithCancel(ctx)
	c.mu.Lock()
	c.pacing[s.id] = stop
	c.mu.Unlock()
	return func() error {
		defer stop()
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.pacing, s.id)
		}()
		for _, reply := range s.replies {
			if c.server.Pace {
				select {
				case <-time.After(time.Until(began.Add(reply.After))):
				case <-ctx.Done():
					return nil
				}
			}
			if err := send(reply.Message); err != nil {
				return err
			}
		}
		return nil
	}
}
