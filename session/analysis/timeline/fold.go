package timeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// Options say how to read a run.
type Options struct {
	// Policy, if set, decides in place of whatever was enforced, to show what it would have done.
	Policy *policy.Policy
	// WithoutLinks leaves every step's Uses empty, which spares a pass over the requests.
	WithoutLinks bool
}

// Walk is WalkRun for one log.
func Walk(ctx context.Context, log *recording.Log, options Options, visit func(*Step) error) (Summary, error) {
	return WalkRun(ctx, Alone(log), options, visit)
}

// WalkRun hands each step in the indexed part of a run to visit, in order, and
// then returns their summary. It keeps no payload, so the steps can stream out.
func WalkRun(ctx context.Context, run Run, options Options, visit func(*Step) error) (Summary, error) {
	fold := newFold(run, options)
	if err := fold.Advance(ctx, visit); err != nil {
		return Summary{}, err
	}
	return fold.Summary(), nil
}

// Summarise indexes a run and returns its summary. Of a single session, it reads each line once.
func Summarise(ctx context.Context, run Run, options Options) (Summary, error) {
	ignore := func(*Step) error { return nil }
	// Flows need the links. And a walk reads the requests first, so a credential that one gives away is masked in the steps before it.
	if len(run) > 1 || run.masksAsItReads() {
		if err := run.Index(ctx); err != nil {
			return Summary{}, err
		}
		return WalkRun(ctx, run, options, ignore)
	}
	options.WithoutLinks = true
	fold := NewFold(run, options)
	advance := func() error { return fold.Advance(ctx, ignore) }
	if err := run[0].Log.IndexInPieces(ctx, advance); err != nil {
		return Summary{}, err
	}
	if err := advance(); err != nil {
		return Summary{}, err
	}
	return fold.Summary(), nil
}

// ErrStartAgain is returned by a fold that cannot go on: it was not made to, it has failed, or
// one session's new lines belong before steps of another that it has handed out. Read the run with a new one.
var ErrStartAgain = errors.New("the timeline cannot go on from where it stopped")

// A Fold reads a run as steps, merged by time, and can go on from where it stopped
// when the logs have grown. It is not safe for concurrent use.
type Fold struct {
	*shared
	run      Run
	sessions []*sessionFold
	// resumable says that Advance may be called again.
	resumable bool
	// last is the latest step that has been handed out.
	last stepRef
	// holdBack leaves the steps that are younger than this for a later advance, while the run is live.
	holdBack time.Duration
}

// shared is what the sessions of a run have in common.
type shared struct {
	links   *linker         // nil without links
	past    *pastResults    // nil without links, or if the fold will not be resumed
	earlier *policy.History // what the policy on trial knows of the run
	clock   clock
	summary summariser
}

// stepRef is a step before it is read.
type stepRef struct {
	session *sessionFold
	call    calls.ID
	// micros is its start, or that of the step before it in its session if the clock was set back.
	micros int64
}

func (s stepRef) compare(other stepRef) int {
	return cmp.Or(cmp.Compare(s.micros, other.micros), s.session.index-other.session.index, int(s.call-other.call))
}

// NewFold returns a fold that has read nothing yet. It can be advanced many times if the run is live, or it finds no links.
func NewFold(run Run, options Options) *Fold {
	fold := newFold(run, options)
	if run.Live() && !options.WithoutLinks {
		fold.past = &pastResults{}
	}
	return fold
}

func newFold(run Run, options Options) *Fold {
	fold := &Fold{shared: &shared{summary: newSummariser(len(run) > 1)}, run: run, resumable: true}
	if !options.WithoutLinks {
		fold.links = newLinker()
	}
	if options.Policy != nil {
		fold.earlier = options.Policy.NewHistory()
	}
	for index, session := range run {
		fold.sessions = append(fold.sessions, newSessionFold(fold.shared, index, session, options))
	}
	return fold
}

// Resumable reports whether the fold is one that can go on, and nothing has failed.
func (f *Fold) Resumable() bool { return f.resumable }

