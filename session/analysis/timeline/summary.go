package timeline

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Summary is a session's steps in figures.
type Summary struct {
	Steps     int                 `json:"steps"`
	Flagged   int                 `json:"flagged"`
	Blocked   int                 `json:"blocked"`
	Errors    int                 `json:"errors"`
	Integrity recording.Integrity `json:"integrity"`

	Agent           string `json:"agent,omitempty"`
	Server          string `json:"server,omitempty"`
	ProtocolVersion string `json:"protocol_version,omitempty"`
	// StartedMs and DurationMs span the steps. They are absent where the log has no times.
	StartedMs  int64   `json:"started_ms,omitempty"`
	DurationMs float64 `json:"duration_ms,omitempty"`

	Scope Scope       `json:"scope"`
	Tools []ToolStats `json:"tools"`
	// Findings are about tool definitions, which a model reads whether or not it calls the tool.
	Findings []Finding `json:"findings"`
}

// Scope is what a session read, and what it may have changed. Stopped calls are in neither.
type Scope struct {
	Read    []Reach `json:"read"`
	Changed []Reach `json:"changed"`
}

// Reach is the use of one tool, resource or prompt.
type Reach struct {
	Method string `json:"method"`
	Name   string `json:"name"`
	Calls  int    `json:"calls"`
	// Targets are the first few paths, ids and the like that its calls named.
	Targets []string `json:"targets,omitempty"`
}

// ToolStats are the figures of one tool. Percentiles are by nearest rank, over the
// calls whose duration is known, and absent if there is none.
type ToolStats struct {
	Tool   string   `json:"tool"`
	Calls  int      `json:"calls"`
	Errors int      `json:"errors"`
	P50Ms  *float64 `json:"p50_ms,omitempty"`
	P95Ms  *float64 `json:"p95_ms,omitempty"`
	Bytes  int      `json:"bytes"`

	durations []float64
}

// Finding is something suspect about a tool.
type Finding struct {
	Finding string `json:"finding"`
	Tool    string `json:"tool"`
	Why     string `json:"why"`
}

type summariser struct {
	Summary
	tools   map[string]int // into Tools
	reaches map[reachKey]int
}

type reachKey struct {
	changes      bool
	method, name string
}

func newSummariser() summariser {
	return summariser{
		Summary: Summary{Scope: Scope{Read: []Reach{}, Changed: []Reach{}}, Tools: []ToolStats{}, Findings: []Finding{}},
		tools:   map[string]int{}, reaches: map[reachKey]int{},
	}
}

func count(counter *int, yes bool) {
	if yes {
		*counter++
	}
}

func (s *summariser) add(step *Step) {
	s.Steps++
	count(&s.Flagged, step.Decision == policy.Flagged)
	count(&s.Blocked, step.Decision == policy.Blocked)
	count(&s.Errors, step.Failed())
	s.StartedMs = cmp.Or(s.StartedMs, step.TimeMs)
	if step.TimeMs != 0 {
		s.DurationMs = max(s.DurationMs, float64((step.TimeMs-s.StartedMs)*1000+step.Duration().Microseconds())/1000)
	}
	if !step.Stopped() {
		s.addReach(step)
	}
	if step.Method != "tools/call" {
		return
	}
	at, known := s.tools[step.Tool]
	if !known {
		at, s.tools[step.Tool], s.Tools = len(s.Tools), len(s.Tools), append(s.Tools, ToolStats{Tool: step.Tool})
	}
	stats := &s.Tools[at]
	stats.Calls++
	stats.Bytes += step.Bytes
	count(&stats.Errors, step.Failed())
	if step.DurationMs != nil && !step.Stopped() && step.Outcome != calls.Cancelled.String() {
		stats.durations = append(stats.durations, *step.DurationMs)
	}
}

func (s *summariser) addReach(step *Step) {
	const mostTargets = 20
	key, list := reachKey{step.Changes(), step.Method, step.Tool}, &s.Scope.Read
	if key.changes {
		list = &s.Scope.Changed
	}
	at, known := s.reaches[key]
	if !known {
		at, s.reaches[key], *list = len(*list), len(*list), append(*list, Reach{Method: step.Method, Name: step.Tool})
	}
	reach := &(*list)[at]
	if reach.Calls++; step.Method != "tools/call" || len(reach.Targets) == mostTargets {
		return
	}
	Leaves(step.Arguments, func(path Path, leaf wire.JSON) {
		if !namesTarget(path) || len(reach.Targets) == mostTargets {
			return
		}
		if target := wire.Clip(leaf.Text(), 200); !slices.Contains(reach.Targets, target) {
			reach.Targets = append(reach.Targets, strings.Clone(target))
		}
	})
}

// namesTarget reports whether an argument, by its name, says what a call acts on.
func namesTarget(path Path) bool {
	if len(path) == 0 {
		return false
	}
	name := path[0]
	if strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID") {
		return true
	}
	name = strings.TrimSuffix(strings.ToLower(name), "s")
	return len(path) <= 2 && (name == "id" || slices.ContainsFunc(
		[]string{"_id", "path", "file", "filename", "directory", "uri", "url", "source", "destination", "table", "repo", "bucket"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) }))
}

func (s *summariser) finish(log *recording.Log) (Summary, error) {
	for i := range s.Tools {
		if stats := &s.Tools[i]; len(stats.durations) > 0 {
			slices.Sort(stats.durations)
			rank := func(share float64) float64 {
				return stats.durations[int(math.Ceil(share*float64(len(stats.durations))))-1]
			}
			stats.P50Ms, stats.P95Ms, stats.durations = new(rank(0.5)), new(rank(0.95)), nil
		}
	}
	s.ProtocolVersion = log.Handshake().Version
	var err error
	s.Agent, s.Server, err = Parties(log)
	return s.Summary, err
}

// Parties returns who was talking: the agent as the recorder was told, or else
// by its own name, and the server by its own name, or else as the target was called.
func Parties(log *recording.Log) (agent, server string, err error) {
	handshake, header := log.Handshake(), log.Header()
	// In the stateless era every request names its client, and any result may name its server.
	id := cmp.Or(handshake.Initialize, handshake.Discover, min(log.CallCount(), 1))
	if id == 0 {
		return header.Agent, header.Target.Name, nil
	}
	request, err := log.Message(log.Call(id).Request)
	ending, endErr := log.Ending(id)
	agent = cmp.Or(header.Agent, wire.ClientName(request.Params))
	server = cmp.Or(wire.ParseServerInfo(ending.Result).ServerInfo.Get("name").Str(), header.Target.Name)
	return strings.Clone(agent), strings.Clone(server), cmp.Or(err, endErr)
}
