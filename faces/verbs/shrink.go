package verbs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/rerun"
	"mcpg/session/gate/shrink"
	"mcpg/target/base/textfile"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func (a *app) shrinkCommand() *cobra.Command {
	var options shrink.Options
	var output string
	cmd := &cobra.Command{
		Use:   "shrink REC TARGET -o FILE",
		Short: "Find the fewest of a recording's calls that bring its failure again",
		Long: `Send parts of a recording to a fresh server, again and again, until no call can be left out and
the failing step still fails in the same way. Write those calls as a new recording, for a bug report.
The exit code is 5 if the failure does not recur.` + recordingHelp + "\n\n" + targetHelp,
		Example: `  mcpg inspector shrink session.jsonl 'stdio:node server.js' --include-writes -o bug.jsonl
  mcpg inspector shrink session.jsonl 'stdio:node server.js' --step 41 --timeout-ms 2000 -o hang.jsonl`,
		Args: takes(2, 2),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the new recording to `FILE`")
	cmd.Flags().IntVar(&options.Step, "step", 0, "shrink the failure of step `N` (default: the last that failed)")
	addRepeatedFlag(cmd.Flags(), &options.IgnoreText, "ignore-text", "let text that matches `REGEXP` differ in the failure's message")
	secrets := addSendingFlags(cmd, &options.Sending)
	flags := addTargetFlags(cmd)
	cmd.Flags().Lookup("record").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case output == "" || output == "-" || flags.record != "":
			return errors.New("shrink writes its recording to the file that -o names")
		case cmd.Flags().Changed("step") && options.Step < 1:
			return errors.New("--step takes a step's number, from 1")
		}
		options.Target, options.Session, err = a.replayingTarget(cmd, flags, args[1])
		if err != nil {
			return err
		}
		options.Sending.Secrets, err = rerun.ParseSecrets(*secrets)
		if err != nil {
			return err
		}
		options.OnProgress = a.showShrinking
		return a.shrink(cmd.Context(), args[0], options, output)
	}
	return cmd
}

func (a *app) showShrinking(progress shrink.Progress) {
	message := fmt.Sprintf("Run %d, of %s", progress.Trial, display.Count(progress.Steps, "step"))
	if progress.Fewest > 0 {
		message += fmt.Sprintf("; it fails with %d", progress.Fewest)
	}
	a.console.progress(session.Progress{Message: message})
}

func (a *app) shrink(ctx context.Context, rec string, options shrink.Options, output string) error {
	path, err := recordingPath(rec)
	if err != nil {
		return err
	}
	if err := notOverInput(path, output); err != nil {
		return err
	}
	var report shrink.Report
	// The file is opened first, so that a bad path does not show only after a long search.
	err = a.withRecording(ctx, rec, recording.Redaction{}, func(log *recording.Log) error {
		return textfile.Write(output, func(out io.Writer) (err error) {
			report, err = shrink.Run(ctx, log, options, out)
			if err == nil && !report.OK {
				return errFailedResult // which leaves no file
			}
			return err
		})
	})
	if err != nil && !errors.Is(err, errFailedResult) {
		return err
	}
	for _, warning := range report.Warnings {
		a.console.warn(warning)
	}
	data := wire.Marshal(report)
	if report.OK {
		data = data.With("file", wire.Quote(output))
	}
	return a.printGate(report.OK, data, func(out screen) string { return shrinkText(out, report, output) })
}

func shrinkText(out screen, report shrink.Report, output string) string {
	lines := []string{display.Line(fmt.Sprintf("Step %d (%s): %v", report.Step, report.Tool, report.Failure))}
	if !report.OK {
		verdict := fmt.Sprintf("The failure did not recur in %d runs, so nothing was written.", report.Runs)
		lines = append(lines, out.paint(red, verdict))
		if report.Instead.Kind != "" {
			lines = append(lines, display.Line("It failed in another way: "+report.Instead.String()),
				"If that is the same failure, give --ignore-text for the words that vary.")
		}
		return strings.Join(lines, "\n")
	}
	lines = append(lines, "")
	for _, kept := range report.Kept {
		lines = append(lines, fmt.Sprintf("%5d  %s", kept.Step, display.Line(kept.Tool)))
	}
	lines = append(lines, "", fmt.Sprintf("Wrote %d of %s to %s. They brought the failure in %d of %d further runs; the search took %s of the server.",
		report.After, display.Count(report.Before, "step"), display.Line(output), report.Recurred, report.Runs, display.Count(report.Starts, "start")))
	if report.Flaky {
		lines = append(lines, out.paint(yellow, "The failure comes only sometimes, so fewer steps may bring it too."))
	}
	return strings.Join(lines, "\n")
}
