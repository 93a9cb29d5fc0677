// Package mock serves recordings as an MCP server, to any client, through the
// same replay as the recording: target.
package mock

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Server answers from the recordings of one server.
type Server struct {
	Index *replay.Index
	// Pace keeps the recorded delays.
	Pace bool
	// Ask puts the recorded questions to the client.
	Ask bool
	// Strict refuses what the specification has a server refuse.
	Strict        bool
	MaxFrameBytes int
	// Report is told of each miss, refusal and caveat, in a line for people.
	Report func(string)
}

// client is one caller, with its own place in the recorded order.
type client struct {
	server   *Server
	player   *replay.Player
	overHTTP bool

	mu sync.Mutex
	// capabilities are those that a client of the older era gave in initialize, or "" before that.
	capabilities wire.JSON
	pacing       map[string]context.CancelFunc // by request id
	questions    openQuestions
}

func (s *Server) newClient(overHTTP bool) *client {
	options := replay.PlayerOptions{AsServer: true, Ask: s.Ask, RecordedFeaturesOnly: s.Strict}
	return &client{server: s, player: s.Index.NewPlayer(options), overHTTP: overHTTP, pacing: map[string]context.CancelFunc{}}
}

// input is one message from a client, with how it came.
type input struct {
	wire.Message
	header  http.Header // nil over stdio
	inBatch bool
}

// output is what a frame gets back, in order.
type output struct {
	replies   []replay.Reply
	requestID string // unless it was a batch
	status    int    // the HTTP status that a failure calls for, if any does
	// subscribed says that no response will follow, and the stream stays open.
	subscribed bool
	// waiting is set if the last reply is a question, and the rest follows its answer.
	waiting *waitingCall
}

func isResponse(reply replay.Reply) bool { return reply.Message.Get("method") == "" }

// receive chooses the answers to a frame, at once, so that requests take their
// places in the order that they came.
func (c *client) receive(ctx context.Context, frame wire.Frame, messages []wire.Message, header http.Header) output {
	if frame.Channel == wire.Stdio && strings.TrimSpace(frame.Body) == "" {
		return output{}
	}
	if len(messages) == 0 || messages[0].Kind == wire.Malformed {
		if _, err := wire.ParseJSON(frame.Body); err != nil {
			problem := err.Error()
			if frame.Truncated {
				problem = "the request is over the limit of --max-frame-bytes"
			}
			return refuse(wire.CodeParseError, "%s", problem).output(wire.Null)
		}
	}
	// An array that is empty, or over the limit, is read as one malformed message.
	isBatch := strings.HasPrefix(strings.TrimSpace(frame.Body), "[") && (len(messages) > 1 || messages[0].Raw != "")
	if !isBatch {
		return c.receiveMessage(ctx, input{Message: messages[0], header: header})
	}
	refused := c.checkBatch(messages)
	if refused != nil {
		c.server.Report("refused a batch: " + refused.Message)
		return refused.output(wire.Null)
	}
	return c.receiveBatch(ctx, messages, header)
}

// receiveBatch gives the notifications of all the requests, and then their responses as one message.
func (c *client) receiveBatch(ctx context.Context, messages []wire.Message, header http.Header) output {
	var out output
	var responses []wire.JSON
	var longest time.Duration
	for _, message := range messages {
		own := c.receiveMessage(ctx, input{Message: message, header: header, inBatch: true})
		out.subscribed = out.subscribed || own.subscribed
		for _, reply := range own.replies {
			// What follows an answer to a question belongs to an earlier request, outside the batch.
			if isResponse(reply) && message.Kind != wire.Response {
				responses = append(responses, reply.Message)
				longest = max(longest, reply.After)
			} else {
				out.replies = append(out.replies, reply)
			}
		}
	}
	if responses != nil {
		out.replies = append(out.replies, replay.Reply{Message: wire.Array(responses), After: longest})
	}
	return out
}

func (c *client) receiveMessage(ctx context.Context, in input) output {
	id := in.Raw.Get("id")
	if !id.IsString() && !id.IsNumber() {
		id = wire.Null
	}
	if in.Kind == wire.Malformed || in.Kind == wire.Request && id == wire.Null {
		return refuse(wire.CodeInvalidRequest, "%s", in.Problem).output(id)
	}
	refused := c.check(ctx, in)
	if refused != nil {
		return c.refuseMessage(in, refused)
	}
	switch {
	case in.Kind == wire.Response:
		return c.receiveAnswer(ctx, in.Message)
	case in.Method == "notifications/cancelled":
		return c.cancel(wire.IDKey(in.Params.Get("requestId")))
	case in.Kind == wire.Notification:
		return output{}
	case in.Method == "initialize":
		c.mu.Lock()
		c.capabilities = wire.JSON(strings.Clone(string(in.Params.Get("capabilities"))))
		if c.capabilities == "" {
			c.capabilities = wire.EmptyObject
		}
		c.mu.Unlock()
	}
	if c.server.Ask && c.isStateless(in.Message) {
		return c.respondInRounds(ctx, in)
	}
	return c.respond(ctx, in, nil)
}

func (c *client) isStateless(request wire.Message) bool {
	return wire.IsModern(c.player.Revision(request))
}

// respond answers a request, or in the older era sends its next question.
func (c *client) respond(ctx context.Context, in input, answers []replay.Answer) output {
	response, err := c.player.Respond(ctx, in.Message, answers)
	if err == nil && len(response.Questions) > 0 {
		return c.sendQuestion(in, answers, response.Questions[0])
	}
	return c.finish(ctx, in, response, err)
}

// finish turns the player's last word on a request into output.
func (c *client) finish(ctx context.Context, in input, response replay.Response, err error) output {
	if err != nil {
		c.server.Report(err.Error())
		return c.failure(in.Message, err).output(in.ID)
	}
	at := slices.IndexFunc(response.Replies, isResponse)
	out := output{replies: response.Replies, requestID: wire.IDKey(in.ID), subscribed: at < 0}
	if at < 0 {
		return out
	}
	if c.server.Strict && response.Inexact {
		refused := c.checkArguments(ctx, in.Message)
		if refused != nil {
			return c.refuseMessage(in, refused)
		}
	}
	for _, caveat := range response.Caveats {
		if caveat.Kind == replay.QuestionsSkipped {
			caveat.Message += "; --ask puts the questions to the client"
		}
		c.server.Report(caveat.Message)
	}
	if c.isStateless(in.Message) {
		out.status = statelessStatus(out.replies[at].Message.Get("error", "code").Int())
	}
	return out
}

// cancel stops the replies to a request, and withdraws its open question.
func (c *client) cancel(requestID string) output {
	c.mu.Lock()
	stop, isPaced := c.pacing[requestID]
	c.mu.Unlock()
	if isPaced {
		stop()
	}
	return c.withdrawQuestion(requestID)
}

// schedule makes an output cancellable, and returns the function that plays it through send.
func (c *client) schedule(ctx context.Context, out output, send func(wire.JSON) error) (play func() error) {
	began := time.Now()
	ctx, stop := context.WithCancel(ctx)
	c.mu.Lock()
	c.pacing[out.requestID] = stop
	c.mu.Unlock()
	return func() error {
		defer stop()
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.pacing, out.requestID)
		}()
		for _, reply := range out.replies {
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
