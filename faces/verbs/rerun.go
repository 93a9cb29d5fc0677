package verbs

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/rerun"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const comparedNothing = "no call was compared, so the run fails"

func (a *app) rerunCommand() *cobra.Command {
	var options rerun.Options
	var log *recording.Log
	var test *rerun.Test
	cmd := &cobra.Command{
		Use:   "rerun RECORDING TARGET",
		Short: "Send a recording's calls to a server again, and compare the answers",
		Long: `Send the recorded calls in order, answer the server's questions as they were answered then, and
show what differs. Where a call used a value from an earlier result, it gets the new value.
The exit code is 5 if an answer differs, or if none was compared.`,
		Example: `  mcpg inspector rerun session.jsonl 'stdio:node server.js'
  mcpg inspector rerun session.jsonl demo --include-writes --ignore '**.created_at' --format junit`,
		Args: takes(2, 2),
	}
	cmd.Flags().StringArrayVar(&options.Ignore, "ignore", nil, "ignore differences at and below `PATH`; * is any one key, ** any number")
	cmd.Flags().BoolVar(&options.IncludeWrites, "include-writes", false, "also call tools that are not read-only")
	format := addGateFormat(cmd)
	a.connected(cmd, oneShot{
		quiet: true,
		prepare: func(args []string, opening *session.Options) (err error) {
			if err := format.validate(a.json); err != nil {
				return err
			}
			path, err := recordingPath(args[0])
			if err != nil {
				return err
			}
			if log, err = opening.Redaction.OpenRecording(path); err != nil {
				return err
			}
			if test, err = rerun.Prepare(cmd.Context(), log, options); err != nil {
				return err
			}
			if warning := log.Status().Warning; warning != "" {
				a.console.warn(warning)
			}
			test.Answering(opening)
			return nil
		},
		work: func(ctx context.Context, s *session.Session, _ []string) error {
			report, err := test.Run(ctx, s)
			if err != nil {
				return err
			}
			return a.printGate(report.OK, wire.Marshal(report), func(out screen) string {
				if format.takeJUnit() {
					return rerunJUnit(report)
				}
				return rerunText(out, report)
			})
		},
	})
	// Here the target comes second.
	run := cmd.RunE
	cmd.ValidArgsFunction, cmd.RunE = nil, func(cmd *cobra.Command, args []string) error {
		err := run(cmd, []string{args[1], args[0]})
		if log != nil {
			_ = log.Close() // it was only read
		}
		return err
	}
	return a.reportingErrors(cmd, format)
}

func rerunLines(out screen, call rerun.Call) (lines []string) {
	for _, note := range append([]string{call.Reason}, call.Notes...) {
		if note != "" {
			lines = append(lines, "    "+out.paint(dim, display.Line(note)))
		}
	}
	for _, difference := range call.Differences {
		was, is := wire.Contrast(string(difference.Recorded), string(difference.Actual), 200)
		lines = append(lines, "    "+display.Line(difference.Path),
			"      "+out.paint(red, "- "+display.Safe(cmp.Or(was, "(absent)"))), "      "+out.paint(green, "+ "+display.Safe(cmp.Or(is, "(absent)"))))
	}
	return lines
}

func rerunText(out screen, report rerun.Report) string {
	var lines []string
	colours := map[rerun.Outcome]style{rerun.Same: green, rerun.Different: red, rerun.Skipped: yellow}
	for _, call := range report.Calls {
		lines = append(lines, fmt.Sprintf("%s  %d  %s", out.paint(colours[call.Outcome], fmt.Sprintf("%-9s", call.Outcome)), call.Step, display.Line(call.Tool)))
		lines = append(lines, rerunLines(out, call)...)
	}
	total := fmt.Sprintf("\n%d same, %d different, %d skipped", report.Same, report.Different, report.Skipped)
	if report.Same+report.Different == 0 {
		total += ": " + comparedNothing
	}
	return strings.TrimSpace(strings.Join(append(lines, total+"."), "\n"))
}

func rerunJUnit(report rerun.Report) string {
	var cases []junitCase
	for _, call := range report.Calls {
		entry := junitCase{Name: fmt.Sprintf("%d %s", call.Step, display.Line(call.Tool))}
		switch call.Outcome {
		case rerun.Different:
			message := cmp.Or(display.Line(call.Reason), display.Count(len(call.Differences), "difference"))
			entry.Failure = &junitMessage{message, strings.Join(rerunLines(screen{}, call), "\n")}
		case rerun.Skipped:
			entry.Skipped = &junitMessage{Message: call.Reason}
		}
		cases = append(cases, entry)
	}
	if report.Same+report.Different == 0 {
		cases = append(cases, junitCase{Name: "anything compared", Failure: &junitMessage{Message: comparedNothing}})
	}
	return junit("mcpg rerun", cases)
}
