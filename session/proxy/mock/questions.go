package mock

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"mcpg/target/replay"
	"mcpg/target/wire"
)

// maxOpenQuestions bounds the calls of one client that wait for its answer.
const maxOpenQuestions = 1000

// A waitingCall is a request of the older era whose question the client has yet to answer.
type waitingCall struct {
	request    input
	answers    []replay.Answer // to the earlier questions
	questionID wire.JSON
	method     string // of the question
	// resumed gets the rest of the output over HTTP, where that belongs on the request's own stream.
	resumed chan output
}

// openQuestions holds a client's waiting calls. The zero value is empty and ready.
type openQuestions struct {
	byQuestion, byRequest map[string]*waitingCall
	asked                 int
}

// add gives a call's question its id, unless too many are open.
func (q *openQuestions) add(call *waitingCall) bool {
	if q.byQuestion == nil {
		q.byQuestion = map[string]*waitingCall{}
		q.byRequest = map[string]*waitingCall{}
	}
	if len(q.byQuestion) == maxOpenQuestions {
		return false
	}
	q.asked++
	call.questionID = wire.Quote("mcpg-" + strconv.Itoa(q.asked))
	q.byQuestion[wire.IDKey(call.questionID)] = call
	q.byRequest[wire.IDKey(call.request.ID)] = call
	return true
}

// remove forgets a call, which may be nil.
func (q *openQuestions) remove(call *waitingCall) {
	if call == nil {
		return
	}
	delete(q.byQuestion, wire.IDKey(call.questionID))
	requestID := wire.IDKey(call.request.ID)
	if q.byRequest[requestID] == call {
		delete(q.byRequest, requestID)
	}
}

// sendQuestion asks a client of the older era, by a request of the server's own.
func (c *client) sendQuestion(in input, answers []replay.Answer, question replay.Question) output {
	call := &waitingCall{request: in, answers: answers, method: question.Method, resumed: make(chan output, 1)}
	problem := c.openQuestion(call, question)
	if problem != "" {
		refused := refuse(wire.CodeInternalError, "its recorded %s cannot be asked: %s", question.Method, problem)
		return c.refuseMessage(in, refused.withStatus(0))
	}
	message := wire.NewRequest(call.questionID, question.Method, question.Params)
	return output{replies: []replay.Reply{{Message: message}}, waiting: call}
}

// openQuestion makes a call wait for the answer to a question, or says why it cannot.
func (c *client) openQuestion(call *waitingCall, question replay.Question) (problem string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	lacking := lackingCapability(c.capabilities, question)
	switch {
	case lacking != "":
		return "the client did not declare the capability " + string(lacking)
	case call.request.inBatch:
		return "the request is in a batch"
	case c.overHTTP && !acceptsEvents(call.request.header):
		return "the client does not accept " + eventStream
	case !c.questions.add(call):
		return strconv.Itoa(maxOpenQuestions) + " questions are unanswered, which is the limit"
	}
	return ""
}

// receiveAnswer goes on with the call whose question a response answers.
func (c *client) receiveAnswer(ctx context.Context, answer wire.Message) output {
	c.mu.Lock()
	call := c.questions.byQuestion[wire.IDKey(answer.ID)]
	c.questions.remove(call)
	c.mu.Unlock()
	if call == nil {
		return output{}
	}
	answers := append(call.answers, replay.Answer{Method: call.method, Result: cmp.Or(answer.Result, replay.Refusal)})
	return c.resume(call, c.respond(ctx, call.request, answers))
}

// withdrawQuestion cancels the open question of a request, if it has one.
func (c *client) withdrawQuestion(requestID string) output {
	c.mu.Lock()
	call := c.questions.byRequest[requestID]
	c.questions.remove(call)
	c.mu.Unlock()
	if call == nil {
		return output{}
	}
	cancelled := wire.NewRequest("", "notifications/cancelled", wire.EmptyObject.With("requestId", call.questionID))
	return c.resume(call, output{replies: []replay.Reply{{Message: cancelled}}})
}

// resume sends the rest of a call's output where it belongs, and returns what the present frame gets.
func (c *client) resume(call *waitingCall, rest output) output {
	if !c.overHTTP {
		return rest
	}
	call.resumed <- rest
	return output{}
}

// respondInRounds answers a request of the stateless era, which is asked its questions
// by input_required. The earlier answers travel in requestState, so the mock keeps nothing.
func (c *client) respondInRounds(ctx context.Context, in input) output {
	answers, err := decodeState(in.Params.Get("requestState").Str())
	if err != nil {
		return c.refuseMessage(in, refuse(wire.CodeInvalidParams, "its requestState is not one that this mock gave").withStatus(0))
	}
	response, err := c.player.Respond(ctx, in.Message, answers)
	given := answersTo(response.Questions, in.Params.Get("inputResponses"))
	if given != nil {
		answers = append(answers, given...)
		response, err = c.player.Respond(ctx, in.Message, answers)
	}
	if len(response.Questions) == 0 {
		return c.finish(ctx, in, response, err)
	}
	requests := wire.EmptyObject
	for _, question := range response.Questions {
		lacking := lackingCapability(in.Params.Get("_meta", wire.MetaCapabilities), question)
		if lacking != "" {
			refused := refuse(wire.CodeMissingCapability, "its recorded %s needs the capability %s", question.Method, lacking)
			refused.Data = wire.EmptyObject.With("requiredCapabilities", lacking)
			return c.refuseMessage(in, refused)
		}
		requests = requests.With(question.Key, wire.EmptyObject.With("method", wire.Quote(question.Method)).With("params", question.Params))
	}
	result := wire.JSON(`{"resultType":"input_required"}`).With("inputRequests", requests).With("requestState", wire.Quote(encodeState(answers)))
	return output{replies: []replay.Reply{{Message: wire.NewResult(in.ID, result)}}}
}

// answersTo returns the answers to a round of questions. If any is missing it
// returns nil, and the round is asked again.
func answersTo(questions []replay.Question, responses wire.JSON) []replay.Answer {
	var answers []replay.Answer
	for _, question := range questions {
		result := responses.Get(question.Key)
		if result == "" {
			return nil
		}
		answers = append(answers, replay.Answer{Method: question.Method, Result: result})
	}
	return answers
}

func encodeState(answers []replay.Answer) string {
	return base64.RawURLEncoding.EncodeToString([]byte(wire.Marshal(answers)))
}

func decodeState(state string) (answers []replay.Answer, err error) {
	if state == "" {
		return nil, nil
	}
	err = json.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(state))).Decode(&answers)
	return answers, err
}

// lackingCapability returns the capability that a question needs, if the client
// has declared capabilities and that is not among them.
func lackingCapability(declared wire.JSON, question replay.Question) wire.JSON {
	if declared == "" {
		return ""
	}
	name, _, _ := strings.Cut(question.Method, "/")
	has := declared.Get(name)
	feature := ""
	switch {
	case question.Params.Get("mode").Str() == "url":
		feature = "url"
	case question.Method == wire.Elicitation && has.Get("url").Present():
		feature = "form" // only an empty capability implies it
	case question.Method == wire.Sampling && question.Params.Get("tools").Present():
		feature = "tools"
	}
	if feature != "" && !has.Get(feature).Present() {
		return wire.EmptyObject.With(name, wire.EmptyObject.With(feature, wire.EmptyObject))
	}
	if !has.Present() {
		return wire.EmptyObject.With(name, wire.EmptyObject)
	}
	return ""
}
