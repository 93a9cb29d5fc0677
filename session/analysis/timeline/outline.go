package timeline

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcpg/session/analysis/filter"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Idle time and waits are cut to these many milliseconds, so that a day's
// session fits one chart and plays in minutes.
const (
	longestIdleMs  = 2000
	longestWaitMs  = 4000
	shortestWaitMs = 120 // so that a burst can still be watched
)

// Row is a step as a list shows it: without payloads, and with its place on the chart.
type Row struct {
	Step
	Preview string `json:"preview"` // the start of the arguments
	// Position and AnswerPosition are where Frames stand in the log.
	Position       int `json:"position"`
	AnswerPosition int `json:"answer_position,omitempty"`
	// AtMs is the step's start on an axis from which long idle stretches are cut;
	// Shortened says that one was cut just before it.
	AtMs      float64 `json:"at_ms"`
	Shortened bool    `json:"shortened,omitempty"`
	// WaitMs is how long playback at 1x stays on this step.
	WaitMs float64 `json:"wait_ms"`
	// UsedBy holds the first few later steps that use this one's result.
	UsedBy []int `json:"used_by"`
}

// Outline is a whole timeline, small enough to keep: payloads stay in the log.
type Outline struct {
	Rows    []Row
	Summary Summary

	log *recording.Log
}

// NewOutline reads the indexed part of a log.
func NewOutline(ctx context.Context, log *recording.Log) (*Outline, error) {
	const previewBytes, mostUsers = 120, 20
	o := &Outline{log: log}
	var origin int64
	var busyUntil, cut float64
	var err error
	o.Summary, err = Walk(ctx, log, Options{}, func(step *Step) error {
		call := log.Call(step.Call)
		row := Row{Step: *step, Position: int(call.Request.Frame), WaitMs: shortestWaitMs, UsedBy: []int{}}
		row.AnswerPosition = int(log.Final(step.Call).Response.Frame)
		if step.Method != "resources/read" && step.Arguments != wire.EmptyObject {
			row.Preview = strings.Clone(wire.Clip(string(step.Arguments.Compact()), previewBytes))
		}
		row.Arguments, row.Result, row.Error, row.Questions = "", "", "", nil
		for i, use := range row.Uses {
			row.Uses[i].To, row.Uses[i].Value = strings.Clone(use.To), ""
			if source := &o.Rows[use.Step-1]; len(source.UsedBy) < mostUsers && !slices.Contains(source.UsedBy, step.Step) {
				source.UsedBy = append(source.UsedBy, step.Step)
			}
		}

		origin = cmp.Or(origin, call.StartMicros)
		start := busyUntil // without timestamps, one step follows another
		if log.Timed() {
			start = float64(call.StartMicros-origin) / 1000
		}
		if idle := start - busyUntil; idle > longestIdleMs {
			cut, row.Shortened = cut+idle-longestIdleMs, true
		}
		row.AtMs, busyUntil = start-cut, max(busyUntil, start+step.Duration().Seconds()*1000)
		if len(o.Rows) > 0 {
			previous := &o.Rows[len(o.Rows)-1]
			previous.WaitMs = min(max(row.AtMs-previous.AtMs, shortestWaitMs), longestWaitMs)
		}
		o.Rows = append(o.Rows, row)
		return nil
	})
	return o, err
}

// Load returns a row with its payloads. Steps count from 1.
func (o *Outline) Load(number int) (Row, error) {
	row := o.Rows[number-1]
	if err := fill(o.log, &row.Step); err != nil {
		return row, err
	}
	return row, readQuestions(o.log, &row.Step)
}

// Matches judges a step, and reads its payloads only if the filter searches text.
func (o *Outline) Matches(number int, terms filter.Filter) (bool, error) {
	if !terms.Uses("") {
		return terms.Match(&o.Rows[number-1].Step), nil
	}
	row, err := o.Load(number)
	return terms.Match(&row.Step), err
}

// DecisionOn returns the decision on the step that a call is part of, or "" if it is in none.
func (o *Outline) DecisionOn(id calls.ID) string {
	id = cmp.Or(o.log.Call(id).Parent, id)
	if at, found := slices.BinarySearchFunc(o.Rows, id, func(row Row, id calls.ID) int { return cmp.Compare(row.Call, id) }); found {
		return o.Rows[at].Decision
	}
	return ""
}
