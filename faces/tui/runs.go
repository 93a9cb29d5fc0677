package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/faces/display"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// runsScreen lists a library's runs, or shows the timeline of the one that is open.
type runsScreen struct {
	list   *feed[*library.Run]
	of     *review
	opened *timelineScreen
}

func newRunsScreen(r *review) *runsScreen {
	return &runsScreen{of: r, list: newFeed(r.app, feedKind[*library.Run]{
		name: "Runs", empty: "No runs yet. A run is all the sessions of one agent.", version: r.version,
		fetch: func(ctx context.Context, query service.Query) (service.Page[*library.Run], error) {
			found, err := r.library.Runs(ctx, libraryQuery(query))
			return service.Page[*library.Run]{Total: found.Total, Offset: query.Offset, Rows: found.Runs}, err
		},
		identify: func(row *library.Run) (int, string) { return 0, string(wire.Marshal(row)) },
		same:     func(was, now *library.Run) bool { return was.RunID == now.RunID },
		heading: func(width int) string {
			return sessionColumns("STARTED", "VERDICT", "RISK", "AGENT", "SERVERS", "STEPS", "NOTES", width)
		},
		line: runLine, detail: runDetail,
	})}
}

func (s *runsScreen) title() string { return "Runs" }

func (s *runsScreen) key() string { return "T" }

func runLine(row *library.Run, width int) string {
	notes := libraryNotes(row.Live, row.OpenApprovals, row.BlockedSteps, row.FlaggedSteps, row.FailedSteps)
	return sessionColumns(faint.paint(row.StartedAt.Time().Format(shortDate)), verdictCell(row.Verdict), strconv.Itoa(row.RiskScore),
		display.Line(row.Agent), display.Line(strings.Join(row.Servers, ",")), strconv.Itoa(row.Steps), notes, width)
}

func runDetail(_ context.Context, row *library.Run) (document, error) {
	lines := []string{facts("servers", strings.Join(row.Servers, ", "))}
	for _, part := range row.RiskParts {
		lines = append(lines, facts(fmt.Sprintf("risk %+d", part.Points), part.Reason))
	}
	lines = append(lines, facts("started", row.StartedAt.Time().Format(time.DateTime), "citation", coverageLabel(row.CitationCoverage),
		"owner", row.Owner, "id", row.RunID))
	return document{title: display.Line(cmp.Or(row.Agent, row.RunID)), readable: joined("\n", lines...), raw: string(wire.Marshal(row)), rawIsJSON: true}, nil
}

// open shows a run's timeline. One that is live opens at its last step.
func (s *runsScreen) open(id, agent string, live bool) {
	s.opened = newTimelineOf(s.of.app, timelineSource{
		name: "Run " + display.Line(cmp.Or(agent, id)), client: s.of.library.RunTimeline(id), version: s.of.version,
		growing: func() bool { return live },
		showFrame: func(row timeline.Row, position int) {
			s.of.openSessionThen(row.SessionID, row.Server, func(w *workspace) { w.showFrame(position) })
		},
	})
	s.of.show(s)
}

func (s *runsScreen) refresh() {
	if s.opened != nil {
		s.opened.refresh()
	} else {
		s.list.refresh()
	}
}

func (s *runsScreen) actions() []action {
	if s.opened != nil {
		atRest := !s.opened.reading && s.opened.filter == ""
		return slices.Insert(s.opened.actions(), 1, on("esc", "runs", func() { s.opened = nil }).when(atRest))
	}
	row, has := s.list.rowAt(s.list.list.cursor)
	rest := s.list.actions()
	if !s.list.reading {
		rest[0] = on("right l", "details", rest[0].run).when(has)
	}
	return slices.Insert(rest, 0, on("enter", "open", func() { s.open(row.RunID, row.Agent, row.Live) }).when(has))
}

func (s *runsScreen) panes(area rect) []pane {
	if s.opened != nil {
		return s.opened.panes(area)
	}
	return s.list.panesWith(area, s.of.progress())
}
