package service

import (
	"time"

	"mcpg/redact"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Entry is a tool call, resource read or prompt get in the log, with its
// retries and task folded in.
type Entry struct {
	Call     int    `json:"call"`
	Position int    `json:"position"` // of the request's frame
	TimeMs   int64  `json:"ts_ms"`
	Op       string `json:"op"`
	Subject  string `json:"subject"`
	Status   Status `json:"outcome"`
	// Run is the id that Await and Cancel take, while the call is running.
	Run        string   `json:"run,omitempty"`
	DurationMs *float64 `json:"duration_ms,omitempty"`
	Preview    string   `json:"preview"` // the start of the arguments
}

// ending is how a call ended on this side, where its frames cannot tell. On the wire a timeout looks like a
// cancellation, and a call that is cancelled while the server's question is open leaves no frame at all.
type ending struct {
	status     Status
	failure    *Failure
	durationMs *float64
}

// loggedCall is an Entry with what was read to make it.
type loggedCall struct {
	Entry
	arguments wire.JSON
	failure   *Failure // set if it has an ending
}

// History returns a page of the log's calls, oldest first.
func (t *Target) History(query Query) (Page[Entry], error) {
	terms, err := filter.Parse(query.Filter, filter.SessionFields)
	if err != nil {
		return Page[Entry]{}, err
	}
	subjectAt, version := t.frameSubjects(terms)
	match := func(number int) (matches, unsettled bool, err error) {
		id := calls.ID(number)
		call := t.log.Call(id)
		if !call.IsStep() || terms.Empty() {
			return call.IsStep(), false, nil
		}
		subject := subjectAt(int(call.Request.Frame))
		subject.Call, err = t.withFinalOutcome(id)
		if err != nil {
			return false, false, err
		}
		return terms.Match(subject), subject.Unsettled() || subject.Call.Outcome.Interim(), subject.Err
	}
	row := func(number int) (Entry, error) {
		call, err := t.readCall(calls.ID(number))
		return call.Entry, err
	}
	return window(t.rowMatches.get("history"+version+" "+query.Filter), int(t.log.CallCount()), match, query, row)
}

// withFinalOutcome returns a call as a filter should see it. Filters have no word for a timeout, which counts as cancelled.
func (t *Target) withFinalOutcome(id calls.ID) (calls.Call, error) {
	call := t.log.Call(id)
	final := t.log.Final(id)
	call.Outcome = final.Outcome
	call.EndMicros = final.EndMicros
	if final.Outcome != calls.Unanswered && !final.Outcome.Interim() {
		return call, nil
	}
	logged, err := t.readCall(id)
	switch logged.Status {
	case StatusCancelled, StatusTimeout:
		call.Outcome = calls.Cancelled
	case StatusTransportError:
		call.Outcome = calls.TransportError
	case StatusProtocolError:
		call.Outcome = calls.ProtocolError
	}
	return call, err
}

// readCall reads a call from the log, and adds what the target knows if the call is its own.
func (t *Target) readCall(id calls.ID) (loggedCall, error) {
	call := t.log.Call(id)
	request, err := t.log.Message(call.Request)
	if err != nil {
		return loggedCall{}, err
	}
	logged := loggedCall{arguments: request.Params.Get("arguments")}
	logged.Entry = Entry{
		Call: int(id), Position: int(call.Request.Frame), TimeMs: time.UnixMicro(call.StartMicros).UnixMilli(),
		Op: opOf(call.Method), Subject: call.Subject, Preview: excerpt(string(logged.arguments)),
	}
	if t.describeOwnCall(&logged, request.Params.Get("_meta", "progressToken")) {
		return logged, nil
	}
	// The log is read second: a call that has stopped running has all of its frames there.
	final := t.log.Final(id)
	logged.Status = Status(final.Outcome.String())
	if final.Outcome != calls.Unanswered && !final.Outcome.Interim() {
		call.EndMicros = final.EndMicros
		logged.DurationMs = new(milliseconds(call.Duration()))
	}
	return logged, nil
}

// describeOwnCall fills in a call that is running here or has an ending, and reports whether it is such a call.
func (t *Target) describeOwnCall(logged *loggedCall, token wire.JSON) bool {
	if token == "" {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.running {
		if r.token == token {
			logged.Status = StatusRunning
			logged.Run = r.ID
			return true
		}
	}
	ended, ok := t.unloggedEndings[token]
	if ok {
		logged.Status = ended.status
		logged.DurationMs = ended.durationMs
		logged.failure = ended.failure
	}
	return ok
}

// Recall returns a call of the history as an Outcome, with its arguments and result as the log has them.
// It sends nothing, so the call is judged by the definition that was last listed.
func (t *Target) Recall(number int) (Outcome, error) {
	id := calls.ID(number)
	if number < 1 || number > int(t.log.CallCount()) {
		return Outcome{}, NotFound("there is no call %d", number)
	}
	logged, err := t.readCall(id)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{
		Op: logged.Op, Subject: logged.Subject, Status: logged.Status, Run: logged.Run, TimeMs: logged.TimeMs,
		DurationMs: logged.DurationMs, Arguments: logged.arguments, Error: logged.failure,
	}
	if outcome.Status != StatusRunning && outcome.Error == nil {
		if err := t.readAnswer(id, &outcome); err != nil {
			return Outcome{}, err
		}
	}
	t.judgeLogged(&outcome)
	t.useTemplate(&outcome)
	return outcome, nil
}

// readAnswer fills in the result or error that the log has for a call.
func (t *Target) readAnswer(id calls.ID, outcome *Outcome) error {
	answer, err := t.log.Ending(id)
	if err != nil {
		return err
	}
	outcome.Result = answer.Result
	outcome.Bytes = len(answer.Result)
	outcome.ErrorData = answer.Error.Get("data")
	switch {
	case answer.Error != "":
		outcome.Error = &Failure{fault.JSONRPC, answer.Failure}
	case outcome.Status == StatusTransportError:
		outcome.Error = &Failure{fault.HTTP, answer.Failure}
	case answer.Failure != "":
		outcome.Error = &Failure{fault.Protocol, answer.Failure}
	case outcome.Status == StatusUnanswered:
		return t.readExit(id, outcome)
	}
	return nil
}

// readExit tells how the server ended, if that left a call unanswered.
func (t *Target) readExit(id calls.ID, outcome *Outcome) error {
	exit, err := timeline.ExitDuring(t.log, id)
	if exit == nil {
		return err
	}
	outcome.Error = &Failure{fault.Unreachable, "the server " + exit.Describe() + " with this call open"}
	outcome.Stderr = exit.Stderr
	return nil
}

// judgeLogged checks a logged call against its schemas. A masked value can break a schema that the real one
// fitted, so what holds one is not checked.
func (t *Target) judgeLogged(outcome *Outcome) {
	surface, _ := surfaceOf(outcome.Op)
	item, ok := t.listedItem(surface, outcome.Subject)
	if !ok {
		return
	}
	definition := wire.JSON(item.Definition)
	if outcome.Arguments.Present() && !redact.IsMasked(string(outcome.Arguments)) {
		outcome.Warnings = ArgumentWarnings(schema.InputSchema(surface, definition), outcome.Arguments)
	}
	if !redact.IsMasked(string(outcome.Result.Get("structuredContent"))) {
		outcome.checkResult(definition)
	}
}