// Advance reads what the logs' indexes have gained. It hands visit each open step
// that has changed, and then each new step, in order.
//
// A step is visited for the last time when its Open is false. The exception is
// GapMs, which is as it was known at the step's first visit.
func (f *Fold) Advance(ctx context.Context, visit func(*Step) error) error {
	if !f.resumable {
		return ErrStartAgain
	}
	f.resumable = false
	var changed []stepRef
	for _, session := range f.sessions {
		touched, err := session.takeInNewLines()
		if err != nil {
			return err
		}
		changed = append(changed, touched...)
	}
	// For a finished file this hashes all of it, so it runs beside the rest.
	checkIntegrity := sync.OnceValue(f.checkIntegrity)
	go func() { _ = checkIntegrity() }()

	newSteps := f.takeNewSteps()
	if len(newSteps) > 0 && f.last.session != nil && newSteps[0].compare(f.last) < 0 {
		return ErrStartAgain
	}
	if err := f.expectArguments(ctx, newSteps); err != nil {
		return err
	}
	if err := f.revisitOpenSteps(ctx, changed, visit); err != nil {
		return err
	}
	if err := f.visitNewSteps(ctx, newSteps, visit); err != nil {
		return err
	}
	for _, session := range f.sessions {
		if err := session.finishAdvance(); err != nil {
			return err
		}
	}
	if err := checkIntegrity(); err != nil {
		return err
	}
	f.summary.describeSessions(f.sessions)
	f.resumable = f.past != nil || f.links == nil
	return nil
}

// Summary sums up the steps so far.
func (f *Fold) Summary() Summary { return f.summary.whole(f.openFigures()) }

// Totals is Summary without Scope and Tools, which take longer the more there are.
func (f *Fold) Totals() Summary { return f.summary.totals(f.openFigures()) }

func (f *Fold) openFigures() (open []figures) {
	for _, session := range f.sessions {
		for _, step := range session.open.byCall {
			open = append(open, step.figures)
		}
	}
	return open
}

func (f *Fold) checkIntegrity() (err error) {
	for _, session := range f.sessions {
		if session.grew {
			session.integrity, err = session.log.Integrity()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeNewSteps merges the sessions' waiting steps by time.
func (f *Fold) takeNewSteps() (steps []stepRef) {
	now := time.Now().UnixMicro()
	holds := f.holdBack > 0 && f.run.Live()
	tooYoung := func(step stepRef) bool {
		return holds && step.micros <= now && now-step.micros < f.holdBack.Microseconds()
	}
	for _, session := range f.sessions {
		ready := slices.IndexFunc(session.waiting, tooYoung)
		if ready < 0 {
			ready = len(session.waiting)
		}
		steps = append(steps, session.waiting[:ready]...)
		session.waiting = slices.Clone(session.waiting[ready:])
	}
	if len(f.sessions) > 1 {
		slices.SortFunc(steps, stepRef.compare)
	}
	return steps
}

// expectArguments tells links which values the new steps were given, and looks
// for them in the results that were read before those values were known.
func (f *Fold) expectArguments(ctx context.Context, steps []stepRef) error {
	if f.links == nil {
		return nil
	}
	argumentValues := func(step stepRef) ([]argumentValue, error) {
		log := step.session.log
		request, err := log.Message(log.Call(step.call).Request)
		return f.links.valuesIn(argumentsOf(request), step.session.index), err
	}
	var sought []soughtValue
	for values, err := range readAhead(ctx, f.run, steps, argumentValues) {
		if err != nil {
			return err
		}
		for _, value := range values {
			id, isNew := f.links.expect(value)
			if isNew && !f.past.empty() {
				sought = append(sought, soughtValue{id, tokensOf(value.text)})
			}
		}
	}
	return f.searchPast(ctx, sought)
}

func (f *Fold) revisitOpenSteps(ctx context.Context, steps []stepRef, visit func(*Step) error) error {
	slices.SortFunc(steps, stepRef.compare)
	for read, err := range readAhead(ctx, f.run, steps, stepRef.read) {
		if err != nil {
			return err
		}
		session := read.ref.session
		// A step of another session may have used this answer before it was in the file.
		if len(f.sessions) > 1 && len(read.sightings) > 0 && read.final.EndMicros < f.last.micros {
			return ErrStartAgain
		}
		read.step.Revised = true
		if err := session.complete(read, session.open.take(read.step.Call).history); err != nil {
			return err
		}
		if err := visit(read.step); err != nil {
			return err
		}
	}
	return nil
}

func (f *Fold) visitNewSteps(ctx context.Context, steps []stepRef, visit func(*Step) error) error {
	for read, err := range readAhead(ctx, f.run, steps, stepRef.read) {
		if err != nil {
			return err
		}
		f.last = read.ref
		session := read.ref.session
		known, err := session.historyOf(read)
		if err != nil {
			return err
		}
		if err := session.complete(read, known); err != nil {
			return err
		}
		if err := visit(read.step); err != nil {
			return err
		}
	}
	return nil
}
