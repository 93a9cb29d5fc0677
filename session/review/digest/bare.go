package digest

import (
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
)

// Bare returns a copy that holds no payload.
func (m *Mark) Bare() *Mark {
	return &Mark{
		Step: m.Step, Method: m.Method, Tool: bareTool(m.Method, m.Tool), Decision: m.Decision, Outcome: m.Outcome, TimeMs: m.TimeMs,
		DurationMs: m.DurationMs, Enforced: m.Enforced, NotObserved: m.NotObserved, Reasons: m.Reasons, Approval: bareApproval(m.Approval),
		Exit: m.Exit, Unmarked: m.Unmarked,
	}
}

// BareStep returns a copy that holds no payload. It names what is metadata, so that a field added to Step is held back until it is named here.
func BareStep(s *timeline.Step) *timeline.Step {
	bare := &timeline.Step{
		Step: s.Step, Method: s.Method, Tool: bareTool(s.Method, s.Tool), Effect: s.Effect, Decision: s.Decision, Enforced: s.Enforced,
		Reasons: s.Reasons, Why: []string{}, Approval: bareApproval(s.Approval), Outcome: s.Outcome, TimeMs: s.TimeMs,
		DurationMs: s.DurationMs, GapMs: s.GapMs, Uses: []timeline.Use{}, Frames: s.Frames, Bytes: s.Bytes, Whole: s.Whole,
		Server: s.Server, SessionID: s.SessionID, Run: s.Run, Owner: s.Owner,
	}
	if s.ServerExit != nil {
		bare.ServerExit = &timeline.ServerExit{Exit: s.ServerExit.Exit}
	}
	for _, use := range s.Uses {
		bare.Uses = append(bare.Uses, timeline.Use{Step: use.Step, Server: use.Server})
	}
	return bare
}

// bareTool holds back a resource's URI, which is that read's argument.
func bareTool(method, tool string) string {
	if method == readMethod {
		return ""
	}
	return tool
}

func bareApproval(a *approval.Approval) *approval.Approval {
	if a == nil {
		return nil
	}
	return &approval.Approval{
		ID: a.ID, Place: a.Place, Tool: a.Tool, Rule: a.Rule, Status: a.Status,
		AskedMs: a.AskedMs, ExpiresMs: a.ExpiresMs, DecidedMs: a.DecidedMs, By: a.By, Withdrawn: a.Withdrawn,
	}
}
