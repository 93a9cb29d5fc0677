package service

import (
	"strings"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Entry is a tool call, resource read or prompt get in the log, with its
// retries and task folded in.
type Entry struct {
	Call       int      `json:"call"`
	Position   int      `json:"position"` // of the request's frame
	TimeMs     int64    `json:"ts_ms"`
	Op         string   `json:"op"`
	Subject    string   `json:"subject"`
	Outcome    string   `json:"outcome"`
	DurationMs *float64 `json:"duration_ms,omitempty"`
	Preview    string   `json:"preview"` // the start of the arguments
}

// Exchange is an Entry with what was sent and what came back, as the log has them.
type Exchange struct {
	Entry
	Arguments wire.JSON `json:"arguments,omitempty"`
	Result    wire.JSON `json:"result,omitempty"`
	Error     string    `json:"error,omitempty"`
}

// History returns a page of the log's calls, oldest first.
func (t *Target) History(query Query) (Page[Entry], error) {
	terms, err := filter.Parse(query.Filter, filter.SessionFields)
	if err != nil {
		return Page[Entry]{}, err
	}
	subjectAt, version := t.frameSubjects(terms)
	return window(t.lenses.get("history"+version+" "+query.Filter), int(t.log.CallCount()), func(id int) (bool, bool, error) {
		call := t.log.Call(calls.ID(id))
		if !call.IsStep() || terms.Empty() {
			return call.IsStep(), false, nil
		}
		final := t.log.Final(calls.ID(id))
		subject := subjectAt(int(call.Request.Frame))
		subject.Call = call
		subject.Call.Outcome, subject.Call.EndMicros = final.Outcome, final.EndMicros
		return terms.Match(subject), subject.Unsettled() || final.Outcome.Interim(), subject.Err
	}, query, func(id int) (Entry, error) {
		entry, _, err := t.entry(calls.ID(id))
		return entry, err
	})
}

func (t *Target) entry(id calls.ID) (Entry, wire.Message, error) {
	call, final := t.log.Call(id), t.log.Final(id)
	request, err := t.log.Message(call.Request)
	entry := Entry{
		Call: int(id), Position: int(call.Request.Frame), TimeMs: time.UnixMicro(call.StartMicros).UnixMilli(),
		Op: strings.ReplaceAll(call.Method, "/", "."), Subject: call.Subject, Outcome: final.Outcome.String(),
		Preview: excerpt(string(request.Params.Get("arguments"))),
	}
	if call.EndMicros = final.EndMicros; final.Outcome != calls.Unanswered {
		entry.DurationMs = new(milliseconds(call.Duration()))
	}
	return entry, request, err
}

// Exchange returns a call of the history in full, to load back into its form.
func (t *Target) Exchange(id int) (Exchange, error) {
	if id < 1 || id > int(t.log.CallCount()) {
		return Exchange{}, NotFound("there is no call %d", id)
	}
	entry, request, err := t.entry(calls.ID(id))
	if err != nil {
		return Exchange{}, err
	}
	ending, err := t.log.Ending(calls.ID(id))
	exchange := Exchange{Entry: entry, Arguments: request.Params.Get("arguments"), Result: ending.Result, Error: ending.Failure}
	return exchange, err
}
