package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"mcpg/faces/display"
	"mcpg/session/gate/check"
	"mcpg/session/service"
	"mcpg/target/oauth"
	"mcpg/target/wire"
)

const diagnoseIntro = `Press enter to check the server against the specification, and to see how it is protected.

A live server is listed and sent harmless probes, which Wire shows; one on stdio is started again for them. No tool is called.`

// diagnoseScreen shows what check and auth say of the target. It waits to be asked, as it sends probes.
type diagnoseScreen struct {
	*workspace
	signIn *signInPanel

	cancel  context.CancelFunc // of the run under way
	counts  string
	rows    []checkRow
	list    list
	text    pager
	reading bool
}

// checkRow is a rule, or a step towards signing in.
type checkRow struct {
	outcome     check.Outcome
	id, summary string
	detail      document
	position    int // of the first offending frame
}

func newDiagnoseScreen(w *workspace) *diagnoseScreen {
	return &diagnoseScreen{workspace: w, signIn: &signInPanel{workspace: w}}
}

func (s *diagnoseScreen) title() string { return "Diagnose" }
func (s *diagnoseScreen) refresh()      {}

func (s *diagnoseScreen) typing() func(tea.Msg) { return s.signIn.typing() }

func (s *diagnoseScreen) run() {
	ctx, cancel := context.WithCancel(s.ctx)
	s.cancel = cancel
	s.calls++
	s.spawn(func(context.Context) func() {
		defer cancel()
		diagnosis, err := s.target.Diagnose(ctx)
		err = cmp.Or(ctx.Err(), err)
		return func() {
			s.calls--
			s.cancel = nil
			if err != nil {
				s.fail(err)
				return
			}
			s.rows = checkRowsOf(diagnosis)
			s.counts = ""
			s.list = list{}
			s.reading = false
			report := diagnosis.Checks
			if report != nil {
				s.counts = fmt.Sprintf("%d failed, %d warned, %d passed, %d skipped", report.Failed, report.Warned, report.Passed, report.Skipped)
			}
		}
	})
}

// checkRowsOf puts what is broken first. The steps towards signing in stay together, in their order.
func checkRowsOf(diagnosis service.Diagnosis) []checkRow {
	rules := map[check.Outcome][]checkRow{}
	if diagnosis.ChecksError != nil {
		rules[check.Fail] = []checkRow{failedCheckRow("checks", diagnosis.ChecksError)}
	} else {
		for _, c := range diagnosis.Checks.Checks {
			rules[c.Outcome] = append(rules[c.Outcome], ruleRow(c, diagnosis.Positions))
		}
	}
	var auth []checkRow
	if diagnosis.AuthError != nil {
		auth = []checkRow{failedCheckRow("auth", diagnosis.AuthError)}
	} else {
		auth = authRows(*diagnosis.Auth)
	}
	switch auth[0].outcome {
	case check.Fail:
		return slices.Concat(auth, rules[check.Fail], rules[check.Warn], rules[check.Pass], rules[check.Skip])
	case check.Skip:
		return slices.Concat(rules[check.Fail], rules[check.Warn], rules[check.Pass], auth, rules[check.Skip])
	}
	return slices.Concat(rules[check.Fail], rules[check.Warn], auth, rules[check.Pass], rules[check.Skip])
}

func failedCheckRow(id string, failure *service.Failure) checkRow {
	return checkRow{outcome: check.Fail, id: id, summary: "could not run: " + failure.Message, detail: document{readable: failure.Message}}
}

func ruleRow(c check.Check, positions map[int64]int) checkRow {
	v := checkRow{outcome: c.Outcome, id: c.ID, summary: cmp.Or(c.Detail, c.Description)}
	revisions := slices.Compact([]string{slices.Min(c.Revisions), slices.Max(c.Revisions)})
	parts := []string{facts("rule", c.Description, "level", string(c.Level)+", in "+strings.Join(revisions, " to "))}
	if c.Outcome == check.Skip {
		parts[0] += "\n" + facts("skipped", c.Detail)
	}
	for _, finding := range c.Findings {
		text := string(finding.Outcome) + ": " + finding.Detail
		frame := finding.Frame
		if frame != nil {
			status := ""
			if frame.Status != 0 {
				status = fmt.Sprintf("HTTP %d", frame.Status)
			}
			text += "\n  " + joined(" ", fmt.Sprintf("#%d %s", frame.Seq, frame.Direction), status, display.Line(frame.Body))
			v.position = cmp.Or(v.position, positions[frame.Seq])
		}
		parts = append(parts, text)
	}
	v.detail = document{readable: strings.Join(parts, "\n\n"), raw: string(wire.Marshal(c)), rawIsJSON: true}
	return v
}

