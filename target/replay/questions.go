package replay

import (
	"slices"
	"strconv"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// A Question is something that the recorded server asked during a call.
type Question struct {
	wire.Question
	// Key names it among the inputRequests of the stateless era.
	Key string
}

type recordedQuestion struct {
	Question
	round      int       // shared by the questions that were asked together
	answer     wire.JSON // the comparable part of it
	answeredAt time.Time
}

// Refusal stands for the answer of a client that gave an error, or no answer.
const Refusal wire.JSON = `{"error":true}`

// comparableAnswer returns the part of an answer that a server acts on. Which
// model wrote a text, or what a root is called, makes no difference.
func comparableAnswer(method string, answer wire.JSON) wire.JSON {
	switch {
	case !answer.IsObject() || answer == Refusal:
		return Refusal
	case method == wire.Sampling:
		return wire.EmptyObject.With("content", answer.Get("content"))
	case method == wire.Roots:
		var uris []wire.JSON
		for root := range answer.Get("roots").Elements() {
			uris = append(uris, wire.Quote(root.Get("uri").Str()))
		}
		return wire.EmptyObject.With("roots", wire.Array(uris))
	}
	action := wire.EmptyObject.With("action", answer.Get("action"))
	content := answer.Get("content")
	if answer.Get("action").Str() != "accept" || !content.Present() || content.Equal(wire.EmptyObject) {
		return action
	}
	return action.With("content", content)
}

func isQuestion(method string) bool {
	return method == wire.Elicitation || method == wire.Sampling || method == wire.Roots
}

// linkToStep files a question or a task request under the step that it belongs to.
func (s *source) linkToStep(table *calls.Table, id calls.ID) {
	call := table.Call(id)
	isFollowUp := call.FromServer && isQuestion(call.Method) || call.Method == "tasks/get" || call.Method == "tasks/update"
	if !isFollowUp || call.Parent == 0 {
		return
	}
	step := call.Parent
	for table.Call(step).Parent != 0 {
		step = table.Call(step).Parent
	}
	if table.Call(step).IsStep() {
		s.followUps[step] = append(s.followUps[step], id)
	}
}

// questionReader gathers the questions of one call, in whichever form its era gave them.
type questionReader struct {
	source    *source
	questions []recordedQuestion
	rounds    int
	err       error
}

// questions reads what the server asked during a call. The caller holds the Index's lock.
func (r recordedCall) questions() ([]recordedQuestion, error) {
	log := r.source.log
	reader := questionReader{source: r.source}
	call := r.call()
	for ; call.Next != 0 && call.Outcome != calls.TaskStarted; call = log.Call(call.Next) {
		if call.Outcome == calls.InputRequired {
			reader.addRound(call, log.Call(call.Next))
		}
	}
	// A task's questions are in its latest status, at first the one that started it.
	status := call
	for _, id := range r.source.followUps[r.id] {
		followUp := log.Call(id)
		switch followUp.Method {
		case "tasks/get":
			status = followUp
		case "tasks/update":
			reader.addRound(status, followUp)
		default:
			reader.addRequest(followUp)
		}
	}
	return reader.questions, reader.err
}

func (q *questionReader) read(ref calls.Ref) wire.Message {
	message, err := q.source.message(ref)
	if err != nil {
		q.err = err
	}
	return message
}

// addRound adds the inputRequests of one call's result that another call's request answers.
func (q *questionReader) addRound(asking, answering calls.Call) {
	answers := q.read(answering.Request).Params.Get("inputResponses")
	q.rounds++
	for key, request := range q.read(asking.Response).Result.Get("inputRequests").Members() {
		answer := answers.Get(key)
		if answer != "" {
			question := wire.Question{Method: request.Get("method").Str(), Params: request.Get("params")}
			q.add(Question{question, key}, answer, answering.StartMicros)
		}
	}
}

// addRequest adds a request that the server sent, as it does in the older era.
func (q *questionReader) addRequest(call calls.Call) {
	q.rounds++
	question := wire.Question{Method: call.Method, Params: q.read(call.Request).Params}
	q.add(Question{question, "question-" + strconv.Itoa(q.rounds)}, q.read(call.Response).Result, call.EndMicros)
}

func (q *questionReader) add(question Question, answer wire.JSON, answeredMicros int64) {
	q.questions = append(q.questions, recordedQuestion{
		Question:   question,
		round:      q.rounds,
		answer:     comparableAnswer(question.Method, answer),
		answeredAt: time.UnixMicro(answeredMicros),
	})
}

// An Answer is what a caller said to a Question.
type Answer struct {
	Method string    `json:"method"`
	Result wire.JSON `json:"result"` // or Refusal
}

// answersAsParams words a list of comparable answers as params, so that a
// matcher can find them, masked values and all.
func answersAsParams(answers []wire.JSON) wire.JSON {
	return wire.EmptyObject.With("answers", wire.Array(answers))
}

// findByAnswers returns the calls of a group whose client began with the same
// answers. The caller holds x.mu.
func (x *Index) findByAnswers(among *group, given []Answer) (match, error) {
	if among.byAnswers == nil || among.answersRead != x.frames {
		byAnswers := &matcher{}
		for _, call := range among.calls {
			questions, err := call.questions()
			if err != nil {
				return match{}, err
			}
			var answers []wire.JSON
			for _, question := range questions {
				answers = append(answers, question.answer)
				params := answersAsParams(answers)
				byAnswers.add(call, params.Fingerprint(), params)
			}
		}
		among.byAnswers = byAnswers
		among.answersRead = x.frames
	}
	var answers []wire.JSON
	for _, answer := range given {
		answers = append(answers, comparableAnswer(answer.Method, answer.Result))
	}
	params := answersAsParams(answers)
	return among.byAnswers.find(params.Fingerprint(), params, x.sources)
}

// nextRound returns the first of the open questions, and those that were asked with it.
func nextRound(open []recordedQuestion, revision string) []Question {
	end := slices.IndexFunc(open, func(q recordedQuestion) bool { return q.round != open[0].round })
	if end < 0 {
		end = len(open)
	}
	var round []Question
	for _, question := range open[:end] {
		question.Params = questionParamsFor(revision, question.Question)
		round = append(round, question.Question)
	}
	return round
}
