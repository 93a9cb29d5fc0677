package verbs

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"mcpg/faces/report"
	"mcpg/redact"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/target/base/textfile"
	"mcpg/target/log/recording"
)

func (a *app) exportCommand() *cobra.Command {
	var formatName, query, output string
	var redaction recording.Redaction
	options := export.Options{Template: report.Template{}}
	cmd := &cobra.Command{
		Use:   "export REC",
		Short: "Write a recording in another format, or a part of it",
		Long: `Write a recording to stdout, or to a file that appears whole or not at all. The formats:
  recording   a copy that replays; --filter keeps the handshake and the lists
  steps       the timeline as JSON
  toolscore   a trace for Toolscore
  otlp        OpenTelemetry spans, as OTLP JSON
  html        one page with the timeline, for a ticket` + recordingHelp,
		Example: `  mcpg inspector export session.jsonl --format html -o session.html
  mcpg inspector export session.jsonl --filter 'tool:refund_*' --redact-key email -o bug.jsonl
  mcpg inspector export session.jsonl --format toolscore -o trace.json`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := export.FormatNamed(formatName)
			var filterErr error
			options.Filter, filterErr = filter.Parse(query, filter.SessionFields)
			if err := cmp.Or(err, filterErr, notOverInput(args[0], output)); err != nil {
				return err
			}
			if options.Payloads && formatName != "otlp" {
				return errors.New("--otlp-payloads is for --format otlp; the other formats always have them")
			}
			if output == "-" {
				output = ""
			}
			if !cmd.Flags().Changed("format") && filepath.Ext(output) == ".html" {
				a.console.warn("this writes a recording; for a page, add --format html")
			}
			options.OnNoMatch = sync.OnceFunc(func() { a.console.warn("no step matches the filter") })
			return a.withRecording(cmd.Context(), args[0], redaction, func(log *recording.Log) error {
				var masked redact.Tally
				err := a.writeOutput(output, func(out io.Writer) (err error) {
					masked, err = format.Write(cmd.Context(), log, options, out)
					return err
				})
				payloads := "included"
				if formatName == "otlp" && !options.Payloads {
					payloads = "left out"
				}
				if err == nil {
					a.console.note("Exported to %s: %s; arguments and results are %s.", cmp.Or(output, "stdout"), masked.String(), payloads)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&formatName, "format", "recording", "the `FORMAT`: "+strings.Join(export.FormatNames(), ", "))
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of stdout")
	addFilterFlag(cmd, &query)
	addPayloadsFlag(cmd, &options.Payloads)
	addRedactionFlags(cmd.Flags(), &redaction)
	completeFlag(cmd, "format", export.FormatNames()...)
	return cmd
}

func addPayloadsFlag(cmd *cobra.Command, payloads *bool) {
	cmd.Flags().BoolVar(payloads, "otlp-payloads", false, "put the arguments and results of tool calls in spans")
}

func notOverInput(rec, output string) error {
	path, err := recordingPath(rec)
	path, _ = recording.SplitPath(path)
	input, inErr := os.Stat(path)
	existing, outErr := os.Stat(output)
	if inErr == nil && outErr == nil && os.SameFile(input, existing) {
		return errors.New("the output is the recording itself; give -o another name")
	}
	return err
}

// writeOutput has write fill the file at path, or stdout if there is none.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if path != "" {
		return textfile.Write(path, write)
	}
	out := bufio.NewWriterSize(a.Out, 64<<10)
	err := write(out)
	return cmp.Or(err, out.Flush())
}
