package timeline

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"sync"

	"mcpg/session/analysis/filter"
	"mcpg/target/log/calls"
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
	// Position and AnswerPosition are where Frames stand in the log of its session.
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

	chart chart // as it stands after this row
}

// chart places rows, which it is given in order, on the axis of AtMs.
type chart struct {
	clock
	originMicros int64
	busyUntilMs  float64
	cutMs        float64 // the idle time left out so far
}

func (c *chart) place(row *Row, logIsTimed bool) {
	row.GapMs = c.gapBefore(&row.Step)
	c.originMicros = cmp.Or(c.originMicros, row.startMicros)
	startMs := c.busyUntilMs // without timestamps, one step follows another
	if logIsTimed {
		startMs = float64(row.startMicros-c.originMicros) / 1000
	}
	idleMs := startMs - c.busyUntilMs
	row.Shortened = idleMs > longestIdleMs
	if row.Shortened {
		c.cutMs = c.cutMs + idleMs - longestIdleMs
	}
	row.AtMs = startMs - c.cutMs
	c.busyUntilMs = max(c.busyUntilMs, startMs+row.Duration().Seconds()*1000)
}

// Outline is a whole timeline, small enough to keep: payloads stay in the log.
// It can be read while one goroutine advances it. Steps count from 1.
type Outline struct {
	run  Run
	fold *Fold

	mu      sync.RWMutex
	rows    []Row
	summary Summary
	calls   calls.ID // how many of the first log's had been made at the last advance
}

// NewOutline returns an outline that has read nothing yet.
func NewOutline(run Run) *Outline {
	return &Outline{run: run, fold: NewFold(run, Options{})}
}

// Advance reads what the logs' indexes have gained. After ErrStartAgain, a new outline is needed.
func (o *Outline) Advance(ctx context.Context) error {
	firstRevised := 0
	err := o.fold.Advance(ctx, func(step *Step) error {
		row := o.rowOf(step)
		o.mu.Lock()
		defer o.mu.Unlock()
		if step.Revised {
			firstRevised = cmp.Or(firstRevised, step.Step)
			o.replace(row)
		} else {
			o.add(row)
		}
		return nil
	})
	if err != nil {
		return err
	}
	summary := o.fold.Summary()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.summary = summary
	o.calls = o.fold.sessions[0].extent.Calls
	if firstRevised != 0 {
		o.placeFrom(firstRevised) // a step's end moves the steps after it
	}
	return nil
}

func (o *Outline) rowOf(step *Step) Row {
	const previewBytes = 120
	log := o.run[step.Session].Log
	row := Row{
		Step:           *step,
		Position:       int(log.Call(step.Call).Request.Frame),
		AnswerPosition: int(log.Final(step.Call).Response.Frame),
		WaitMs:         shortestWaitMs,
		UsedBy:         []int{},
	}
	if step.Method != "resources/read" && step.Arguments != wire.EmptyObject {
		row.Preview = strings.Clone(wire.Clip(string(step.Arguments.Compact()), previewBytes))
	}
	row.Arguments, row.Result, row.Error = "", "", ""
	row.Questions = nil
	row.Uses = slices.Clone(row.Uses)
	for i := range row.Uses {
		row.Uses[i].Value = ""
	}
	return row
}

func (o *Outline) add(row Row) {
	const mostUsers = 20
	number := row.Step.Step
	for _, use := range row.Uses {
		source := &o.rows[use.Step-1]
		if len(source.UsedBy) < mostUsers && !slices.Contains(source.UsedBy, number) {
			source.UsedBy = append(source.UsedBy, number)
		}
	}
	o.rows = append(o.rows, row)
	o.placeFrom(number)
}

func (o *Outline) replace(row Row) {
	old := &o.rows[row.Step.Step-1]
	old.Step = row.Step
	old.AnswerPosition = row.AnswerPosition
}

// placeFrom places a row on the chart, and all the rows after it.
func (o *Outline) placeFrom(number int) {
	timed := o.run[0].Log.Timed() // one without times is always alone
	for i := number - 1; i < len(o.rows); i++ {
		row := &o.rows[i]
		if i == 0 {
			row.chart = chart{}
			row.chart.place(row, timed)
			continue
		}
		previous := &o.rows[i-1]
		row.chart = previous.chart
		row.chart.place(row, timed)
		previous.WaitMs = min(max(row.AtMs-previous.AtMs, shortestWaitMs), longestWaitMs)
	}
}

// Len is the number of steps so far.
func (o *Outline) Len() int {
	o.mu.RLock()
	defer o.mu.RUnlock()
	return len(o.rows)
}

// Summary sums up the steps as of the last advance that finished.
func (o *Outline) Summary() Summary {
	o.mu.RLock()
	defer o.mu.RUnlock()
	return o.summary
}

// Row returns a step without its payloads.
func (o *Outline) Row(number int) Row {
	o.mu.RLock()
	defer o.mu.RUnlock()
	return o.rows[number-1]
}

// Decision returns the decision on a step.
func (o *Outline) Decision(number int) string {
	o.mu.RLock()
	defer o.mu.RUnlock()
	return o.rows[number-1].Decision
}

// Load returns a step with its payloads.
func (o *Outline) Load(number int) (Row, error) {
	row := o.Row(number)
	log := o.run[row.Session].Log
	_, err := readPayloads(log, &row.Step, log.Final(row.Call))
	return row, err
}

// Matches judges a step, and says whether that may change. It reads the payloads only if the filter searches text.
func (o *Outline) Matches(number int, terms filter.Filter) (matches, open bool, err error) {
	row := o.Row(number)
	if terms.Uses("") {
		row, err = o.Load(number)
	}
	return terms.Match(&row.Step), row.Open, err
}

// DecisionOn returns the decision on the step that a call is part of, or "" if it is in none, and whether that may change.
// It is for the outline of a single session.
func (o *Outline) DecisionOn(id calls.ID) (decision string, open bool) {
	id = stepOf(o.run[0].Log.Call, id)
	o.mu.RLock()
	defer o.mu.RUnlock()
	at := sort.Search(len(o.rows), func(i int) bool { return o.rows[i].Call >= id })
	if at == len(o.rows) || o.rows[at].Call != id {
		return "", id > o.calls
	}
	return o.rows[at].Decision, o.rows[at].Open
}
