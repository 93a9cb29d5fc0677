package verbs

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/fuzz"
	"mcpg/target/wire"
)

func (a *app) fuzzCommand() *cobra.Command {
	var options fuzz.Options
	cmd := &cobra.Command{
		Use:   "fuzz TARGET [TOOL…]",
		Short: "Call tools with odd arguments, and report how the server breaks",
		Long: `Make sound, boundary and unsound arguments from each tool's schema, and report crashes, hangs,
malformed messages, results that break outputSchema, and internal errors on sound arguments.
A refusal is no finding. Each finding is shrunk, and with -o written as a scenario for the test verb.
Only read-only tools are called, and hosts are named only under .invalid.
The exit code is 5 if there is a finding.

` + targetHelp,
		Example: `  mcpg inspector fuzz demo
  mcpg inspector fuzz 'stdio:node server.js' search_products --seed 7 --calls 500 -o found`,
		Args:              takes(1, unlimited),
		ValidArgsFunction: completeTargetThen(nil),
	}
	cmd.Flags().Uint64Var(&options.Seed, "seed", 0, "make the same arguments as the run with seed `N` (default: a new one)")
	cmd.Flags().IntVar(&options.Calls, "calls", 100, "make `N` calls of each tool")
	cmd.Flags().BoolVar(&options.IncludeWrites, "include-writes", false, "also call tools that are not read-only")
	cmd.Flags().StringVarP(&options.Dir, "output", "o", "", "write each finding as a scenario in `DIR`")
	flags := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		options.Target, options.Session, err = a.replayingTarget(cmd, flags, args[0])
		if err != nil {
			return err
		}
		if !cmd.Flags().Changed("seed") {
			options.Seed = rand.Uint64N(1_000_000) // short enough to type
		}
		options.Tools = args[1:]
		options.Session.OnNotification = nil // each call would repeat the server's logs
		options.OnProgress = a.showFuzzing
		if !a.json {
			options.OnTool = func(tool fuzz.ToolSummary) { a.console.note("%s", fuzzedToolLine(tool)) }
		}
		report, err := fuzz.Run(cmd.Context(), options)
		if err != nil && (len(report.Findings) == 0 || a.json) {
			return err
		}
		for _, warning := range report.Warnings {
			a.console.warn(warning)
		}
		// After Ctrl-C, a person still sees what was found.
		return cmp.Or(err, a.printGate(report.OK, wire.Marshal(report), func(out screen) string { return fuzzText(out, report) }))
	}
	return cmd
}

func (a *app) showFuzzing(progress fuzz.Progress) {
	message := progress.Tool
	if progress.Shrinking != "" {
		message += ": shrinking a finding (" + string(progress.Shrinking) + ")"
	}
	a.console.progress(session.Progress{Progress: float64(progress.Done), Total: float64(progress.Total), Message: message})
}

func fuzzedToolLine(tool fuzz.ToolSummary) string {
	line := fmt.Sprintf("%s: %s, %d ok, %d refused", display.Line(tool.Tool), display.Count(tool.Calls, "call"), tool.OK, tool.Refused)
	if tool.Unfinished > 0 {
		line += fmt.Sprintf(", %d unfinished", tool.Unfinished)
	}
	if tool.Failed > 0 {
		line += fmt.Sprintf(", %d failed", tool.Failed)
	}
	return line
}

func fuzzText(out screen, report fuzz.Report) string {
	var lines []string
	for _, finding := range report.Findings {
		lines = append(append(lines, fuzzFindingLines(out, finding)...), "")
	}
	if len(report.Skipped) > 0 {
		lines = append(lines, "Not read-only, so skipped: "+display.Line(strings.Join(report.Skipped, ", ")))
	}
	if len(report.NotReached) > 0 {
		lines = append(lines, "Not reached: "+display.Line(strings.Join(report.NotReached, ", ")))
	}
	verdict := out.paint(green, "No findings")
	if len(report.Findings) > 0 {
		verdict = out.paint(red, display.Count(len(report.Findings), "finding"))
	}
	lines = append(lines, fmt.Sprintf("%s in %s of %s, with --seed %d.",
		verdict, display.Count(report.Calls, "call"), display.Count(len(report.Tools), "tool"), report.Seed))
	if len(report.Findings) > 0 && report.Findings[0].File == "" {
		lines = append(lines, "Add -o DIR to have each written as a test.")
	}
	return strings.Join(lines, "\n")
}

func fuzzFindingLines(out screen, finding fuzz.Finding) []string {
	const mostEarlierCalls = 5
	brief := func(arguments wire.JSON) string {
		const longest = 300
		if len(arguments) <= longest {
			return display.Line(string(arguments))
		}
		return fmt.Sprintf("%s (%d bytes)", display.Line(wire.Clip(string(arguments), longest)), len(arguments))
	}
	lines := []string{fmt.Sprintf("%s  %s %s", out.paint(red, string(finding.Kind)), display.Line(finding.Tool), brief(finding.Arguments))}
	if len(finding.Before) > mostEarlierCalls {
		lines = append(lines, fmt.Sprintf("    after %d other calls", len(finding.Before)))
	} else {
		for _, earlier := range finding.Before {
			lines = append(lines, "    after "+brief(earlier))
		}
	}
	for line := range strings.SplitSeq(display.Safe(finding.Detail), "\n") {
		lines = append(lines, "    "+line)
	}
	remark := "The arguments may not fit the schema."
	if finding.Sound {
		remark = "The arguments fit the schema."
	}
	if !finding.Recurred {
		remark += " The failure could not be brought again, so they were not shrunk."
	}
	lines = append(lines, "    "+out.paint(dim, remark))
	if finding.File != "" {
		lines = append(lines, "    "+display.Line(finding.File))
	}
	return lines
}
