package scenario

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mcpg/session"
	"mcpg/session/schema/shapes"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/wire"
)

// DefaultMaxTime ends a call that keeps reporting progress, unless the options give another limit.
const DefaultMaxTime = 10 * time.Minute

// mostFaults is how many faulty messages are noted during one call.
const mostFaults = 20

// Client is a session that makes one call at a time. It gives each call its own answers
// to the server's questions, and notes the faults in the messages that come meanwhile.
type Client struct {
	*session.Session
	standing session.Stubs

	mu      sync.Mutex
	answers Answers
	asked   map[string]int // by method
	faults  []string
	// judging is the revision to judge messages by, and empty while they are not judged.
	judging string
}

// Answers are for a call's questions, in the order that those come. The last of each kind is used again.
type Answers struct {
	// Elicit has the values of forms, or whole results with an action.
	Elicit []wire.JSON
	// Sampling has texts, or whole results.
	Sampling []wire.JSON
}

// Exchange is what passed during a call, besides its outcome.
type Exchange struct {
	// Asked counts the server's questions, by method.
	Asked map[string]int
	// Faults says what is wrong with the server's messages, apart from the shape of the result.
	Faults []string
}

// NewClient prepares a client. It does not connect.
func NewClient(ctx context.Context, spec target.Spec, options session.Options) (*Client, error) {
	c := &Client{standing: options.Stubs, asked: map[string]int{}}
	options.Stubs = session.Stubs{Roots: options.Stubs.Roots}
	options.Ask = c.answer
	options.OnMessage = c.judge
	if options.MaxTime == 0 {
		options.MaxTime = DefaultMaxTime
	}
	var err error
	c.Session, err = session.New(ctx, spec, options)
	return c, err
}

// Reconnect makes a new connection. A stdio server is started again.
func (c *Client) Reconnect(ctx context.Context) error {
	c.Disconnect()
	return c.Connect(ctx)
}

// During runs a call with its answers. It looks for faults only if asked to.
func (c *Client) During(answers Answers, findFaults bool, call func()) Exchange {
	revision := ""
	if findFaults {
		revision = c.Status().Info.ProtocolVersion
	}
	c.mu.Lock()
	c.answers = answers
	c.judging = revision
	c.asked = map[string]int{}
	c.faults = nil
	c.mu.Unlock()

	call()

	c.mu.Lock()
	defer c.mu.Unlock()
	exchange := Exchange{Asked: c.asked, Faults: c.faults}
	c.answers = Answers{}
	c.judging = ""
	c.asked = map[string]int{}
	return exchange
}

func (c *Client) answer(_ context.Context, question wire.Question) (wire.JSON, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	turn := c.asked[question.Method]
	c.asked[question.Method]++
	stubs := c.standing
	if len(c.answers.Elicit) > 0 {
		stubs.Elicitation = answerInTurn(c.answers.Elicit, turn)
	}
	if len(c.answers.Sampling) > 0 && question.Method == wire.Sampling {
		given := answerInTurn(c.answers.Sampling, turn)
		if given.IsObject() {
			return given, nil
		}
		stubs.Sampling = new(given.Text())
	}
	result := stubs.Answer(question)
	if result == "" {
		return "", session.ErrNobodyToAsk
	}
	return result, nil
}

// answerInTurn returns the last answer for any question beyond the list.
func answerInTurn(answers []wire.JSON, turn int) wire.JSON { return answers[min(turn, len(answers)-1)] }

func (c *Client) judge(message wire.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.judging == "" || len(c.faults) >= mostFaults {
		return
	}
	for _, fault := range faultsOf(c.judging, message) {
		if !slices.Contains(c.faults, fault) {
			c.faults = append(c.faults, fault)
		}
	}
}

func faultsOf(revision string, message wire.Message) []string {
	switch {
	case message.Kind == wire.Malformed:
		return []string{"output that is not JSON-RPC: " + message.Problem}
	case message.Problem != "":
		return []string{"a message that breaks JSON-RPC: " + message.Problem}
	case message.Kind == wire.Response && message.Error == "":
		return nil // only the caller knows which method it answers
	}
	what := message.Method
	if message.Kind == wire.Response {
		what = "an error"
	}
	var faults []string
	problems, _ := shapes.Message(revision, message.Method, message)
	for _, problem := range problems {
		faults = append(faults, "in "+what+", "+problem.Message)
	}
	return faults
}

// Refusal returns the JSON-RPC error that a call ended with, or nil.
func Refusal(outcome service.Outcome) *wire.RPCError {
	if outcome.Status != service.StatusProtocolError {
		return nil
	}
	refusal, _ := errors.AsType[*wire.RPCError](outcome.Err())
	return refusal
}
