// Package timeline reads the logs of a run as the steps that an agent took: what it called,
// what came back, what was stopped, and where each argument came from. It only
// reads the logs, and never runs a tool or contacts anything.
package timeline

import (
	"strconv"
	"strings"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/proxy/approval"
	"mcpg/target/log/calls"
	"mcpg/target/log/links"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Step is a tool call, resource read or prompt get, with its retries and questions folded in.
type Step struct {
	Step int `json:"step"`
	// Server is the name that the recorder was given, or else the server's own.
	Server    string `json:"server"`
	SessionID string `json:"sessionId"`
	Method    string `json:"method"`
	// Tool is the name of the tool or prompt, or the resource's URI.
	Tool      string    `json:"tool"`
	Arguments wire.JSON `json:"arguments,omitempty"`
	Client    string    `json:"client,omitempty"`
	// Effect is what the last tool list said of the tool; empty if nothing.
	Effect wire.Effect `json:"effect,omitempty"`

	Decision string `json:"decision"`
	// Enforced says that a policy decided so at the time, and not a later reading.
	Enforced bool `json:"enforced"`
	// Reasons names the rule and the findings behind the decision, and Why explains each.
	Reasons  []string           `json:"reasons"`
	Why      []string           `json:"why"`
	Approval *approval.Approval `json:"approval,omitempty"`

	Outcome string    `json:"outcome"`
	Result  wire.JSON `json:"result,omitempty"`
	Error   wire.JSON `json:"error,omitempty"` // JSON-RPC's, or {"message":…} for the transport's
	// ServerExit is set if the step is unanswered and its stdio server has ended.
	ServerExit *ServerExit `json:"server_exit,omitempty"`
	// Questions are what the server asked on the way.
	Questions []Question `json:"questions,omitempty"`

	// The times are absent where the log does not have them.
	TimeMs     int64    `json:"ts_ms,omitempty"`
	DurationMs *float64 `json:"duration_ms"`
	// GapMs runs from the previous step's end, so it is negative where they overlap.
	GapMs *float64 `json:"gap_ms"`

	Uses []Use `json:"uses"`
	// Frames holds the seq of the request, and of the last response if there is one.
	Frames []int64 `json:"frames"`
	Bytes  int     `json:"bytes"` // of the arguments and the result
	// Whole says that the request and its outcome are both in the log, uncut.
	Whole bool `json:"whole"`

	// Session is the place of its session in the run, from 0, and InSession its number among that session's steps.
	Session   int      `json:"-"`
	InSession int      `json:"-"`
	Run       string   `json:"-"`
	Owner     string   `json:"-"`
	Call      calls.ID `json:"-"`
	// Open says that later lines of a live log may change the step, and Revised
	// that a Fold has handed it out before.
	Open    bool `json:"-"`
	Revised bool `json:"-"`

	// asked holds the requests that the server made during the call.
	asked []calls.ID
	// endMicros is 0 where the log has no time of day.
	startMicros, endMicros int64
}

func newStep(id calls.ID, call calls.Call) *Step {
	return &Step{Call: id, Method: call.Method, Tool: call.Subject, Reasons: []string{}, Why: []string{}}
}

// SetSession says which session of a run the step is in.
func (s *Step) SetSession(index int, id string, origin filter.Origin) {
	s.Session = index
	s.SessionID = id
	s.Server = origin.Server
	s.Run = origin.Run
	s.Owner = origin.Owner
}

// setOutcome takes the outcome of the step's final call. An answer that only leads on to another request is none.
func (s *Step) setOutcome(outcome calls.Outcome) {
	if outcome.Interim() {
		outcome = calls.Unanswered
	}
	s.Outcome = outcome.String()
}

// Use is an argument value that first appeared in an earlier step's result.
// From and To are dotted paths, into that result and into the arguments.
type Use struct {
	Step int    `json:"step"`
	From string `json:"from"`
	To   string `json:"to"`
	// Server is that of the earlier step, if it is another than this step's.
	Server string `json:"server,omitempty"`
	// Inside says that the value is only a part of the argument.
	Inside bool   `json:"inside,omitempty"`
	Value  string `json:"-"`
	tool   string // of the earlier step, in a run of several sessions
}

// Question is something that the server asked during a step, with the client's answer.
type Question struct {
	wire.Question
	Answer wire.JSON `json:"answer,omitempty"`
}

// SetEnding gives the step its result or error.
func (s *Step) SetEnding(ending recording.Ending) {
	s.Result = ending.Result
	s.Error = ending.Error
	if s.Error == "" && ending.Failure != "" {
		s.Error = wire.EmptyObject.With("message", wire.Quote(ending.Failure))
	}
}

// Stopped reports whether the proxy kept the call from the server.
func (s *Step) Stopped() bool {
	neverReleased := s.Approval != nil && s.Approval.Status != approval.Approved && !s.Approval.Unknown
	return s.Outcome == calls.Blocked.String() || neverReleased
}

// Changes reports whether the step may have changed something: it called a tool
// that is not read-only, and was not stopped.
func (s *Step) Changes() bool { return s.Effect != wire.ReadOnly && !s.Stopped() }

// Destructive reports whether the step calls a tool that, by the protocol's defaults, may destroy.
func (s *Step) Destructive() bool {
	return s.Method == "tools/call" && (s.Effect == wire.Destructive || s.Effect == wire.Unstated)
}

// Unmarked reports whether the step is Destructive only because its tool has no annotations.
func (s *Step) Unmarked() bool { return s.Method == "tools/call" && s.Effect == wire.Unstated }

// Failed reports whether the step ended in an error of any kind.
func (s *Step) Failed() bool { return strings.HasSuffix(s.Outcome, "_error") }

// Values implements filter.Subject. A step's id is its number.
func (s *Step) Values(field filter.Field) []string {
	switch field {
	case filter.Tool:
		return []string{s.Tool}
	case filter.Method:
		return []string{s.Method}
	case filter.Outcome:
		return []string{s.Outcome}
	case filter.Decision:
		return []string{s.Decision}
	case filter.Dir:
		return []string{string(wire.Sent)}
	case filter.ID:
		return []string{strconv.Itoa(s.Step)}
	default:
		return filter.Origin{Server: s.Server, Run: s.Run, Owner: s.Owner}.Values(field)
	}
}

// Duration implements filter.Subject.
func (s *Step) Duration() time.Duration {
	if s.DurationMs == nil {
		return 0
	}
	return time.Duration(*s.DurationMs * float64(time.Millisecond))
}

// Time implements filter.Subject.
func (s *Step) Time() time.Time { return time.UnixMilli(s.TimeMs) }

// Text implements filter.Subject: the tool, the reasons, the keys and values of the payloads, and the stderr of a crash.
func (s *Step) Text() string {
	var text strings.Builder
	text.WriteString(s.Tool + "\n" + strings.Join(s.Reasons, "\n") + "\n" + strings.Join(s.Why, "\n"))
	for _, payload := range []wire.JSON{s.Arguments, s.Result, s.Error} {
		links.Leaves(payload, func(path links.Path, leaf wire.JSON) {
			text.WriteString("\n" + path.Last() + " " + leaf.Text())
		})
	}
	if s.ServerExit != nil {
		text.WriteString("\n" + s.ServerExit.Stderr)
	}
	return text.String()
}

// JSON returns the step on one line. The payloads are spliced in, as they are
// known to be valid and encoding/json would check them again.
func (s *Step) JSON() wire.JSON {
	rest := *s
	rest.Arguments = ""
	rest.Result = ""
	text := wire.Marshal(&rest)
	text = text[:len(text)-1]
	if s.Arguments != "" {
		text += `,"arguments":` + s.Arguments.Compact()
	}
	if s.Result != "" {
		text += `,"result":` + s.Result.Compact()
	}
	return text + "}"
}
