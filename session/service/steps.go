package service

import (
	"fmt"
	"io"

	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/policy"
)

// Timeline is the steps of a target, or of the sessions of a run. It reads
// as much of their logs as has been indexed. It is safe for concurrent use.
type Timeline struct {
	sessions    []timeline.Session
	outliner    outliner
	stepMatches matchCaches
}

// NewTimeline returns the timeline of some sessions, whose logs must stay open while it is used.
func NewTimeline(sessions []timeline.Session) *Timeline { return &Timeline{sessions: sessions} }

// Steps returns a page of the timeline, without payloads. Around takes a step's number.
func (t *Timeline) Steps(query Query) (Page[timeline.Row], error) {
	terms, err := filter.Parse(query.Filter, filter.SessionFields)
	if err != nil {
		return Page[timeline.Row]{}, err
	}
	read, stale := t.outline(scanBudget)
	if read.err != nil {
		return Page[timeline.Row]{}, read.err
	}
	var cache *matchCache
	if !terms.Empty() {
		cache = t.stepMatches.get(fmt.Sprint(read.generation, " ", query.Filter))
	}
	matches := func(number int) (bool, bool, error) { return read.Matches(number, terms) }
	row := func(number int) (timeline.Row, error) { return read.Row(number), nil }
	page, err := window(cache, read.Len(), matches, query, row)
	page.Scanning = page.Scanning || stale
	return page, err
}

// Step returns a step with its arguments, result and questions.
func (t *Timeline) Step(number int) (timeline.Row, error) {
	read, stale := t.outline(scanBudget)
	if stale && number > read.Len() {
		read, _ = t.outline(forever)
	}
	if read.err != nil {
		return timeline.Row{}, read.err
	}
	if number < 1 || number > read.Len() {
		return timeline.Row{}, NotFound("there is no step %d", number)
	}
	return read.Load(number)
}

// WriteSteps writes as JSON the whole steps that match and are numbered above after. A limit of 0 is none.
func (t *Timeline) WriteSteps(out io.Writer, terms filter.Filter, after, limit int) error {
	read, _ := t.outline(forever)
	if read.err != nil {
		return read.err
	}
	list := export.OpenList(out, "", "steps", "\n")
	count := read.Len()
	written := 0
	for number := after + 1; number <= count && (limit == 0 || written < limit); number++ {
		matches, _, err := read.Matches(number, terms)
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
func (t *Timeline) Overview() (Overview, error) {
	const mostMarks = 300
	read, stale := t.outline(scanBudget)
	overview := Overview{Summary: read.Summary(), Marks: []Mark{}, Scanning: stale}
	count := read.Len()
	width := count/mostMarks + 1
	for number := 1; number <= count; number++ {
		mark := Mark{number, read.Decision(number)}
		last := len(overview.Marks) - 1
		switch {
		case mark.Decision == policy.Allowed:
		case last < 0 || overview.Marks[last].Step/width != number/width:
			overview.Marks = append(overview.Marks, mark)
		case mark.Decision == policy.Blocked:
			overview.Marks[last] = mark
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
func (t *Timeline) NextMarked(seek Seek) (Mark, error) {
	terms, err := filter.Parse(seek.Filter, filter.SessionFields)
	if err != nil {
		return Mark{}, err
	}
	read, _ := t.outline(scanBudget)
	if read.err != nil {
		return Mark{}, read.err
	}
	count := read.Len()
	stride := 1
	if seek.Backward {
		stride = count - 1 // which, going round, is one back
		seek.From = max(seek.From, 1)
	}
	index := min(max(seek.From, 0), count) - 1
	for range count {
		index = (index + stride) % count
		mark := Mark{index + 1, read.Decision(index + 1)}
		if mark.Decision == policy.Allowed {
			continue
		}
		matches, _, err := read.Matches(mark.Step, terms)
		if matches || err != nil {
			return mark, err
		}
	}
	return Mark{}, nil
}

// frameSubjects returns the maker of subjects for a filter on frames, and what
// tells its cache of matches from one over an older timeline. Decisions come from the timeline.
func (t *Target) frameSubjects(terms filter.Filter) (_ func(position int) *filter.FrameSubject, version string) {
	var read outlineState
	if terms.Uses(filter.Decision) {
		read, _ = t.outline(forever)
	}
	var origin filter.Origin
	var originErr error
	if terms.Uses(filter.Server) || terms.Uses(filter.Run) || terms.Uses(filter.Owner) {
		origin, originErr = t.sessions[0].Origin()
	}
	return func(position int) *filter.FrameSubject {
		subject := filter.NewFrameSubject(t.log, origin, position)
		subject.Err = originErr
		id := t.log.CallAt(position)
		if id != 0 && read.Outline != nil {
			subject.Decision, subject.DecisionOpen = read.DecisionOn(id)
		}
		return subject
	}, fmt.Sprint(read.generation, origin.Server)
}
