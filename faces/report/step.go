package report

import (
	"strings"
	"time"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// row is a step as the template shows it.
type row struct {
	*timeline.Step
	Number  int
	session *timeline.Summary
}

// Noted reports whether the step was flagged or blocked.
func (r row) Noted() bool { return r.Decision != policy.Allowed }

// Lane is the step's server, in a run of several sessions.
func (r row) Lane() string {
	if r.session.Sessions == nil {
		return ""
	}
	return r.Server
}

func (r row) NotOK() bool { return r.Outcome != calls.OK.String() }

// Tone is the class of the step's decision.
func (r row) Tone() string {
	switch r.Decision {
	case policy.Allowed:
		return ""
	case policy.Blocked:
		return "bad"
	default:
		return "warn"
	}
}

func (r row) OutcomeInWords() string { return strings.ReplaceAll(r.Outcome, "_", " ") }

func (r row) Clock() string {
	if r.TimeMs == 0 {
		return ""
	}
	return r.Time().UTC().Format(time.TimeOnly)
}

// HasArguments is false for a read, whose one argument is its name already.
func (r row) HasArguments() bool {
	return r.Method != "resources/read" && r.Arguments != wire.EmptyObject
}

func (r row) Preview() string {
	const longest = 160
	if !r.HasArguments() {
		return ""
	}
	return wire.Clip(string(r.Arguments.Compact()), longest)
}

// bar is a step's place in the session, in percent.
type bar struct{ Start, Width float64 }

// Bar is nil if the times are unknown.
func (r row) Bar() *bar {
	const thinnest = 2
	totalMs := r.session.DurationMs
	if totalMs <= 0 || r.TimeMs == 0 {
		return nil
	}
	width := min(100, max(thinnest, r.Duration().Seconds()*1000/totalMs*100))
	start := float64(r.TimeMs-r.session.StartedMs) / totalMs * 100
	return &bar{Start: max(0, min(100-width, start)), Width: width}
}
