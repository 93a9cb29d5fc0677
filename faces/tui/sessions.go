package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"mcpg/faces/display"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// sessionsScreen is a library's inventory, the newest first.
type sessionsScreen struct {
	*feed[*library.Session]
	of *review
	// unreadable comes with each page, in the background.
	unreadable atomic.Pointer[[]library.Unreadable]
}

func newSessionsScreen(r *review) *sessionsScreen {
	s := &sessionsScreen{of: r}
	s.unreadable.Store(&[]library.Unreadable{})
	s.feed = newFeed(r.app, feedKind[*library.Session]{
		name: "Sessions", empty: "No sessions yet. Those of record --library show here as they start.", version: r.version,
		fetch: func(ctx context.Context, query service.Query) (service.Page[*library.Session], error) {
			found, err := r.library.Sessions(ctx, libraryQuery(query))
			s.unreadable.Store(&found.Unreadable)
			return service.Page[*library.Session]{Total: found.Total, Offset: query.Offset, Rows: found.Sessions}, err
		},
		identify: func(row *library.Session) (int, string) { return 0, string(wire.Marshal(row)) },
		same:     func(was, now *library.Session) bool { return was.SessionID == now.SessionID },
		heading: func(width int) string {
			return sessionColumns("STARTED", "VERDICT", "RISK", "AGENT", "SERVER", "STEPS", "NOTES", width)
		},
		line: sessionLine, detail: sessionDetail,
	})
	return s
}

func (s *sessionsScreen) key() string { return "L" }

const shortDate = "Jan _2 15:04"

func sessionColumns(started, verdict, risk, agent, server, steps, notes string, width int) string {
	left := fit(started, len(shortDate)) + " " + fit(verdict, 7) + " " + fitRight(risk, 4) + " "
	name := clamp((width-widthOf(left)-24)/2, 8, 26)
	return left + fit(agent, name+3) + " " + fit(server, name-3) + " " + fitRight(steps, 5) + " " + notes
}

func verdictCell(verdict library.Verdict) string {
	text := display.Line(string(verdict))
	switch verdict {
	case library.Review:
		return bad.paint(text)
	case library.Watch:
		return notable.paint(text)
	default:
		return good.paint(text)
	}
}

func libraryNotes(isLive bool, held, blocked, flagged, failed int) string {
	counted := func(n int, what string, t tone) string {
		if n == 0 {
			return ""
		}
		return t.paint(fmt.Sprintf("%d %s", n, what))
	}
	var live string
	if isLive {
		live = good.paint("live")
	}
	return joined(", ", counted(held, "held", notable), live, counted(blocked, "blocked", bad),
		counted(flagged, "flagged", notable), counted(failed, "failed", plain))
}

func sessionLine(row *library.Session, width int) string {
	notes := libraryNotes(row.Live, row.OpenApprovals, row.BlockedSteps, row.FlaggedSteps, row.FailedSteps)
	return sessionColumns(faint.paint(row.StartedAt.Time().Format(shortDate)), verdictCell(row.Verdict), strconv.Itoa(row.RiskScore),
		display.Line(row.Agent), display.Line(row.ServerName), strconv.Itoa(row.StepCount), notes, width)
}

func coverageLabel(coverage *float64) string {
	if coverage == nil {
		return ""
	}
	return fmt.Sprintf("%.0f%%", 100**coverage)
}

func sessionDetail(_ context.Context, row *library.Session) (document, error) {
	lines := []string{facts("next", row.NextAction)}
	for _, part := range row.RiskParts {
		lines = append(lines, facts(fmt.Sprintf("risk %+d", part.Points), part.Reason))
	}
	lines = append(lines, facts(
		"started", row.StartedAt.Time().Format(time.DateTime)+", for "+display.Milliseconds(row.DurationMs),
		"steps", fmt.Sprintf("%d: %d flagged, %d blocked, %d failed, %d destructive, %d unmarked", row.StepCount, row.FlaggedSteps, row.BlockedSteps, row.FailedSteps,
			row.DestructiveToolCalls-row.UnmarkedToolCalls, row.UnmarkedToolCalls),
		"evidence", coverageLabel(row.EvidenceCoverage), "citation", coverageLabel(row.CitationCoverage),
		"owner", row.Owner, "sharing", joined(" with ", string(row.Visibility), strings.Join(row.SharedWith, ", ")),
		"file", joined(", ", row.File, integrityLabel(row.Integrity, row.Live), maskedLabel(row.MaskedCredentials)), "id", row.SessionID))
	return document{title: display.Line(row.File), readable: joined("\n", lines...), raw: string(wire.Marshal(row)), rawIsJSON: true}, nil
}

func (s *sessionsScreen) showUnreadable() {
	var lines []string
	for _, file := range *s.unreadable.Load() {
		lines = append(lines, file.File+"\n  "+file.Error)
	}
	s.overlay = &pager{document: document{title: "Unreadable files", readable: strings.Join(lines, "\n")}}
}

func (s *sessionsScreen) actions() []action {
	row, has := s.rowAt(s.list.cursor)
	rest := s.feed.actions()
	if !s.reading {
		rest[0] = on("right l", "details", rest[0].run).when(has)
	}
	return slices.Concat([]action{
		on("enter", "open", func() { s.of.openSession(row.SessionID, row.File, row.NextStep) }).when(has),
		on("t", "its run", func() { s.of.runs.open(row.RunID, row.Agent, row.Live) }).when(has && row.RunID != row.SessionID),
		on("u", "unreadable", s.showUnreadable).when(len(*s.unreadable.Load()) > 0),
	}, rest)
}

func (s *sessionsScreen) panes(area rect) []pane {
	var unreadable string
	n := len(*s.unreadable.Load())
	if n > 0 {
		unreadable = notable.paint(display.Count(n, "unreadable file"))
	}
	return s.panesWith(area, joined(" · ", s.of.progress(), unreadable))
}

// maskedLabel does not say "0 credentials", as the rules miss some.
func maskedLabel(credentials int) string {
	if credentials == 0 {
		return "nothing was masked"
	}
	return display.Count(credentials, "credential") + " masked"
}
