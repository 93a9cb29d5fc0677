package otlp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// A recorder may run for months, so its table of calls starts afresh: at
// tidyCalls once no step is open, and at mostCalls whatever is.
const (
	tidyCalls = 4 << 10
	mostCalls = 256 << 10
)

// watcher turns the lines of one recording into spans as they are written.
type watcher struct {
	tracer   Tracer
	emit     func(span wire.JSON)
	table    calls.Table
	position int32
	version  string
	steps    int
	numbers  map[calls.ID]int // of the steps that were refused, and may be sent again
	open     map[calls.ID]*openStep
	places   map[policy.Place]*openStep
}

type openStep struct {
	timeline.Step
	draft *Draft
	place policy.Place
}

// Watch returns the hooks that send the steps of a recording with this header.
// They never wait for the collector.
func (s *Sender) Watch(header recording.Header) recording.Hooks {
	tracer := Tracer{Header: header, Payloads: s.payloads}
	resource := tracer.Resource()
	w := &watcher{
		tracer: tracer, emit: func(span wire.JSON) { s.add(resource, span) },
		numbers: map[calls.ID]int{}, open: map[calls.ID]*openStep{}, places: map[policy.Place]*openStep{},
	}
	return recording.Hooks{Frame: w.frame, Note: w.note, Closed: w.endAll}
}

func (w *watcher) frame(frame wire.Frame) {
	if count := w.table.Len(); count >= mostCalls || count >= tidyCalls && len(w.open) == 0 {
		w.endAll()
		w.table, w.position = calls.Table{}, 0
		clear(w.numbers)
	}
	known := w.table.Len()
	w.position++
	touched := w.table.Add(w.position, calls.NewDigest(frame))
	w.version = cmp.Or(w.table.Handshake().Version, w.version)
	for id := calls.ID(known + 1); int(id) <= w.table.Len(); id++ {
		if call := w.table.Call(id); call.IsStep() {
			w.steps++
			w.begin(id, w.steps, call, frame)
		} else if call.Resent {
			// The refusal's span has gone, so the retry has its own, under the same step.
			w.begin(call.Parent, w.numbers[call.Parent], call, frame)
		}
	}
	var candidates []calls.ID
	// A batch, or an exchange that failed, may end several steps.
	if frame.Failed() || strings.HasPrefix(strings.TrimSpace(frame.Body), "[") {
		candidates = slices.Sorted(maps.Keys(w.open))
	} else if touched != 0 {
		candidates = append(candidates, cmp.Or(w.table.Call(touched).Parent, touched))
	}
	for _, id := range candidates {
		if final := w.table.Call(w.table.Final(id)); w.open[id] != nil && final.Outcome != calls.Unanswered && !final.Outcome.Interim() {
			var ending recording.Ending
			if final.Response.Frame == w.position {
				ending = recording.EndingOf(final, frame)
			}
			if frame.Provisional() {
				w.numbers[id] = w.open[id].Step.Step
			}
			w.open[id].SetEnding(ending)
			w.end(id, final.Outcome, final.EndMicros)
		}
	}
}

func (w *watcher) begin(id calls.ID, number int, call calls.Call, frame wire.Frame) {
	step := &openStep{draft: w.tracer.Begin(number, call, frame, w.version), place: policy.Place{Frame: frame.Seq, Item: int(call.Request.Item)}}
	step.Step.Step, step.Decision, w.open[id], w.places[step.place] = number, policy.Allowed, step, step
}

func (w *watcher) end(id calls.ID, outcome calls.Outcome, micros int64) {
	step := w.open[id]
	if step.Outcome = outcome.String(); outcome == calls.Blocked {
		step.Decision = policy.Blocked
	}
	delete(w.open, id)
	delete(w.places, step.place)
	w.emit(step.draft.End(&step.Step, micros))
}

func (w *watcher) endAll() {
	for _, id := range slices.Sorted(maps.Keys(w.open)) {
		w.end(id, calls.Unanswered, 0)
	}
}

func (w *watcher) note(note wire.JSON) {
	step := w.places[policy.PlaceOf(note)]
	if step == nil {
		return
	}
	switch note.Get("note").Str() {
	case policy.NoteKind:
		decision := policy.ParseNote(note)
		if step.Decision, step.Enforced = decision.Verdict(), true; decision.Action != policy.Allow || decision.Rule != policy.DefaultRule {
			step.Reasons = []string{decision.Rule}
		}
	case approval.NoteKind:
		if held := new(approval.Approval); json.Unmarshal([]byte(note), held) == nil {
			step.Approval = held
		}
	}
}
