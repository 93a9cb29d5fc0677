package service

import (
	"context"
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/policy"
)

// outliner keeps a target's timeline, and reads it again when it is asked for after the log has grown.
type outliner struct {
	mu      sync.Mutex
	latest  reading
	working chan struct{} // closed when the reading in hand is done
}

type reading struct {
	*timeline.Outline
	of  logState
	err error
}

// logState tells whether a log has changed.
type logState struct {
	bytes            int64
	indexed, growing bool
}

func (s logState) key() string { return fmt.Sprint(s.bytes, s.indexed, s.growing) }

// forever is the patience of a caller that cannot do with a stale timeline.
const forever = time.Duration(math.MaxInt64)

// outline returns the timeline of the log as it is now, or after patience the
// last one that was read, which at first is empty.
func (t *Target) outline(patience time.Duration) (_ reading, stale bool) {
	o, timeout := &t.outliner, time.After(patience)
	status := t.log.Status()
	now := logState{status.Bytes, status.Indexed, status.Growing}
	for {
		o.mu.Lock()
		latest := o.latest
		if latest.Outline != nil && (latest.of == now || latest.of.bytes > now.bytes) {
			o.mu.Unlock()
			return latest, !latest.of.indexed
		}
		if o.working == nil {
			o.working = make(chan struct{})
			go t.readOutline(now)
		}
		working := o.working
		o.mu.Unlock()
		select {
		case <-working:
		case <-timeout:
			if latest.Outline == nil {
				latest.Outline = &timeline.Outline{}
			}
			return latest, true
		}
	}
}

func (t *Target) readOutline(of logState) {
	// Closing the target closes its log, which ends the reading with an error.
	outline, err := timeline.NewOutline(context.Background(), t.log)
	o := &t.outliner
	o.mu.Lock()
	defer o.mu.Unlock()
	o.latest = reading{outline, of, err}
	close(o.working)
	o.working = nil
}

// Steps returns a page of the timeline, without payloads. Around takes a step's number.
func (t *Target) Steps(query Query) (Page[timeline.Row], error) {
	terms, err := filter.Parse(query.Filter, filter.SessionFields)
	if err != nil {
		return Page[timeline.Row]{}, err
	}
	read, stale := t.outline(scanBudget)
	if read.err != nil {
		return Page[timeline.Row]{}, read.err
	}
	var through *lens
	if !terms.Empty() {
		through = t.lenses.get("steps " + read.of.key() + " " + query.Filter)
	}
	page, err := window(through, len(read.Rows), func(number int) (bool, bool, error) {
		matches, err := read.Matches(number, terms)
		return matches, false, err
	}, query, func(number int) (timeline.Row, error) { return read.Rows[number-1], nil })
	page.Scanning = page.Scanning || stale
	return page, err
}

// Step returns a step with its arguments, result and questions.
func (t *Target) Step(number int) (timeline.Row, error) {
	read, stale := t.outline(scanBudget)
	if stale && number > len(read.Rows) {
		read, _ = t.outline(forever)
	}
	if read.err != nil {
		return timeline.Row{}, read.err
	}
	if number < 1 || number > len(read.Rows) {
		return timeline.Row{}, NotFound("there is no step %d", number)
	}
	return read.Load(number)
}

// WriteSteps writes as JSON the whole steps that match and are numbered above after. A limit of 0 is none.
func (t *Target) WriteSteps(out io.Writer, terms filter.Filter, after, limit int) error {
	read, _ := t.outline(forever)
	if read.err != nil {
		return read.err
	}
	list := export.OpenList(out, "", "steps", "\n")
	for number, written := after+1, 0; number <= len(read.Rows) && (limit == 0 || written < limit); number++ {
		matches, err := read.Matches(number, terms)
		if err != nil {
			return err
		}
		if !matches {
			continue
		}
		row, err := read.Load(number)
		if err == nil {
			err = list.Add(row.JSON())
		}
		if err != nil {
			return err
		}
		written++
	}
	return list.Close("")
}

// Overview is the timeline as a whole.
type Overview struct {
	Summary timeline.Summary `json:"summary"`
	// Marks are the flagged and blocked steps, thinned to what a scrubber can show.
	Marks []Mark `json:"marks"`
	// Scanning says that part of the log has not been looked at yet; ask again.
	Scanning bool `json:"scanning"`
}

// Mark is a step that was flagged or blocked.
type Mark struct {
	Step     int    `json:"step"`
	Decision string `json:"decision"`
}

// Overview returns the timeline's summary.
func (t *Target) Overview() (Overview, error) {
	const mostMarks = 300
	read, stale := t.outline(scanBudget)
	overview := Overview{Summary: read.Summary, Marks: []Mark{}, Scanning: stale}
	width := len(read.Rows)/mostMarks + 1
	for i := range read.Rows {
		row, last := &read.Rows[i], len(overview.Marks)-1
		switch {
		case row.Decision == policy.Allowed:
		case last < 0 || overview.Marks[last].Step/width != row.Step.Step/width:
			overview.Marks = append(overview.Marks, Mark{row.Step.Step, row.Decision})
		case row.Decision == policy.Blocked:
			overview.Marks[last] = Mark{row.Step.Step, row.Decision}
		}
	}
	return overview, read.err
}

// Seek says which way to look for a step, and what kind.
type Seek struct {
	Filter   string `json:"filter"`
	From     int    `json:"from"` // a step's number, or 0 for before the first
	Backward bool   `json:"backward"`
}

// NextMarked returns the nearest flagged or blocked step that matches, going
// round at the end. Its number is 0 if there is none.
func (t *Target) NextMarked(seek Seek) (Mark, error) {
	terms, err := filter.Parse(seek.Filter, filter.SessionFields)
	if err != nil {
		return Mark{}, err
	}
	read, _ := t.outline(scanBudget)
	count, direction := len(read.Rows), 1
	if seek.Backward {
		direction, seek.From = count-1, max(seek.From, 1)
	}
	for tried, index := 0, min(seek.From, count)-1; tried < count && read.err == nil; tried++ {
		index = (index + direction) % count
		if decision := read.Rows[index].Decision; decision != policy.Allowed {
			if matches, err := read.Matches(index+1, terms); matches || err != nil {
				return Mark{index + 1, decision}, err
			}
		}
	}
	return Mark{}, read.err
}

// frameSubjects returns the maker of subjects for a filter on frames, and what
// tells its lens from one over an older timeline. Decisions come from the timeline.
func (t *Target) frameSubjects(terms filter.Filter) (_ func(position int) *filter.FrameSubject, version string) {
	var read reading
	if terms.Uses(filter.Decision) {
		read, _ = t.outline(forever)
	}
	return func(position int) *filter.FrameSubject {
		subject := filter.NewFrameSubject(t.log, position)
		if id := t.log.CallAt(position); id != 0 && read.Outline != nil {
			subject.Decision = read.DecisionOn(id)
		}
		return subject
	}, read.of.key()
}
