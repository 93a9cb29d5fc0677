package tui

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/faces/display"
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// sourcesOf returns the steps whose results a step uses.
func sourcesOf(row timeline.Row) (steps []int) {
	for _, use := range row.Uses {
		steps = append(steps, use.Step)
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

func numbers(steps []int) string {
	var words []string
	for _, step := range steps {
		words = append(words, strconv.Itoa(step))
	}
	return strings.Join(words, ", ")
}

// decisionMark tells a flagged or blocked step without colour too.
func decisionMark(decision string) (string, tone) {
	switch decision {
	case policy.Blocked:
		return "✗", bad
	case policy.Flagged:
		return "!", notable
	}
	return " ", plain
}

// stepColumns has the time and the decision's own column only where there is room.
func (s *timelineScreen) stepColumns(number, link, time, step, gap, took, outcome, decision string, width int) string {
	left := fitRight(number, len(strconv.Itoa(max(s.overview.Summary.Steps, s.page.Total)))) + link
	right := fitRight(took, 7) + " " + fit(outcome, 10)
	if width >= 60 {
		right = fitRight(gap, 7) + " " + right
	}
	if width >= 100 {
		left = left + fit(time, len(clock(0, width))) + " "
		right = right + " " + fit(decision, 8)
	}
	return spread(left+step, right, width)
}

// serverCell is empty for a single session.
func (s *timelineScreen) serverCell(server string) string {
	const longest = 14
	sessions := s.overview.Summary.Sessions
	if sessions == nil {
		return ""
	}
	width := len("SERVER")
	for _, session := range sessions {
		width = max(width, widthOf(display.Line(session.Server)))
	}
	return fit(display.Line(server), min(width, longest)) + " "
}

func (s *timelineScreen) columnNames(width int) string {
	return s.stepColumns("#", "  ", "TIME", s.serverCell("SERVER")+"  STEP", "GAP", "TOOK", "OUTCOME", "DECISION", width)
}

// link joins the chosen step to those that it uses, above it, and to those that use it.
func (s *timelineScreen) link(step int) string {
	chosen := s.chosen()
	linked := slices.Concat(sourcesOf(chosen), []int{chosen.Step.Step}, chosen.UsedBy)
	first, last := linked[0], linked[len(linked)-1]
	switch {
	case first == last || step < first || step > last:
		return "  "
	case step == first:
		return accent.paint("╭╴")
	case step == last:
		return accent.paint("╰╴")
	case slices.Contains(linked, step):
		return accent.paint("├╴")
	}
	return accent.paint("│ ")
}

func (s *timelineScreen) stepLine(row timeline.Row, width int) string {
	mark, t := decisionMark(row.Decision)
	var time, gap string
	if row.TimeMs != 0 {
		time = clock(row.TimeMs, width)
	}
	if row.GapMs != nil && row.Step.Step > 1 {
		gap = latency(row.GapMs)
		if *row.GapMs < 0 {
			gap = "overlap"
		}
	}
	outcome := stepOutcome(row)
	step := accent.paint(s.serverCell(row.Server)) + t.paint(mark) + " " + display.Line(row.Tool)
	if len(row.Reasons) > 0 {
		step += " " + t.paint("["+display.Line(strings.Join(row.Reasons, ", "))+"]")
	}
	return s.stepColumns(faint.paint(strconv.Itoa(row.Step.Step)), s.link(row.Step.Step), faint.paint(time),
		step+" "+faint.paint(display.Line(row.Preview)), faint.paint(gap), latency(row.DurationMs), outcome, t.paint(row.Decision), width)
}

// addScrubber draws the whole session in the list's bottom border, with its marks and the chosen step.
func (s *timelineScreen) addScrubber(p *pane) {
	total := s.overview.Summary.Steps
	count := fitRight(p.note, 2*len(strconv.Itoa(total))+len(" of "))
	length := p.width - widthOf(count) - 7
	if total < 2 || length < 2 {
		return
	}
	cellOf := func(step int) int { return (clamp(step, 1, total) - 1) * (length - 1) / (total - 1) }
	at := cellOf(s.chosen().Step.Step)
	track := slices.Repeat([]string{faint.paint("┄")}, length)
	copy(track, slices.Repeat([]string{accent.paint("━")}, at))
	for _, decision := range []string{policy.Flagged, policy.Blocked} { // the graver one is drawn over the other
		mark, t := decisionMark(decision)
		painted := t.paint(mark)
		for _, marked := range s.overview.Marks {
			if marked.Decision == decision {
				track[cellOf(marked.Step)] = painted
			}
		}
	}
	track[at] = strong.paint("●")
	start := p.x + 3
	p.note = strings.Join(track, "") + " " + count
	p.slide = func(x int) { s.scrub(1 + int(math.Round(float64((x-start)*(total-1))/float64(length-1)))) }
}

func (s *timelineScreen) stepDetail(ctx context.Context, listed timeline.Row) (document, error) {
	row, err := s.of.client.Step(ctx, listed.Step.Step)
	if err != nil {
		return document{}, err
	}
	d := document{raw: string(row.JSON()), rawIsJSON: true}
	d.title = joined(" · ", fmt.Sprintf("Step %d", row.Step.Step), display.Line(row.Tool), stepOutcome(row), latency(row.DurationMs))
	var why, parts []string
	for i, reason := range row.Reasons {
		why = append(why, reason+": "+row.Why[i])
	}
	if len(why) > 0 {
		by := " on a later reading · "
		if row.Enforced {
			by = " by the policy · "
		}
		why[0] = row.Decision + by + why[0]
		if row.Decision == policy.Allowed {
			parts = why
		} else {
			d.problems = why
		}
	}
	for _, use := range row.Uses {
		parts = append(parts, display.UsedArgument(use)+" comes from "+display.UseSource(use))
	}
	if row.Arguments.Present() {
		parts = append(parts, "→ "+row.Arguments.Indent())
	}
	for _, question := range row.Questions {
		parts = append(parts, "← "+question.Method+" "+question.Params.Indent(), "→ "+orNone(question.Answer))
	}
	if row.Result.Present() {
		parts = append(parts, "← "+display.Result(row.Method, row.Result))
	} else {
		parts = append(parts, "← "+orNone(row.Error))
	}
	exit := row.ServerExit
	if exit != nil && exit.Stderr != "" {
		parts = append(parts, "\nThe server "+exit.Describe()+". The end of its stderr:", exit.Stderr)
	}
	d.readable = strings.Join(parts, "\n") + "\n\n" + stepFacts(row)
	return d, nil
}

func orNone(answer wire.JSON) string {
	if !answer.Present() {
		return "(no answer)"
	}
	return answer.Indent()
}

func stepFacts(row timeline.Row) string {
	var started, held string
	var frames []string
	if row.TimeMs != 0 {
		started = row.Time().Format(time.DateTime + ".000")
	}
	gap := row.GapMs
	if gap != nil && row.Step.Step > 1 {
		when := " after"
		if *gap < 0 {
			when = " before"
		}
		started = joined(", ", started, display.Milliseconds(math.Abs(*gap))+when+" the last step's end")
	}
	if row.Approval != nil {
		held = row.Approval.Describe()
	}
	for _, seq := range row.Frames {
		frames = append(frames, fmt.Sprintf("#%d", seq))
	}
	return facts("method", joined(", ", row.Method, string(row.Effect)), "client", row.Client, "started", started, "approval", held,
		"frames", strings.Join(frames, " and ")+", "+display.Size(row.Bytes), "used by", numbers(row.UsedBy))
}

func stepOutcome(row timeline.Row) string {
	if row.Approval != nil && row.Approval.Status == approval.Open {
		return notable.paint("held")
	}
	return outcomeCell(row.Outcome)
}

// integrityLabel does not call a file incomplete only because its end is yet to come.
func integrityLabel(integrity recording.Integrity, growing bool) string {
	if growing && integrity == recording.Incomplete {
		return "still being written"
	}
	return string(integrity)
}

// scopeDocument words the session as a whole.
func scopeDocument(s timeline.Summary, growing bool) document {
	d := document{title: "Scope", raw: string(wire.Marshal(s)), rawIsJSON: true}
	for _, finding := range s.Findings {
		d.problems = append(d.problems, display.ToolOn(finding.Server, finding.Tool)+": "+finding.Why)
	}
	counts := fmt.Sprintf("%d in %s: %d flagged, %d blocked, %s", s.Steps, display.Milliseconds(s.DurationMs), s.Flagged, s.Blocked, display.Failures(s))
	parts := []string{facts("agent", s.Agent, "server", s.Server, "steps", counts, "log", integrityLabel(s.Integrity, growing))}
	for _, section := range display.Scope(s) {
		parts = append(parts, section.Heading+"\n"+strings.Join(section.Lines, "\n"))
	}
	d.readable = strings.Join(parts, "\n\n")
	return d
}
