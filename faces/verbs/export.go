package verbs

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/faces/report"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/target/base/textfile"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

type exportFlags struct {
	runFlags
	format   string
	query    string
	output   string // empty for stdout
	payloads bool
	causes   bool
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export (REC… | DIR)",
		Short: "Write a recording or a run in another format, or a part of it",
		Long: `Write a recording to stdout, or to a file that appears whole or not at all. Then say what is
masked in it, and list the values in the clear that look secret. The formats:
  recording   a copy that replays; --filter keeps the handshake and the lists.
              For several sessions, -o names a new folder, which gets a copy of each
  steps       the timeline as JSON
  scenario    a test that expects the recorded results, for the verb test
  toolscore   a trace for Toolscore
  otlp        OpenTelemetry spans, as OTLP JSON
  html        one page with the timeline, for a ticket` + recordingHelp + runHelp,
		Example: `  mcpg inspector export session.jsonl --format html -o session.html
  mcpg inspector export session.jsonl --filter 'tool:refund_*' --redact-key email -o bug.jsonl
  mcpg inspector export sessions --run nightly-42 --format html -o run.html
  mcpg inspector export session.jsonl --format scenario -o tests/cart.yaml
  mcpg inspector export session.jsonl --format toolscore -o trace.json`,
		Args: takes(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.output == "-" {
				f.output = ""
			}
			if !cmd.Flags().Changed("format") && filepath.Ext(f.output) == ".html" {
				a.console.warn("this writes a recording; for a page, add --format html")
			}
			if !cmd.Flags().Changed("format") && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(f.output)) {
				a.console.warn("this writes a recording; for a test, add --format scenario")
			}
			return a.export(cmd.Context(), args, f)
		},
	}
	cmd.Flags().StringVar(&f.format, "format", "recording", "the `FORMAT`: "+strings.Join(export.FormatNames(), ", "))
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to `FILE` instead of stdout")
	addFilterFlag(cmd, &f.query)
	cmd.Flags().BoolVar(&f.causes, "with-causes", false, "with --filter, also keep the steps whose results the matches use")
	addPayloadsFlag(cmd, &f.payloads)
	addRunFlags(cmd, &f.runFlags)
	completeFlag(cmd, "format", export.FormatNames()...)
	return cmd
}

func addPayloadsFlag(cmd *cobra.Command, payloads *bool) {
	cmd.Flags().BoolVar(payloads, "otlp-payloads", false, "put the arguments and results of tool calls in spans")
}

func (a *app) export(ctx context.Context, args []string, f exportFlags) error {
	format, formatErr := export.FormatNamed(f.format)
	terms, filterErr := filter.Parse(f.query, filter.SessionFields)
	files, filesErr := a.filesOfRun(args, f.runID)
	if err := cmp.Or(formatErr, filterErr, filesErr); err != nil {
		return err
	}
	for _, file := range files {
		if err := notOverInput(file.Path, f.output); err != nil {
			return err
		}
	}
	if f.payloads && f.format != "otlp" {
		return errors.New("--otlp-payloads is for --format otlp; the other formats always have them")
	}
	if f.causes && terms.Empty() {
		return errors.New("--with-causes adds to what --filter keeps, so it needs a filter")
	}
	workDir, err := workDirFrom(f.output)
	if err != nil {
		return err
	}

	run, err := timeline.Open(ctx, files, f.redaction.OpenForExport)
	if err != nil {
		return err
	}
	defer run.Close()
	a.warnAbout(run)

	options := export.Options{
		Filter: terms, WithCauses: f.causes, WorkDir: workDir, Payloads: f.payloads, Template: report.Render,
		OnNoMatch: func() { a.console.warn("no step matches the filter") },
		OnLeftOut: a.console.warn,
	}
	var secrets export.Secrets
	if f.format == "recording" && len(run) > 1 && f.output != "" {
		secrets, err = export.Folder(ctx, run, options, f.output)
	} else {
		err = a.writeOutput(f.output, func(out io.Writer) (err error) {
			secrets, err = format(ctx, run, options, out)
			return err
		})
	}
	if err != nil {
		return err
	}
	return a.reportExport(f, secrets)
}

// workDirFrom returns the way from a file's folder to the current one.
func workDirFrom(path string) (string, error) {
	here, hereErr := filepath.Abs(".")
	folder, folderErr := filepath.Abs(filepath.Dir(path))
	if err := cmp.Or(hereErr, folderErr); err != nil {
		return "", err
	}
	relative, err := filepath.Rel(folder, here)
	if err != nil { // they are on different drives
		relative = here
	}
	return relative, nil
}

// reportExport tells what is masked in an export, and what is not. Stdout is left alone if the export is there.
func (a *app) reportExport(f exportFlags, secrets export.Secrets) error {
	summary := wire.Marshal(secrets).With("format", wire.Quote(f.format))
	if f.output != "" {
		summary = summary.With("file", wire.Quote(f.output))
	}
	if a.json && (f.output == "" || isFile(a.Out, f.output)) {
		a.console.line(display.JSONLine(summary))
		return nil
	}

	payloads := "included"
	if f.format == "otlp" && !f.payloads {
		payloads = "left out"
	}
	a.console.note("Exported to %s: %s; arguments and results are %s.", cmp.Or(f.output, "stdout"), secrets.Kinds, payloads)
	if len(secrets.Suspects) == 0 {
		a.console.note("%s", display.SuspectsHeading(secrets))
	} else {
		a.console.warn(display.SuspectsHeading(secrets))
	}
	for _, suspect := range secrets.Suspects {
		a.console.line("  " + display.Suspect(suspect))
		// A suspect holds no quotes, so these are enough for a shell.
		a.console.note("    to mask it: --redact-pattern '%s'", suspect.Pattern)
	}
	return a.print(summary, func(screen) string { return "" })
}

func isFile(open *os.File, path string) bool {
	opened, openErr := open.Stat()
	named, pathErr := os.Stat(path)
	return openErr == nil && pathErr == nil && os.SameFile(opened, named)
}

func notOverInput(path, output string) error {
	path, _ = recording.SplitPath(path)
	input, inErr := os.Stat(path)
	existing, outErr := os.Stat(output)
	if inErr == nil && outErr == nil && os.SameFile(input, existing) {
		return errors.New("the output is the recording itself; give -o another name")
	}
	return nil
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
