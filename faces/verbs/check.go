package verbs

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/check"
	"mcpg/target/wire"
)

func (a *app) checkCommand() *cobra.Command {
	var options check.Options
	cmd := &cobra.Command{
		Use:   "check TARGET",
		Short: "Check a server against the specification",
		Long: `Check the rules of the revision in use. A broken MUST fails, with exit code 5; a SHOULD warns;
a rule without evidence is skipped. A live server is listed and sent harmless probes, and no tool
is called. A recording is judged by the traffic in it, which can show how tool calls behave too.
config:FILE with no #NAME checks each of the file's servers.`,
		Example: `  mcpg inspector check demo
  mcpg inspector check 'stdio:node server.js' --protocol-version 2025-06-18
  mcpg inspector check recording:session.jsonl --skip origin --format junit > check.xml`,
		Args: takes(1, 1),
	}
	format := addGateFormat(cmd)
	cmd.Flags().StringSliceVar(&options.Skip, "skip", nil, "leave out the rule with this `ID`")
	cmd.Flags().StringVar((*string)(&options.FailOn), "fail-on", string(check.Fail), "exit with 5 from this `OUTCOME` up: fail or warn")
	completeFlag(cmd, "skip", check.IDs()...)
	completeFlag(cmd, "fail-on", string(check.Fail), string(check.Warn))
	a.connected(cmd, oneShot{
		quiet: true,
		prepare: func(_ []string, opening *session.Options) error {
			opening.Browse = true
			opening.Ask = answerNoRoots
			opening.OnNotification = nil
			if err := format.validate(a.json); err != nil {
				return err
			}
			return options.Validate()
		},
		format: format,
		report: func(ctx context.Context, s *session.Session, _ []string) (serverReport, error) {
			report, err := check.Run(ctx, s, options)
			return serverReport{
				data:   wire.Marshal(report),
				text:   func(out screen) string { return checkText(out, report) },
				cases:  checkCases(report, options),
				failed: !options.Passes(report),
			}, err
		},
	})
	return a.reportingErrors(cmd, format)
}

// answerNoRoots spares a check the warning about roots, which matter only to tools.
func answerNoRoots(_ context.Context, question wire.Question) (wire.JSON, error) {
	if question.Method == wire.Roots {
		return session.RootsResult(nil), nil
	}
	return "", session.ErrNobodyToAsk
}

func findingLines(out screen, c check.Check) (lines []string) {
	for _, finding := range c.Findings {
		lines = append(lines, "      "+display.Line(finding.Detail))
		frame := finding.Frame
		if frame != nil {
			text := fmt.Sprintf("frame %d, %s: ", frame.Seq, frame.Direction)
			if frame.Status != 0 {
				text += fmt.Sprintf("HTTP %d ", frame.Status)
			}
			lines = append(lines, "        "+out.paint(dim, out.fit(text+display.Line(wire.Clip(frame.Body, 160)), 8)))
		}
	}
	for _, advice := range c.Advice {
		lines = append(lines, "      "+out.paint(dim, "advice: "+display.Line(advice.Detail)))
	}
	return lines
}

// checkText puts the worst last, where a terminal and a CI log end.
func checkText(out screen, report check.Report) string {
	var lines []string
	colours := map[check.Outcome]style{check.Skip: dim, check.Pass: green, check.Warn: yellow, check.Fail: red}
	for _, outcome := range []check.Outcome{check.Skip, check.Pass, check.Warn, check.Fail} {
		for _, c := range report.Checks {
			text := c.Description
			if outcome == check.Skip {
				text = out.paint(dim, display.Line(c.Detail))
			}
			if c.Outcome == outcome {
				lines = append(lines, fmt.Sprintf("%s  %-23s  %s", out.paint(colours[outcome], string(outcome)), c.ID, text))
				lines = append(lines, findingLines(out, c)...)
			}
		}
	}
	return strings.Join(lines, "\n") + fmt.Sprintf("\n\nProtocol %s: %d passed, %d failed, %d warned, %d skipped.",
		display.Line(report.ProtocolVersion), report.Passed, report.Failed, report.Warned, report.Skipped)
}

func checkCases(report check.Report, options check.Options) []junitCase {
	var cases []junitCase
	for _, c := range report.Checks {
		entry := junitCase{Name: c.ID}
		findings := c.Description + "\n" + strings.Join(findingLines(screen{}, c), "\n")
		switch {
		case options.Fails(c.Outcome):
			entry.Failure = &junitMessage{display.Line(c.Detail), findings}
		case c.Outcome == check.Skip:
			entry.Skipped = &junitMessage{Message: display.Line(c.Detail)}
		case c.Outcome == check.Warn:
			entry.Output = "warning: " + findings
		case len(c.Advice) > 0:
			entry.Output = findings
		}
		cases = append(cases, entry)
	}
	return cases
}
