package timeline

import (
	"iter"
	"slices"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/log/links"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// reading is what a step's own frames say.
type reading struct {
	ref         stepRef
	step        *Step
	call, final calls.Call
	route
	// awaitsClient says that one of the server's questions has no answer.
	awaitsClient bool

	arguments []argumentValue // those that could have come from a result
	sightings []sighting      // of any step's argument values, in this one's result
	hidden    string          // describes hidden characters in the result
}

// route is how a step's request and answer travelled.
type route struct {
	conn      string
	overStdio bool
	// mayGoOn says that the answer is a refusal that the client may try again, or a broken stream that it may resume.
	mayGoOn bool
}

// read reads a step's frames. It changes nothing, so many steps can be read at once.
func (ref stepRef) read() (*reading, error) {
	f, id := ref.session, ref.call
	read := &reading{ref: ref, call: f.log.Call(id), final: f.log.Final(id)}
	final := read.final
	step := newStep(id, read.call)
	step.SetSession(f.index, f.id, f.origin)
	read.step = step
	step.asked = f.questions[id]
	read.awaitsClient = slices.ContainsFunc(step.asked, func(id calls.ID) bool { return f.log.Call(id).Outcome == calls.Unanswered })
	step.setOutcome(final.Outcome)
	step.setTimes(read.call, final, f.log.Timed())
	step.Frames = append(make([]int64, 0, 2), f.log.Seq(int(read.call.Request.Frame)))
	if final.Response.Frame != 0 {
		step.Frames = append(step.Frames, f.log.Seq(int(final.Response.Frame)))
	}

	var err error
	read.route, err = readPayloads(f.log, step, final)
	if err != nil {
		return nil, err
	}
	if f.links != nil {
		read.arguments = f.links.valuesIn(step.Arguments, f.index)
	}
	if final.Outcome == calls.Blocked {
		return read, nil // the answer is the proxy's own
	}
	mayHide := mayHideText(step.Result) || mayHideText(step.Error)
	if !mayHide && f.links == nil {
		return read, nil
	}
	step.answerTexts(func(path links.Path, text string) {
		if mayHide && read.hidden == "" {
			read.hidden = describeHidden("result", path, hiddenText(text))
		}
		read.sightings = f.links.find(read.sightings, path, text, f.index)
	})
	return read, nil
}

// answerTexts visits each string and number in a step's result or error.
func (s *Step) answerTexts(visit func(path links.Path, text string)) {
	for _, payload := range []wire.JSON{s.Result, s.Error} {
		links.Leaves(payload, func(path links.Path, leaf wire.JSON) { visit(path, leaf.Text()) })
	}
}

// argumentsOf returns a step's arguments. A read has one: its URI.
func argumentsOf(request wire.Message) wire.JSON {
	if request.Method == "resources/read" {
		return wire.EmptyObject.With("uri", request.Params.Get("uri"))
	}
	arguments := request.Params.Get("arguments")
	if !arguments.Present() {
		return wire.EmptyObject
	}
	return arguments
}

// readPayloads gives a step its arguments, its answer and the server's questions.
func readPayloads(log *recording.Log, step *Step, final calls.Call) (route, error) {
	call := log.Call(step.Call)
	request, err := log.Frame(int(call.Request.Frame))
	if err != nil {
		return route{}, err
	}
	way := route{conn: request.Conn, overStdio: request.Channel == wire.Stdio}
	step.Arguments = argumentsOf(messageAt(request, call.Request))
	step.Client = strings.Clone(request.Client)

	var ending recording.Ending
	if final.Response.Frame != 0 && !final.Outcome.Interim() {
		answer, err := log.Frame(int(final.Response.Frame))
		if err != nil {
			return route{}, err
		}
		ending = recording.EndingOf(final, answer)
		way.mayGoOn = answer.Provisional() || answer.Failed() && answer.HTTP.Status < 400
	}
	step.SetEnding(ending)
	step.Bytes = len(step.Arguments) + len(step.Result) + len(ending.Error)
	ended := ending.Result != "" || ending.Error != "" || final.Outcome == calls.TransportError || final.Outcome == calls.Cancelled
	step.Whole = ended && !request.Truncated
	return way, readQuestions(log, step)
}

// messageAt returns an empty message if the frame lacks that one, as it may if the file was changed while open.
func messageAt(frame wire.Frame, ref calls.Ref) wire.Message {
	messages := frame.Messages()
	if int(ref.Item) >= len(messages) {
		return wire.Message{}
	}
	return messages[ref.Item]
}

// tries yields a call, and each request that carried it on.
func tries(log *recording.Log, id calls.ID) iter.Seq[calls.Call] {
	return func(yield func(calls.Call) bool) {
		for id != 0 {
			call := log.Call(id)
			if !yield(call) {
				return
			}
			id = call.Next
		}
	}
}

// readQuestions gathers what the server asked, by requests or by input_required rounds.
func readQuestions(log *recording.Log, step *Step) error {
	for _, id := range step.asked {
		request, err := log.Message(log.Call(id).Request)
		if err != nil {
			return err
		}
		ending, err := log.Ending(id)
		if err != nil {
			return err
		}
		step.Questions = append(step.Questions, Question{wire.Question{Method: request.Method, Params: request.Params}, ending.Result})
	}
	for round := range tries(log, step.Call) {
		if round.Outcome != calls.InputRequired {
			continue
		}
		questions, err := questionsOfRound(log, round)
		if err != nil {
			return err
		}
		step.Questions = append(step.Questions, questions...)
	}
	return nil
}

func questionsOfRound(log *recording.Log, round calls.Call) (questions []Question, err error) {
	asked, err := log.Message(round.Response)
	if err != nil {
		return nil, err
	}
	answers := map[string]wire.JSON{}
	if round.Next != 0 {
		retry, err := log.Message(log.Call(round.Next).Request)
		if err != nil {
			return nil, err
		}
		for key, answer := range retry.Params.Get("inputResponses").Members() {
			answers[key] = answer
		}
	}
	for key, request := range asked.Result.Get("inputRequests").Members() {
		question := wire.Question{Method: request.Get("method").Str(), Params: request.Get("params")}
		questions = append(questions, Question{question, answers[key]})
	}
	return questions, nil
}
