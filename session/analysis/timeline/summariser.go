package timeline

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// figures is what one step adds to a summary.
type figures struct {
	step  int
	reach reachKey
	// targets is left empty where the summary could not use any more.
	targets []string

	flagged, blocked, failed, stopped bool

	timeMs, durationMicros int64
	latencyMs              *float64 // nil if it is unknown, or the server did not get to answer
	bytes                  int
}

func figuresOf(step *Step, withTargets bool) figures {
	f := figures{
		step:           step.Step,
		reach:          reachKeyOf(step),
		flagged:        step.Decision == policy.Flagged,
		blocked:        step.Decision == policy.Blocked,
		failed:         step.Failed(),
		stopped:        step.Stopped(),
		timeMs:         step.TimeMs,
		durationMicros: step.Duration().Microseconds(),
		bytes:          step.Bytes,
	}
	if !f.stopped && step.Outcome != calls.Cancelled.String() {
		f.latencyMs = step.DurationMs
	}
	if withTargets && step.Method == "tools/call" {
		f.targets = targetsOf(step.Arguments)
	}
	return f
}

// summariser counts each step once, when it has settled. Steps settle in any
// order, and those that are open are added to a copy when a summary is asked for.
type summariser struct {
	Summary // without Scope and Tools
	tools   map[string]*toolTally
	scope   scopeTally
}

func newSummariser() summariser {
	return summariser{Summary: Summary{Findings: []Finding{}}, tools: map[string]*toolTally{}, scope: scopeTally{}}
}

// begin takes in a new step, and returns its number.
func (s *summariser) begin(step *Step) int {
	s.Steps++
	s.StartedMs = cmp.Or(s.StartedMs, step.TimeMs)
	if step.Method == "tools/call" && s.tools[step.Tool] == nil {
		s.tools[step.Tool] = &toolTally{firstStep: s.Steps, stats: ToolStats{Tool: step.Tool}}
	}
	return s.Steps
}

func (s *summariser) addSettled(step *Step) {
	added := figuresOf(step, s.scope.wantsTargets(step))
	s.count(added)
	s.scope.add(added)
	if step.Method == "tools/call" {
		s.tools[step.Tool].add(added)
	}
}

func (s *Summary) count(step figures) {
	if step.flagged {
		s.Flagged++
	}
	if step.blocked {
		s.Blocked++
	}
	if step.failed {
		s.Errors++
	}
	if step.timeMs != 0 {
		endMicros := (step.timeMs-s.StartedMs)*1000 + step.durationMicros
		s.DurationMs = max(s.DurationMs, float64(endMicros)/1000)
	}
}

// describeSession fills in what does not come from the steps.
func (s *summariser) describeSession(log *recording.Log) (err error) {
	s.ProtocolVersion = log.Handshake().Version
	s.UnreadBatches = log.Status().UnreadBatches
	s.Agent, s.Server, err = Parties(log)
	return err
}

func (s *summariser) totals(open map[calls.ID]*openStep) Summary {
	summary := s.Summary
	summary.Findings = slices.Clip(summary.Findings)
	for _, step := range open {
		summary.count(step.figures)
	}
	return summary
}

func (s *summariser) whole(open map[calls.ID]*openStep) Summary {
	scope := s.scope.clone()
	tools := make(map[string]*toolTally, len(s.tools))
	for name, tally := range s.tools {
		tools[name] = tally.clone()
	}
	for _, step := range open {
		scope.add(step.figures)
		if step.figures.reach.method == "tools/call" {
			tools[step.figures.reach.name].add(step.figures)
		}
	}
	summary := s.totals(open)
	summary.Scope = scope.result()
	summary.Tools = make([]ToolStats, 0, len(tools))
	byFirstStep := func(a, b *toolTally) int { return a.firstStep - b.firstStep }
	for _, tally := range slices.SortedFunc(maps.Values(tools), byFirstStep) {
		summary.Tools = append(summary.Tools, tally.result())
	}
	return summary
}

type toolTally struct {
	firstStep int
	stats     ToolStats
	// The latencies are in two parts, so that a few new ones do not have all the rest sorted again.
	sorted, unsorted []float64
}

func (t *toolTally) add(step figures) {
	t.stats.Calls++
	t.stats.Bytes += step.bytes
	if step.failed {
		t.stats.Errors++
	}
	if step.latencyMs != nil {
		t.unsorted = append(t.unsorted, *step.latencyMs)
	}
}

// sort merges the unsorted latencies into the sorted, from the largest down.
func (t *toolTally) sort() {
	slices.Sort(t.unsorted)
	old := len(t.sorted)
	t.sorted = append(t.sorted, t.unsorted...)
	for i, latency := range slices.Backward(t.unsorted) {
		at, _ := slices.BinarySearch(t.sorted[:old], latency)
		copy(t.sorted[at+i+1:], t.sorted[at:old])
		t.sorted[at+i] = latency
		old = at
	}
	t.unsorted = nil
}

// clone returns a tally that can be added to without changing this one.
func (t *toolTally) clone() *toolTally {
	t.sort()
	return &toolTally{firstStep: t.firstStep, stats: t.stats, sorted: slices.Clip(t.sorted)}
}

func (t *toolTally) result() ToolStats {
	t.sort()
	stats := t.stats
	if len(t.sorted) == 0 {
		return stats
	}
	nearestRank := func(share float64) *float64 {
		return new(t.sorted[int(math.Ceil(share*float64(len(t.sorted))))-1])
	}
	stats.P50Ms = nearestRank(0.5)
	stats.P95Ms = nearestRank(0.95)
	return stats
}
