package timeline

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Options say how to read a log.
type Options struct {
	// Policy, if set, decides in place of whatever was enforced, to show what it would have done.
	Policy *policy.Policy
}

type walker struct {
	log        *recording.Log
	live       bool
	judge      *policy.Judge
	rulings    rulings
	provenance *provenance
	catalog    catalog
	repeats    repeats
	questions  map[calls.ID][]calls.ID // the server's requests, by the step's call
	summary    summariser
	lastEnd    int64 // of the previous step, in microseconds
}

// Walk hands each step in the indexed part of a log to visit, in order, and
// then returns their summary. It keeps no step, so the steps can stream out.
func Walk(ctx context.Context, log *recording.Log, options Options, visit func(*Step) error) (Summary, error) {
	w := &walker{
		log: log, live: log.Live() || !log.Status().Indexed, provenance: newProvenance(), questions: map[calls.ID][]calls.ID{},
		catalog: catalog{tools: map[string]*definition{}, listed: map[string]bool{}},
		repeats: repeats{counts: map[repeatKey]int{}}, summary: newSummariser(),
	}
	if options.Policy != nil {
		w.judge = options.Policy.NewJudge()
	}
	integrity := sync.OnceValues(log.Integrity)
	go func() { _, _ = integrity() }() // it reads the whole file, so it starts now; its answer is taken last

	steps, err := w.survey(ctx)
	if err != nil {
		return Summary{}, err
	}
	for step, err := range readAhead(log, steps, w.read) {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = w.interpret(step)
		}
		if err == nil {
			w.summary.add(step)
			err = visit(step)
		}
		if err != nil {
			return Summary{}, err
		}
	}
	if err := w.advance(math.MaxInt32); err != nil {
		return Summary{}, err
	}
	summary, err := w.summary.finish(log)
	if err == nil {
		summary.Integrity, err = integrity()
	}
	return summary, err
}

// survey finds the steps, and learns what must be known before the first is read.
func (w *walker) survey(ctx context.Context) (steps []calls.ID, err error) {
	count := w.log.CallCount()
	if w.rulings, err = readRulings(w.log); err != nil {
		return nil, err
	}
	for id := calls.ID(1); id <= count && ctx.Err() == nil; id++ {
		switch call := w.log.Call(id); {
		case call.IsStep():
			steps = append(steps, id)
		case call.FromServer && call.Parent != 0 && call.Method != "ping":
			asker := cmp.Or(w.log.Call(call.Parent).Parent, call.Parent)
			w.questions[asker] = append(w.questions[asker], id)
		case call.Method == "tools/list" && call.Outcome == calls.OK:
			w.catalog.waiting = append(w.catalog.waiting, call)
		}
	}
	slices.SortStableFunc(w.catalog.waiting, func(a, b calls.Call) int { return cmp.Compare(a.Response.Frame, b.Response.Frame) })
	linksOf := func(id calls.ID) ([]link, error) {
		request, err := w.log.Message(w.log.Call(id).Request)
		return linkable(argumentsOf(request)), err
	}
	for links, err := range readAhead(w.log, steps, linksOf) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		w.provenance.expect(links)
	}
	return steps, ctx.Err()
}

// read returns what a step's own frames say. It changes nothing, so many can be read at once.
func (w *walker) read(id calls.ID) (*Step, error) {
	call, final := w.log.Call(id), w.log.Final(id)
	step := &Step{
		Call: id, asked: w.questions[id], Method: call.Method, Tool: call.Subject, Outcome: final.Outcome.String(),
		Reasons: []string{}, Why: []string{}, Frames: []int64{w.log.Seq(int(call.Request.Frame))}, Effect: wire.ReadOnly,
	}
	if final.Outcome.Interim() {
		step.Outcome = calls.Unanswered.String()
	}
	if final.Response.Frame != 0 {
		step.Frames = append(step.Frames, w.log.Seq(int(final.Response.Frame)))
	}
	err := cmp.Or(fill(w.log, step), readQuestions(w.log, step))
	step.links = linkable(step.Arguments)
	return step, err
}

// interpret adds what follows from the steps before.
func (w *walker) interpret(step *Step) error {
	call, final := w.log.Call(step.Call), w.log.Final(step.Call)
	if err := w.advance(call.Request.Frame); err != nil {
		return err
	}
	step.Step = w.summary.Steps + 1
	if step.Method == "tools/call" {
		step.Effect = wire.Unstated
		if tool := w.catalog.tools[step.Tool]; tool != nil {
			step.Effect = tool.effect
		}
	}
	w.time(step, call, final)
	w.decide(step, call)
	step.Uses, step.links = w.provenance.uses(step.links, call.Request.Frame), nil
	if final.Outcome != calls.Blocked {
		w.readResult(step, final.Response.Frame)
	}
	return w.examine(step, call)
}

func (w *walker) time(step *Step, call, final calls.Call) {
	between := func(from, to int64) *float64 { return new(float64(to-from) / 1000) }
	// Other tools' captures have the epoch in place of a time that they lack.
	if !w.log.Timed() || call.StartMicros == 0 {
		if final.EndMicros > call.StartMicros {
			step.DurationMs = between(call.StartMicros, final.EndMicros)
		}
		return
	}
	step.TimeMs, step.GapMs = time.UnixMicro(call.StartMicros).UnixMilli(), between(cmp.Or(w.lastEnd, call.StartMicros), call.StartMicros)
	if w.lastEnd = call.StartMicros; step.Outcome != calls.Unanswered.String() && final.EndMicros != 0 {
		w.lastEnd = max(final.EndMicros, call.StartMicros)
		step.DurationMs = between(call.StartMicros, w.lastEnd)
	}
}
