package timeline

import (
	"context"
	"errors"
	"sync"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// Options say how to read a log.
type Options struct {
	// Policy, if set, decides in place of whatever was enforced, to show what it would have done.
	Policy *policy.Policy
	// WithoutLinks leaves every step's Uses empty, which spares a pass over the requests.
	WithoutLinks bool
}

// Walk hands each step in the indexed part of a log to visit, in order, and
// then returns their summary. It keeps no payload, so the steps can stream out.
func Walk(ctx context.Context, log *recording.Log, options Options, visit func(*Step) error) (Summary, error) {
	fold := newFold(log, options)
	if err := fold.Advance(ctx, visit); err != nil {
		return Summary{}, err
	}
	return fold.Summary(), nil
}

// Summarise indexes a log and returns its summary, reading each line once.
func Summarise(ctx context.Context, log *recording.Log, options Options) (Summary, error) {
	if log.MasksAsItReads() {
		// Walk reads the requests first, so a credential that one gives away is masked in the steps before it.
		if err := log.Index(ctx); err != nil {
			return Summary{}, err
		}
		return Walk(ctx, log, options, func(*Step) error { return nil })
	}
	options.WithoutLinks = true
	fold := NewFold(log, options)
	advance := func() error { return fold.Advance(ctx, func(*Step) error { return nil }) }
	if err := log.IndexInPieces(ctx, advance); err != nil {
		return Summary{}, err
	}
	if err := advance(); err != nil {
		return Summary{}, err
	}
	return fold.Summary(), nil
}

// A Fold reads a log as steps, and can go on from where it stopped when the log
// has grown. It is not safe for concurrent use.
type Fold struct {
	log    *recording.Log
	extent recording.Extent // how far it has read
	// resumable says that Advance may be called again.
	resumable bool

	judge     *policy.Judge // of the policy on trial, if there is one
	rulings   rulings
	exits     map[string]*exitNote // by connection
	catalog   catalog
	links     *linker      // nil without links
	past      *pastResults // nil without links, or if the fold will not be resumed
	repeats   repeats
	clock     clock
	questions map[calls.ID][]calls.ID // the server's requests, by the call of an open step
	open      openSteps
	summary   summariser
}

// NewFold returns a fold that has read nothing yet. It can be advanced many times if the log is live, or it finds no links.
func NewFold(log *recording.Log, options Options) *Fold {
	fold := newFold(log, options)
	if log.Live() && !options.WithoutLinks {
		fold.past = &pastResults{}
	}
	return fold
}

func newFold(log *recording.Log, options Options) *Fold {
	fold := &Fold{
		log:       log,
		resumable: true,
		rulings:   newRulings(),
		exits:     map[string]*exitNote{},
		catalog:   newCatalog(),
		open:      newOpenSteps(),
		repeats:   repeats{counts: map[repeatKey]int{}},
		questions: map[calls.ID][]calls.ID{},
		summary:   newSummariser(),
	}
	if !options.WithoutLinks {
		fold.links = newLinker()
	}
	if options.Policy != nil {
		fold.judge = options.Policy.NewJudge()
	}
	return fold
}

// Resumable reports whether Advance may be called: it has not been yet, or the fold
// is one that can go on and nothing has failed. Otherwise a new fold is needed.
func (f *Fold) Resumable() bool { return f.resumable }

// Advance reads what the log's index has gained. It hands visit each open step
// that has changed, and then each new step, in order.
//
// A step is visited for the last time when its Open is false. The exception is
// GapMs, which is as it was known at the step's first visit.
func (f *Fold) Advance(ctx context.Context, visit func(*Step) error) error {
	if !f.resumable {
		return errors.New("the timeline cannot go on from where it stopped")
	}
	f.resumable = false
	before := f.extent
	f.extent = f.log.Extent()

	// For a finished file this hashes all of it, so it runs beside the rest.
	integrity := sync.OnceValues(f.log.Integrity)
	go func() { _, _ = integrity() }()

	if err := f.readNotes(before); err != nil {
		return err
	}
	newSteps := f.sortCalls(before)
	if err := f.expectArguments(ctx, newSteps); err != nil {
		return err
	}
	if err := f.revisitOpenSteps(ctx, before, visit); err != nil {
		return err
	}
	if err := f.visitNewSteps(ctx, newSteps, visit); err != nil {
		return err
	}
	if err := f.readListsBefore(int32(f.extent.Frames) + 1); err != nil {
		return err
	}
	for _, id := range f.open.takeSettled() {
		delete(f.questions, id) // only now, as steps are read on other goroutines
	}

	var err error
	f.summary.Integrity, err = integrity()
	if err != nil {
		return err
	}
	if err := f.summary.describeSession(f.log); err != nil {
		return err
	}
	f.resumable = f.past != nil || f.links == nil
	return nil
}

// Summary sums up the steps so far.
func (f *Fold) Summary() Summary { return f.summary.whole(f.open.byCall) }

// Totals is Summary without Scope and Tools, which take longer the more there are.
func (f *Fold) Totals() Summary { return f.summary.totals(f.open.byCall) }

func (f *Fold) readNotes(before recording.Extent) error {
	for note, err := range f.log.NotesBetween(before, f.extent) {
		if err != nil {
			return err
		}
		if place, ok := f.rulings.add(note.Text); ok {
			f.open.touch(f.open.byPlace[place])
		}
		exit, conn, ok := recording.ParseExit(note.Text)
		if ok && f.exits[conn] == nil {
			f.exits[conn] = &exitNote{exit: exit, conn: conn, after: note.After}
			f.open.touchAll()
		}
	}
	return nil
}

// sortCalls files the new calls as questions and tool lists, and returns those that are steps.
func (f *Fold) sortCalls(before recording.Extent) (steps []calls.ID) {
	for id := before.Calls + 1; id <= f.extent.Calls; id++ {
		call := f.log.Call(id)
		if call.Parent != 0 {
			f.open.touch(stepOf(f.log.Call, id))
		}
		switch {
		case call.IsStep():
			steps = append(steps, id)
		case call.FromServer && call.Parent != 0 && call.Method != "ping":
			step := stepOf(f.log.Call, id)
			f.questions[step] = append(f.questions[step], id)
		case call.Method == "tools/list":
			f.catalog.unanswered = append(f.catalog.unanswered, id)
		}
	}
	f.collectLists()
	return steps
}

// expectArguments tells links which values the new steps were given, and looks
// for them in the results that were read before those values were known.
func (f *Fold) expectArguments(ctx context.Context, steps []calls.ID) error {
	if f.links == nil {
		return nil
	}
	argumentValues := func(id calls.ID) ([]argumentValue, error) {
		request, err := f.log.Message(f.log.Call(id).Request)
		return linkable(argumentsOf(request)), err
	}
	var sought []soughtValue
	for values, err := range readAhead(ctx, f.log, steps, argumentValues) {
		if err != nil {
			return err
		}
		for _, value := range values {
			id, isNew := f.links.expect(value.text)
			if isNew && !f.past.empty() {
				sought = append(sought, soughtValue{id, tokensOf(value.text)})
			}
		}
	}
	return f.searchPast(ctx, sought)
}

func (f *Fold) visitNewSteps(ctx context.Context, steps []calls.ID, visit func(*Step) error) error {
	for read, err := range readAhead(ctx, f.log, steps, f.read) {
		if err != nil {
			return err
		}
		known, err := f.historyOf(read)
		if err != nil {
			return err
		}
		if err := f.complete(read, known); err != nil {
			return err
		}
		if err := visit(read.step); err != nil {
			return err
		}
	}
	return nil
}
