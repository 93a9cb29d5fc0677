package session

import (
	"context"
	"errors"
	"strings"
	"time"

	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

// Asker puts a question to a person and returns the result to send. It may
// return a *wire.RPCError to refuse, or ErrNobodyToAsk. ctx ends if the
// question is withdrawn.
type Asker func(ctx context.Context, question wire.Question) (wire.JSON, error)

// ErrNobodyToAsk is an Asker's word that it does not put this kind of question.
var ErrNobodyToAsk = errors.New("nobody to ask")

// Stubs are standing answers to the server's questions.
type Stubs struct {
	Sampling *string // the text of every sampled message
	// Elicitation is the content to accept every form with, or a whole result with an "action".
	Elicitation wire.JSON
	Roots       []Root
}

// SamplingResult is the answer to a sampling request that says text.
func SamplingResult(text string) wire.JSON {
	return wire.JSON(`{"role":"assistant","model":"`+clientName+`","stopReason":"endTurn"}`).
		With("content", wire.JSON(`{"type":"text"}`).With("text", wire.Quote(text)))
}

// ElicitationResult is the answer to an elicitation: accept, decline or cancel.
func ElicitationResult(action string, content wire.JSON) wire.JSON {
	return wire.EmptyObject.With("action", wire.Quote(action)).With("content", content)
}

// Answer returns the result for a sampling request or an elicitation, or nothing if there is no stub for it.
func (s Stubs) Answer(question wire.Question) (result wire.JSON) {
	switch {
	case question.Method == wire.Sampling && s.Sampling != nil:
		return SamplingResult(*s.Sampling)
	case question.Method != wire.Elicitation || s.Elicitation == "":
		return ""
	}
	result = s.Elicitation
	action := result.Get("action").Str()
	if action != "accept" && action != "decline" && action != "cancel" {
		result = ElicitationResult("accept", s.Elicitation)
	}
	switch {
	case question.Params.Get("mode").Str() == "url":
		return result.With("content", "")
	case result.Get("action").Str() == "accept":
		return result.With("content", schema.WithDefaults(question.Params.Get("requestedSchema"), result.Get("content")))
	}
	return result
}

// answer finds the result for a question: from the stubs, a person, the stubs
// of a held connection, or failing all those the answer that promises least.
func (c *conn) answer(ctx context.Context, question wire.Question) (wire.JSON, error) {
	switch question.Method {
	case "ping":
		return wire.EmptyObject, nil
	case wire.Elicitation, wire.Sampling, wire.Roots:
	default:
		return "", &wire.RPCError{Code: wire.CodeMethodNotFound, Message: "this client has no method " + question.Method}
	}
	capability, _, _ := strings.Cut(question.Method, "/")
	if !c.session.offers(capability) {
		c.session.warn("the server sent %s, though %s was not offered", question.Method, capability)
		return "", &wire.RPCError{Code: wire.CodeMethodNotFound, Message: "this client does not offer " + capability}
	}
	roots, set := c.session.Roots()
	if set && question.Method == wire.Roots {
		return RootsResult(roots), nil
	}
	result := c.answerFromStubs(c.session.options.Stubs, question)
	if result != "" {
		return result, nil
	}
	result, err := c.askPerson(ctx, question)
	if !errors.Is(err, ErrNobodyToAsk) {
		return result, err
	}
	result = c.answerFromStubs(c.session.holder().Stubs, question)
	if result != "" {
		return result, nil
	}
	switch question.Method {
	case wire.Elicitation:
		c.session.warn("declined the server's question %s; answer it with --elicit-stub JSON", c.session.excerpt(string(question.Params.Get("message")), 200))
		return ElicitationResult("decline", ""), nil
	case wire.Roots:
		c.session.warn("the server asked for roots and got none; give them with --root NAME=URI")
		return RootsResult(nil), nil
	}
	return "", fault.New(fault.Usage, "the server asked for a model's answer (sampling); give one with --sampling-stub TEXT")
}

// answerFromStubs returns "" if they have no answer.
func (c *conn) answerFromStubs(stubs Stubs, question wire.Question) wire.JSON {
	result := stubs.Answer(question)
	if question.Method == wire.Elicitation && result.Get("content").Present() {
		for _, problem := range schema.Validate(question.Params.Get("requestedSchema"), result.Get("content")) {
			c.session.warn("--elicit-stub does not fit the server's form: %s", problem.Message)
		}
	}
	return result
}

func (c *conn) askPerson(ctx context.Context, question wire.Question) (wire.JSON, error) {
	ask := c.session.options.Ask
	if ask == nil {
		return "", ErrNobodyToAsk
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	c.mu.Lock()
	c.asking++
	c.mu.Unlock()
	result, err := ask(ctx, question)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asking--
	if !errors.Is(err, ErrNobodyToAsk) {
		c.askedUntil = time.Now()
	}
	return result, err
}

// answerRequest answers a server's request, off the reading goroutine.
func (c *conn) answerRequest(request wire.Message, owner shared.Tag) {
	const mostOpen = 1000
	ctx, cancel := context.WithCancel(c.life)
	key := wire.IDKey(request.ID)
	c.mu.Lock()
	c.questions[key] = cancel
	c.mu.Unlock()
	open := c.answering.Add(1)
	if open > mostOpen {
		c.end(fault.New(fault.Protocol, "the server has over %d requests open at once, the last being %s", mostOpen, request.Method))
	}
	go func() {
		defer c.answering.Add(-1)
		defer cancel()
		result, err := c.answerFor(ctx, request, owner)
		c.mu.Lock()
		delete(c.questions, key)
		c.mu.Unlock()
		if ctx.Err() != nil {
			return
		}
		reply := wire.NewResult(request.ID, result)
		if refusal, ok := errors.AsType[*wire.RPCError](err); ok {
			reply = wire.NewError(request.ID, refusal)
		} else if err != nil {
			c.session.warn("%v", err)
			reply = wire.NewError(request.ID, &wire.RPCError{Code: wire.CodeInternalError, Message: err.Error()})
		}
		err = c.post(ctx, "the answer to "+request.Method, reply)
		connectionEnded := fault.Is(err, fault.Unreachable) || errors.Is(err, wire.ErrClosed) || ctx.Err() != nil
		if err != nil && !connectionEnded {
			c.session.warn("the answer to %s was not delivered: %v", request.Method, err)
		}
	}()
}
