package verbs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/faces/display"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/library"
	"mcpg/target/wire"
)

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// listed returns a list's text, and says if it is empty or only a part.
func listed(out screen, text string, shown, total int, noun string) string {
	switch {
	case total == 0:
		return "No " + noun + "."
	case shown < total:
		return text + "\n" + out.paint(dim, fmt.Sprintf("%d of %d %s", shown, total, noun))
	}
	return text
}

func paintVerdict(out screen, verdict library.Verdict) string {
	return out.paint(map[library.Verdict]style{library.Review: red, library.Watch: yellow, library.Stable: green}[verdict], string(verdict))
}

func percent(share float64, of int) string {
	if of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func visibilities(private, shared, public int) string {
	return fmt.Sprintf("%d private, %d shared, %d public", private, shared, public)
}

func describeDashboard(out screen, s library.Summary) string {
	lines := []string{
		fmt.Sprintf("%s: %d %s, %d %s, %d %s", out.paint(bold, display.Count(s.SessionCount, "session")), s.ReviewSessions, paintVerdict(out, library.Review),
			s.WatchSessions, paintVerdict(out, library.Watch), s.StableSessions, paintVerdict(out, library.Stable)),
		"",
		fmt.Sprintf("Open approvals     %d", s.OpenApprovals),
		fmt.Sprintf("Alerts             %d", s.AlertCount),
		fmt.Sprintf("Destructive calls  %d (%d with no approval)", s.DestructiveToolCalls-s.UnmarkedToolCalls, s.NotObservedCalls-s.UnmarkedNotObservedCalls),
		fmt.Sprintf("Unmarked calls     %d (their tools have no annotations)", s.UnmarkedToolCalls),
		"Visibility         " + visibilities(s.SessionCount-s.SharedSessions-s.PublicSessions, s.SharedSessions, s.PublicSessions),
		fmt.Sprintf("Average risk       %.0f of 100", s.AverageRiskScore),
		"Evidence coverage  " + percent(s.AverageEvidenceCoverage, s.StepCount),
		"Citation coverage  " + percent(s.AverageCitationCoverage, s.ChangingSteps),
	}
	if s.UnreadableFiles > 0 {
		lines = append(lines, fmt.Sprintf("Unreadable files   %d (the sessions view lists them)", s.UnreadableFiles))
	}
	periods := s.Activity.Periods
	if len(periods) > 0 {
		lines = append(lines, fmt.Sprintf("%-19s%s since %s", "Sessions by "+s.Activity.Unit, sparkline(periods), when(periods[0].Start)))
	}
	lines = append(lines, "", out.paint(bold, "Next: ")+display.Line(s.LeadRecommendation))
	if s.LeadFile != "" {
		lines = append(lines, "      "+out.paint(dim, display.Line(s.LeadFile)))
	}
	return strings.Join(lines, "\n")
}

func sparkline(periods []library.Period) string {
	bars, most := []rune("·▁▂▃▄▅▆▇█"), 1
	for _, p := range periods {
		most = max(most, p.Review+p.Watch+p.Stable)
	}
	var line []rune
	for _, p := range periods {
		line = append(line, bars[((p.Review+p.Watch+p.Stable)*(len(bars)-1)+most-1)/most])
	}
	return string(line)
}

func describeSessions(out screen, list library.Sessions) string {
	table := columns(out, list.Sessions, "Started\tVerdict\tRisk\tAgent\tServer\tSteps\tBlocked\tFile", func(s *library.Session) []any {
		return []any{when(s.StartedAt), s.Verdict, s.RiskScore, s.Agent, s.ServerName, s.StepCount, s.BlockedSteps, s.File + map[bool]string{true: " (live)"}[s.Live]}
	})
	return paragraphs(listed(out, table, len(list.Sessions), list.Total, "sessions"), describeUnreadable(out, list.Unreadable))
}

func describeRuns(out screen, list library.Runs) string {
	table := columns(out, list.Runs, "Started\tVerdict\tRisk\tAgent\tServers\tSteps\tBlocked\tRun", func(r *library.Run) []any {
		id := r.RunID
		if r.Live {
			id += " (live)"
		}
		return []any{when(r.StartedAt), r.Verdict, r.RiskScore, r.Agent, strings.Join(r.Servers, ", "), r.Steps, r.BlockedSteps, id}
	})
	return listed(out, table, len(list.Runs), list.Total, "runs")
}

// describeUnreadable gives each cause once, as a folder may hold many files that are no recordings.
func describeUnreadable(out screen, files []library.Unreadable) string {
	var lines []string
	names := map[string][]string{}
	for _, file := range files {
		if names[file.Error] == nil {
			lines = append(lines, file.Error)
		}
		names[file.Error] = append(names[file.Error], file.File)
	}
	for i, cause := range lines {
		lines[i] = out.paint(yellow, "unreadable ") + display.Line(strings.Join(names[cause], ", ")+": "+cause)
	}
	return strings.Join(lines, "\n")
}

func describeOpen(out screen, approvals []library.Approval) string {
	var texts []string
	for _, a := range approvals {
		texts = append(texts, fmt.Sprintf("%s %s  %s\n  %s\n  %s", out.paint(yellow, "open"), out.paint(bold, display.Line(a.ID)),
			display.Line(fmt.Sprintf("%s wants to call %s on %s (rule %s)", a.Agent, a.Tool, a.ServerName, a.Rule)),
			display.Safe(wire.Clip(string(a.Arguments.Compact()), 2000)),
			out.paint(dim, fmt.Sprintf("%s, step %d; expires %s", display.Line(a.File), a.Step, when(a.ExpiresAt)))))
	}
	if texts != nil {
		texts = append(texts, "Answer with: mcpg inspector approve DIR|URL ID [--deny]")
	}
	return paragraphs(texts...)
}

func describeApprovals(out screen, board library.Approvals) string {
	open := len(slices.DeleteFunc(slices.Clone(board.Approvals), func(a library.Approval) bool { return a.Status != approval.Open }))
	var closed, unobserved string
	if open < len(board.Approvals) {
		closed = columns(out, board.Approvals[open:], "Asked\tStatus\tBy\tWaited\tAgent\tTool\tFile\tStep\tReason", func(a library.Approval) []any {
			waited := "-"
			if a.WaitedMs != nil {
				waited = display.Milliseconds(float64(*a.WaitedMs))
			}
			return []any{when(a.AskedAt), a.StatusText(), cmp.Or(a.DecidedBy, "-"), waited, a.Agent, a.Tool, a.File, a.Step, a.Reason}
		})
	}
	if board.NotObservedTotal > 0 {
		table := columns(out, board.NotObserved, "When\tAgent\tTool\tKind\tOutcome\tFile\tStep", func(u library.Unobserved) []any {
			kind := "destructive"
			if u.Unmarked {
				kind = "unmarked"
			}
			return []any{when(u.At), u.Agent, u.Tool, kind, u.Outcome, u.File, u.Step}
		})
		unobserved = "Not observed: destructive or unmarked calls that no approval covered\n" + listed(out, table, len(board.NotObserved), board.NotObservedTotal, "calls")
	}
	return paragraphs(listed(out, paragraphs(describeOpen(out, board.Approvals[:open]), closed), len(board.Approvals), board.Total, "approvals"), unobserved)
}

func sessionHeading(out screen, s *library.Session) string {
	return fmt.Sprintf("%s  risk %d  %s  %s", paintVerdict(out, s.Verdict), s.RiskScore,
		out.paint(bold, strings.TrimPrefix(display.Line(s.Agent)+" with "+display.Line(s.ServerName), " with ")), out.paint(dim, when(s.StartedAt)+"  "+display.Line(s.File)))
}

func describePriority(out screen, p library.Priority) string {
	lines := []string{sessionHeading(out, p.Session)}
	for _, part := range p.RiskParts {
		lines = append(lines, fmt.Sprintf("  %+3d  %s", part.Points, part.Reason))
	}
	for _, step := range p.Evidence {
		lines = append(lines, "       "+out.paint(dim, display.Line(fmt.Sprintf("step %d: %s %s (%s)", step.Step, step.Tool, step.Decision, strings.Join(step.Reasons, ", ")))))
	}
	return strings.Join(append(lines, "  Next: "+display.Line(p.NextAction)), "\n")
}

func describePriorities(out screen, list library.Priorities) string {
	var texts []string
	for _, p := range list.Priorities {
		texts = append(texts, describePriority(out, p))
	}
	return listed(out, paragraphs(texts...), len(texts), list.Total, "sessions")
}

func describeAlerts(out screen, list library.Alerts) string {
	return listed(out, columns(out, list.Alerts, "When\tDecision\tAgent\tTool\tFile\tStep\tWhy", func(a library.Alert) []any {
		return []any{when(a.At), a.Decision, a.Agent, a.Tool, a.File, a.Step, strings.Join(a.Why, "; ")}
	}), len(list.Alerts), list.Total, "alerts")
}

func describeShares(out screen, list library.Shares) string {
	return listed(out, columns(out, list.Shares, "Owner\tVisibility\tShared with\tMasked\tFile", func(s library.Share) []any {
		return []any{cmp.Or(s.Owner, "-"), s.Visibility, cmp.Or(strings.Join(s.SharedWith, ", "), "-"), s.MaskedCredentials, s.File}
	}), len(list.Shares), list.Total, "sessions")
}

func describePosture(out screen, p library.Posture) string {
	table := columns(out, p.Servers, "Server\tAddress\tTransport\tTLS\tCredential\tSessions\t401\t403\tIn payloads", func(s library.ServerPosture) []any {
		tls := "-"
		if s.TLS != nil {
			tls = map[bool]string{true: "yes", false: "no"}[*s.TLS]
		}
		return []any{s.ServerName, cmp.Or(s.Address, "-"), s.Transport, tls, strings.Join(s.Credentials, ", "), s.Sessions, s.Unauthorized, s.Forbidden, s.CredentialsInPayloads}
	})
	return paragraphs(listed(out, table, len(p.Servers), len(p.Servers), "servers"),
		"Sessions: "+visibilities(p.PrivateSessions, p.SharedSessions, p.PublicSessions))
}

func describeSample(out screen, s library.Sample) string {
	if s.PrioritySession == nil {
		return describeDashboard(out, s.Dashboard)
	}
	return paragraphs(describeDashboard(out, s.Dashboard), describePriority(out, *s.PrioritySession), describeOpen(out, s.OpenApprovals),
		describeShares(out, library.Shares{Shares: s.ShareMatrix, Total: s.Dashboard.SessionCount}))
}
