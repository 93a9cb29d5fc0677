package timeline

import (
	"cmp"
	"iter"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// readAhead yields what read makes of each step, in order. Runs of steps are read on every core.
func readAhead[T any](log *recording.Log, steps []calls.ID, read func(calls.ID) (T, error)) iter.Seq2[T, error] {
	const runBytes = 256 << 10
	type outcome struct {
		value T
		err   error
	}
	runs := func(yield func([]calls.ID) bool) {
		start, bytes := 0, 0
		for i, id := range steps {
			bytes += log.LineBytes(int(log.Call(id).Request.Frame))
			if response := log.Final(id).Response.Frame; response != 0 {
				bytes += log.LineBytes(int(response))
			}
			if bytes >= runBytes || i == len(steps)-1 {
				if !yield(steps[start : i+1]) {
					return
				}
				start, bytes = i+1, 0
			}
		}
	}
	readRun := func(run []calls.ID) []outcome {
		outcomes := make([]outcome, len(run))
		for i, id := range run {
			outcomes[i].value, outcomes[i].err = read(id)
		}
		return outcomes
	}
	return func(yield func(T, error) bool) {
		if log.MasksAsItReads() {
			for _, id := range steps {
				if !yield(read(id)) {
					break
				}
			}
			return
		}
		for outcomes := range recording.Ahead(runs, readRun) {
			for _, o := range outcomes {
				if !yield(o.value, o.err) {
					return
				}
			}
		}
	}
}

// argumentsOf returns a step's arguments. A read has one: its URI.
func argumentsOf(request wire.Message) wire.JSON {
	if request.Method == "resources/read" {
		return wire.EmptyObject.With("uri", request.Params.Get("uri"))
	}
	if arguments := request.Params.Get("arguments"); arguments.Present() {
		return arguments
	}
	return wire.EmptyObject
}

// fill reads a step's payloads from the log.
func fill(log *recording.Log, step *Step) error {
	call, final := log.Call(step.Call), log.Final(step.Call)
	frame, err := log.Frame(int(call.Request.Frame))
	if err != nil {
		return err
	}
	step.Arguments, step.Client = argumentsOf(frame.Messages()[call.Request.Item]), strings.Clone(frame.Client)
	if final.Outcome.Interim() {
		step.Bytes = len(step.Arguments)
		return nil
	}
	ending, err := log.Ending(step.Call)
	step.SetEnding(ending)
	step.Bytes = len(step.Arguments) + len(step.Result) + len(ending.Error)
	step.Whole = !frame.Truncated &&
		(ending.Result != "" || ending.Error != "" || final.Outcome == calls.TransportError || final.Outcome == calls.Cancelled)
	return err
}

// tries yields a call, and each request that carried it on.
func tries(log *recording.Log, id calls.ID) iter.Seq[calls.Call] {
	return func(yield func(calls.Call) bool) {
		for id != 0 {
			call := log.Call(id)
			if id = call.Next; !yield(call) {
				return
			}
		}
	}
}

// readQuestions gathers what the server asked, by requests or by input_required rounds.
func readQuestions(log *recording.Log, step *Step) error {
	for _, id := range step.asked {
		request, err := log.Message(log.Call(id).Request)
		ending, endErr := log.Ending(id)
		if err := cmp.Or(err, endErr); err != nil {
			return err
		}
		step.Questions = append(step.Questions, Question{wire.Question{Method: request.Method, Params: request.Params}, ending.Result})
	}
	for round := range tries(log, step.Call) {
		if round.Outcome != calls.InputRequired {
			continue
		}
		asked, err := log.Message(round.Response)
		var retry wire.Message
		if err == nil && round.Next != 0 {
			retry, err = log.Message(log.Call(round.Next).Request)
		}
		if err != nil {
			return err
		}
		for key, request := range asked.Result.Get("inputRequests").Members() {
			question := wire.Question{Method: request.Get("method").Str(), Params: request.Get("params")}
			step.Questions = append(step.Questions, Question{question, retry.Params.Get("inputResponses", key)})
		}
	}
	return nil
}