func authRows(report oauth.Report) []checkRow {
	whole := checkRow{outcome: check.Pass, id: "auth", summary: report.Summary}
	about := facts("resource", report.Resource, "issuer", report.Issuer)
	if !report.OK {
		whole.outcome = check.Fail
	} else if len(report.Steps) == 0 {
		whole.outcome = check.Skip
	}
	login := report.Login
	if login != nil {
		var expiry string
		if !login.ExpiresAt.IsZero() {
			expiry = login.ExpiresAt.Local().Format(time.DateTime)
		}
		about = joined("\n", about, facts("client", login.ClientID, "scopes", strings.Join(login.Scopes, " "), "expires", expiry))
	}
	whole.detail = document{readable: joined("\n\n", report.Summary, about), raw: string(wire.Marshal(report)), rawIsJSON: true}
	rows := []checkRow{whole}
	for _, step := range report.Steps {
		rows = append(rows, checkRow{
			outcome: check.Outcome(step.Outcome), id: "  " + step.ID, summary: step.Detail,
			detail: document{readable: joined("\n\n", step.Detail, facts("GET", step.URL))},
		})
	}
	return rows
}

func (s *diagnoseScreen) actions() []action {
	if s.signIn.showing() {
		return s.signIn.actions()
	}
	if s.cancel != nil {
		return []action{on("x esc", "cancel", s.cancel)}
	}
	signingIn := []action{
		on("s", "sign in", s.signIn.open).when(s.view.SignIn.Possible),
		on("C", "sign in as a client…", s.signIn.askForClient).when(s.view.SignIn.Possible),
	}
	if len(s.rows) == 0 {
		return append([]action{on("enter ctrl+r", "run", s.run)}, signingIn...)
	}
	position := s.rows[s.list.cursor].position
	own := append([]action{on("p", "frame", func() { s.showFrame(position) }).when(position != 0), on("ctrl+r", "run again", s.run)}, signingIn...)
	if s.reading {
		return slices.Concat([]action{on("esc left h", "back", func() { s.reading = false })}, own, s.text.actions(s.app))
	}
	return slices.Concat([]action{on("enter right l", "open", func() { s.reading = true })}, own, s.text.contentActions(s.app), s.list.actions())
}

func (s *diagnoseScreen) panes(area rect) []pane {
	switch {
	case s.signIn.showing():
		return []pane{s.signIn.pane(area)}
	case s.cancel != nil:
		return []pane{message(area, s.title(), "Checking…", faint)}
	case len(s.rows) == 0:
		return []pane{message(area, s.title(), diagnoseIntro, plain)}
	}
	first, second := area.listAndDetail(s.reading)
	s.list.count = len(s.rows)
	tones := map[check.Outcome]tone{check.Fail: bad, check.Warn: notable, check.Pass: good, check.Skip: faint}
	listPane := s.list.pane(first, "", !s.reading, func(index, _ int) string {
		v := s.rows[index]
		return tones[v.outcome].paint(display.Line(string(v.outcome))) + "  " + fit(display.Safe(v.id), 24) + display.Line(v.summary)
	})
	choose := listPane.click
	listPane.title = joined(" · ", s.title(), s.counts)
	listPane.click = func(line int) {
		s.reading = false
		choose(line)
	}
	chosen := s.rows[s.list.cursor]
	chosen.detail.title = display.Line(chosen.id)
	s.text.update(chosen.detail)
	text := s.text.pane(second, s.reading)
	text.click = func(int) { s.reading = true }
	return []pane{listPane, text}
}

// paste takes the address that a browser ended at, without a key being pressed first.
func (s *diagnoseScreen) paste(text string) {
	if s.view.SignIn.URL != "" {
		s.signIn.askForAddress(strings.TrimSpace(text))
	}
}
