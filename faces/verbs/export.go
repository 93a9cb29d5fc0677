package verbs

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/redact"
	"mcpg/session"
	"mcpg/session/export"
	"mcpg/session/filter"
	"mcpg/target/recording"
)

func (a *app) exportCommand() *cobra.Command {
	var formatName, query, output string
	var redaction session.Redaction
	cmd := &cobra.Command{
		Use:   "export REC",
		Short: "Write a recording in another format",
		Long:  "Write a recording to stdout, or to a file that appears whole or not at all." + recordingHelp,
		Example: `  mcpg inspector export session.jsonl --format toolscore -o trace.json
  mcpg inspector export session.jsonl --format steps --filter decision:blocked`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := export.FormatNamed(formatName)
			terms, filterErr := filter.Parse(query, filter.SessionFields)
			if err := cmp.Or(err, filterErr, notOverInput(args[0], output)); err != nil {
				return err
			}
			return a.withRecording(cmd.Context(), args[0], redaction, func(log *recording.Log) error {
				var masked redact.Tally
				err := a.writeOutput(output, func(out io.Writer) error {
					return format(cmd.Context(), log, export.Options{Filter: terms}, tallying{out, &masked})
				})
				if err == nil {
					a.console.note("Exported to %s: %s; arguments and results are included.", cmp.Or(output, "stdout"), masked.String())
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&formatName, "format", "recording", "the `FORMAT`: "+strings.Join(export.FormatNames(), ", "))
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of stdout")
	addFilterFlag(cmd, &query)
	addRedactionFlags(cmd.Flags(), &redaction)
	completeFlag(cmd, "format", export.FormatNames()...)
	return cmd
}

func notOverInput(rec, output string) error {
	path, err := recordingPath(rec)
	input, inErr := os.Stat(path)
	existing, outErr := os.Stat(output)
	if inErr == nil && outErr == nil && os.SameFile(input, existing) {
		return errors.New("the output is the recording itself; give -o another name")
	}
	return err
}

// writeOutput has write fill the file at path, or stdout if there is none.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if path != "" && path != "-" {
		return export.ToFile(path, write)
	}
	out := bufio.NewWriterSize(a.Out, 64<<10)
	err := write(out)
	return cmp.Or(err, out.Flush())
}

// tallying counts the markers in what passes. Formats write whole values, so none is split.
type tallying struct {
	io.Writer
	masked *redact.Tally
}

func (t tallying) Write(p []byte) (int, error) {
	t.masked.Add(string(p))
	return t.Writer.Write(p)
}
