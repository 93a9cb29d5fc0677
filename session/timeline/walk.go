package timeline

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpg/session"
	"mcpg/session/policy"
	"mcpg/target/calls"
	"mcpg/target/recording"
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
		log: log, live: log.Live(), provenance: newProvenance(), questions: map[calls.ID][]calls.ID{},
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
	for i, id := range steps {
		step, err := w.step(i+1, id)
		if err = cmp.Or(err, ctx.Err()); err == nil {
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
			request, err := w.log.Message(call.Request)
			if err != nil {
				return nil, err
			}
			w.provenance.expect(argumentsOf(request))
			steps = append(steps, id)
		case call.FromServer && call.Parent != 0 && call.Method != "ping":
			asker := cmp.Or(w.log.Call(call.Parent).Parent, call.Parent)
			w.questions[asker] = append(w.questions[asker], id)
		case call.Method == "tools/list" && call.Outcome == calls.OK:
			w.catalog.waiting = append(w.catalog.waiting, call)
		}
	}
	slices.SortStableFunc(w.catalog.waiting, func(a, b calls.Call) int { return cmp.Compare(a.Response.Frame, b.Response.Frame) })
	return steps, ctx.Err()
}

// argumentsOf returns a step's arguments. A read has one: its URI.
func argumentsOf(request wire.Message) wire.JSON {
	if request.Method == "resources/read" {
		return wire.EmptyObject.With("uri", request.Params.Get("uri"))
	}
	if arguments := request.Params.Get("arguments"); arguments.Present() {
		return arguments
	}
	return wire.EmptyObject
}

func (w *walker) step(number int, id calls.ID) (*Step, error) {
	call, final := w.log.Call(id), w.log.Final(id)
	step := &Step{
		Step: number, Call: id, Method: call.Method, Tool: call.Subject, Outcome: final.Outcome.String(),
		Reasons: []string{}, Why: []string{}, Frames: []int64{w.log.Seq(int(call.Request.Frame))}, Effect: session.ReadOnly,
	}
	if final.Outcome.Interim() {
		step.Outcome = calls.Unanswered.String()
	}
	if final.Response.Frame != 0 {
		step.Frames = append(step.Frames, w.log.Seq(int(final.Response.Frame)))
	}
	if err := cmp.Or(w.advance(call.Request.Frame), fill(w.log, step), w.readQuestions(step)); err != nil {
		return nil, err
	}
	if step.Method == "tools/call" {
		step.Effect = session.Unstated
		if tool := w.catalog.tools[step.Tool]; tool != nil {
			step.Effect = tool.effect
		}
	}
	w.time(step, call, final)
	w.decide(step, call)
	step.Uses = w.provenance.uses(step.Arguments, call.Request.Frame)
	if final.Outcome != calls.Blocked {
		w.readResult(step, final.Response.Frame)
	}
	return step, w.examine(step, call)
}

// fill reads a step's payloads from the log.
func fill(log *recording.Log, step *Step) error {
	call, final := log.Call(step.Call), log.Final(step.Call)
	frame, err := log.Frame(int(call.Request.Frame))
	if err != nil {
		return err
	}
	step.Arguments, step.Client = argumentsOf(frame.Messages()[call.Request.Item]), strings.Clone(frame.Client)
	if final.Outcome.Interim() {
		step.Bytes = len(step.Arguments)
		return nil
	}
	ending, err := log.Ending(step.Call)
	step.Result, step.Error = ending.Result, ending.Error
	if step.Error == "" && ending.Failure != "" {
		step.Error = wire.EmptyObject.With("message", wire.Quote(ending.Failure))
	}
	step.Bytes = len(step.Arguments) + len(step.Result) + len(ending.Error)
	step.Whole = ending.Result != "" || ending.Error != "" || final.Outcome == calls.TransportError || final.Outcome == calls.Cancelled
	return err
}

func (w *walker) time(step *Step, call, final calls.Call) {
	between := func(from, to int64) *float64 { return new(float64(to-from) / 1000) }
	if !w.log.Timed() {
		if final.EndMicros > call.StartMicros {
			step.DurationMs = between(call.StartMicros, final.EndMicros)
		}
		return
	}
	step.TimeMs, step.GapMs = time.UnixMicro(call.StartMicros).UnixMilli(), between(cmp.Or(w.lastEnd, call.StartMicros), call.StartMicros)
	if w.lastEnd = call.StartMicros; step.Outcome != calls.Unanswered.String() {
		w.lastEnd = max(final.EndMicros, call.StartMicros)
		step.DurationMs = between(call.StartMicros, w.lastEnd)
	}
}

// readQuestions gathers what the server asked, by requests or by input_required rounds.
func (w *walker) readQuestions(step *Step) error {
	for _, id := range w.questions[step.Call] {
		request, err := w.log.Message(w.log.Call(id).Request)
		ending, endErr := w.log.Ending(id)
		if err := cmp.Or(err, endErr); err != nil {
			return err
		}
		step.Questions = append(step.Questions, Question{session.Question{Method: request.Method, Params: request.Params}, ending.Result})
	}
	for round := w.log.Call(step.Call); round.Outcome == calls.InputRequired; {
		asked, err := w.log.Message(round.Response)
		var retry wire.Message
		if round.Outcome = calls.Unanswered; err == nil && round.Next != 0 {
			round = w.log.Call(round.Next)
			retry, err = w.log.Message(round.Request)
		}
		if err != nil {
			return err
		}
		for key, request := range asked.Result.Get("inputRequests").Members() {
			question := session.Question{Method: request.Get("method").Str(), Params: request.Get("params")}
			step.Questions = append(step.Questions, Question{question, retry.Params.Get("inputResponses", key)})
		}
	}
	return nil
}
