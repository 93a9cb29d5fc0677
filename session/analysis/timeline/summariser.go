package timeline

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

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
	flows   map[flowKey][]string

	flagged, blocked, failed, unanswered, stopped bool

	timeMs, durationMicros int64
	latencyMs              *float64 // nil if it is unknown, or the server did not get to answer
	bytes                  int
}

func (s *summariser) figuresOf(step *Step) figures {
	f := figures{
		step:           step.Step,
		reach:          reachKey{step.Changes(), s.serverKey(step.Server), step.Method, step.Tool},
		flows:          flowsOf(step),
		flagged:        step.Decision == policy.Flagged,
		blocked:        step.Decision == policy.Blocked,
		failed:         step.Failed(),
		unanswered:     step.Outcome == calls.Unanswered.String() && !step.Stopped(),
		stopped:        step.Stopped(),
		timeMs:         step.TimeMs,
		durationMicros: step.Duration().Microseconds(),
		bytes:          step.Bytes,
	}
	if !f.stopped && step.Outcome != calls.Cancelled.String() {
		f.latencyMs = step.DurationMs
	}
	if step.Method == "tools/call" && s.scope.wantsTargets(f) {
		f.targets = targetsOf(step.Arguments)
	}
	return f
}

// summariser counts each step once, when it has settled. Steps settle in any
// order, and those that are open are added to a copy when a summary is asked for.
type summariser struct {
	Summary // without Scope and Tools
	// merged says that there are several sessions.
	merged bool
	tools  map[toolKey]*toolTally
	scope  scopeTally
	flows  flowTally
}

type toolKey struct{ server, name string }

func (f figures) tool() toolKey { return toolKey{f.reach.server, f.reach.name} }

// serverKey is the name under which a server's figures are kept. Those of a single session need none.
func (s *summariser) serverKey(server string) string {
	if !s.merged {
		return ""
	}
	return server
}

func newSummariser(merged bool) summariser {
	return summariser{Summary: Summary{Findings: []Finding{}}, merged: merged, tools: map[toolKey]*toolTally{}, scope: scopeTally{}, flows: flowTally{}}
}

// begin takes in a new step, and returns its number.
func (s *summariser) begin(step *Step) int {
	s.Steps++
	s.StartedMs = cmp.Or(s.StartedMs, step.TimeMs)
	tool := toolKey{s.serverKey(step.Server), step.Tool}
	if step.Method == "tools/call" && s.tools[tool] == nil {
		s.tools[tool] = &toolTally{firstStep: s.Steps, stats: ToolStats{Server: tool.server, Tool: tool.name}}
	}
	return s.Steps
}

func (s *summariser) addSettled(step *Step) {
	added := s.figuresOf(step)
	s.count(added)
	s.scope.add(added)
	s.flows.add(added)
	if step.Method == "tools/call" {
		s.tools[added.tool()].add(added)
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
	if step.unanswered {
		s.Unanswered++
	}
	if step.timeMs != 0 {
		endMicros := (step.timeMs-s.StartedMs)*1000 + step.durationMicros
		s.DurationMs = max(s.DurationMs, float64(endMicros)/1000)
	}
}

// describeSessions fills in what does not come from the steps.
func (s *summariser) describeSessions(sessions []*sessionFold) {
	var agents, servers, versions, runs []string
	s.Sessions = nil
	s.UnreadBatches = 0
	s.Integrity = recording.Whole
	for _, session := range sessions {
		agents = withName(agents, session.agent)
		servers = withName(servers, session.origin.Server)
		versions = withName(versions, session.log.Handshake().Version)
		runs = append(runs, session.log.Header().Run)
		s.UnreadBatches += session.log.Status().UnreadBatches
		s.Integrity = lessSound(s.Integrity, session.integrity)
		if s.merged {
			s.Sessions = append(s.Sessions, SessionSummary{SessionID: session.id, Server: session.origin.Server, Steps: session.steps, Integrity: session.integrity})
		}
	}
	s.Gap = recording.GapUnknown
	if len(sessions) == 1 && s.Integrity == recording.Incomplete {
		s.Gap = sessions[0].log.Gap()
	}
	s.Agent = strings.Join(agents, ", ")
	s.Server = strings.Join(servers, ", ")
	s.ProtocolVersion = strings.Join(versions, ", ")
	if len(slices.Compact(runs)) == 1 {
		s.RunID = runs[0]
	}
}

func withName(names []string, name string) []string {
	if name == "" || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

func lessSound(a, b recording.Integrity) recording.Integrity {
	order := []recording.Integrity{recording.Whole, recording.Unknown, recording.Incomplete, recording.Edited}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (s *summariser) totals(open []figures) Summary {
	summary := s.Summary
	summary.Findings = slices.Clip(summary.Findings)
	for _, step := range open {
		summary.count(step)
	}
	return summary
}

func (s *summariser) whole(open []figures) Summary {
	scope := maps.Clone(s.scope)
	flows := maps.Clone(s.flows)
	tools := make(map[toolKey]*toolTally, len(s.tools))
	for name, tally := range s.tools {
		tools[name] = tally.clone()
	}
	for _, step := range open {
		scope.add(step)
		flows.add(step)
		if step.reach.method == "tools/call" {
			tools[step.tool()].add(step)
		}
	}
	summary := s.totals(open)
	summary.Scope = scope.result()
	summary.Scope.Flows = flows.result()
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
