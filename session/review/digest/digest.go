package digest

import (
	"cmp"
	"context"
	"slices"

	"mcpg/redact"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/search"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// digester reads a log into its facts, and the words to find it by. For a
// live log it goes on from where it stopped. It is not safe for concurrent use.
type digester struct {
	log   *recording.Log
	fold  *timeline.Fold
	words *search.Bag

	// settled has what the steps that can no longer change have added. The open ones are added to a copy.
	settled Facts
	open    map[int]stepFacts // by number
	// named holds what is in settled.Tools and settled.Resources, which can be long.
	named map[namedThing]bool
	// marks is of every step. The last facts share it, so it is copied before a mark in it is replaced.
	marks       []*Mark
	marksShared bool

	framesRead int
	masked     redact.Tally
	link       *linkReader
}

type namedThing struct {
	resource bool
	name     string
}

// stepFacts is what a step adds to its session's facts, and may add differently once it has settled.
type stepFacts struct {
	Tallies
	outcome, decision string
	reasons           []string
	durationMs        float64
	mark              *Mark
}

func newDigester(log *recording.Log) *digester {
	header := log.Header()
	d := &digester{
		log:     log,
		fold:    timeline.NewFold(timeline.Alone(log), timeline.Options{}),
		words:   search.NewBag(),
		settled: Facts{HeaderID: header.ID, HeaderRun: shortRun(header.Run), HeaderOwner: header.Owner},
		open:    map[int]stepFacts{},
		named:   map[namedThing]bool{},
		link:    newLinkReader(header.Target.Spec),
	}
	d.masked.Add(string(header.Target.Spec))
	return d
}

// advance reads what the log's index has gained, and returns the facts as they then stand.
func (d *digester) advance(ctx context.Context) (Facts, error) {
	if err := d.fold.Advance(ctx, d.addStep); err != nil {
		return Facts{}, err
	}
	for d.framesRead < d.log.Len() {
		frame, err := d.log.Frame(d.framesRead + 1)
		if err != nil {
			return Facts{}, err
		}
		d.addFrame(frame)
	}
	return d.facts(), nil
}

func (d *digester) addStep(step *timeline.Step) error {
	added := stepFacts{
		Tallies:    talliesOf(step),
		outcome:    step.Outcome,
		decision:   step.Decision,
		reasons:    step.Reasons,
		durationMs: step.Duration().Seconds() * 1000,
		mark:       markOf(step),
	}
	if step.Revised {
		d.replaceMark(step.Step, added.mark)
	} else {
		d.addNames(step)
		if added.mark != nil {
			d.marks = append(d.marks, added.mark)
		}
	}
	d.words.AddStep(step)
	if step.Open {
		d.open[step.Step] = added
		return nil
	}
	delete(d.open, step.Step)
	d.settled.addStep(added)
	return nil
}

func (d *digester) addNames(step *timeline.Step) {
	d.settled.Methods = withValue(d.settled.Methods, step.Method)
	thing := namedThing{resource: step.Method == readMethod, name: shortName(step.Tool)}
	if d.named[thing] {
		return
	}
	d.named[thing] = true
	if thing.resource {
		d.settled.Resources = append(d.settled.Resources, thing.name)
	} else {
		d.settled.Tools = append(d.settled.Tools, thing.name)
	}
}

// replaceMark gives an earlier step another mark, or none.
func (d *digester) replaceMark(step int, next *Mark) {
	at, found := slices.BinarySearchFunc(d.marks, step, func(m *Mark, step int) int { return m.Step - step })
	if d.marksShared && (found || next != nil) {
		d.marks = slices.Clone(d.marks)
		d.marksShared = false
	}
	switch {
	case found && next != nil:
		d.marks[at] = next
	case found:
		d.marks = slices.Delete(d.marks, at, at+1)
	case next != nil:
		d.marks = slices.Insert(d.marks, at, next)
	}
}

// addFrame gathers what steps do not show: how the server was reached, and all that was masked.
func (d *digester) addFrame(frame wire.Frame) {
	d.framesRead++
	d.settled.EndedMs = max(d.settled.EndedMs, frame.Time.UnixMilli())
	d.link.add(frame)
	d.masked.Add(frame.Body)
	if frame.HTTP == nil {
		return
	}
	d.masked.Add(frame.HTTP.URL)
	for _, value := range frame.HTTP.Headers {
		d.masked.Add(value)
	}
}

func (f *Facts) addStep(step stepFacts) {
	f.Add(step.Tallies)
	f.SlowestMs = max(f.SlowestMs, step.durationMs)
	f.Gravest = graver(f.Gravest, step.mark)
	f.Outcomes = withValue(f.Outcomes, step.outcome)
	f.Decisions = withValue(f.Decisions, step.decision)
	for _, reason := range step.reasons {
		f.Reasons = withValue(f.Reasons, reason)
	}
}

// withValue returns a short list with a value in it. It never writes to the list, which other facts may share.
func withValue(list []string, value string) []string {
	if slices.Contains(list, value) {
		return list
	}
	return append(slices.Clip(list), value)
}

func (d *digester) facts() Facts {
	f := d.settled
	for _, step := range d.open {
		f.addStep(step)
	}
	f.Marks = d.marks
	d.marksShared = true

	summary := d.fold.Totals()
	f.Agent = summary.Agent
	f.Server = summary.Server
	f.Integrity = summary.Integrity
	f.StartedMs = cmp.Or(d.log.Header().RecordedAtMs, summary.StartedMs)
	f.DurationMs = summary.DurationMs
	f.Steps = summary.Steps
	f.Flagged = summary.Flagged
	f.Blocked = summary.Blocked
	f.Errors = summary.Errors
	f.SuspectTools = len(summary.Findings)
	f.UnreadBatches = summary.UnreadBatches

	f.Live = d.log.Status().Growing
	f.EditedFiles = count(f.Integrity == recording.Edited)
	f.UnfinishedFiles = count(f.Integrity == recording.Incomplete && !f.Live)
	f.Unnamed = d.log.Handshake() == calls.Handshake{} && d.log.Header().Server == ""
	f.Masked = d.masked.Total() - d.masked.ByKind()[redact.KindSetting]
	f.Link = d.link.Link

	// While the file is live, its parties may yet be named.
	d.words.Add(f.Agent+" "+f.Server, f.Live)
	f.Words = d.words.Length()
	return f
}
