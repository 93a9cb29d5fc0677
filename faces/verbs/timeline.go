package verbs

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/policy"
	"mcpg/target/wire"
)

type timelineFlags struct {
	runFlags
	query, policyPath   string
	summaryOnly, follow bool
}

func (a *app) timelineCommand() *cobra.Command {
	var f timelineFlags
	cmd := &cobra.Command{
		Use:   "timeline (REC… | DIR)",
		Short: "Show what an agent did, step by step",
		Long: `Show each tool call, resource read and prompt get: its arguments, outcome and timing, what was
flagged or blocked and why, and which earlier result its arguments came from. It only reads the files.
The summary is of all the steps, whatever the filter.` + recordingHelp + runHelp,
		Example: `  mcpg inspector timeline session.jsonl
  mcpg inspector timeline session.jsonl --filter '-decision:allowed' --json
  mcpg inspector timeline sessions --filter server:mail,chat
  mcpg inspector timeline sessions --follow
  mcpg inspector timeline session.jsonl --policy stricter.yaml`,
		Args: takes(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			terms, err := filter.Parse(f.query, filter.SessionFields)
			if err != nil {
				return err
			}
			var options timeline.Options
			if cmd.Flags().Changed("policy") {
				options.Policy, err = policy.Load(f.policyPath)
				if err != nil {
					return err
				}
			}
			if f.follow {
				return a.followTimeline(cmd.Context(), args, f.runFlags, options, terms)
			}
			return a.printTimeline(cmd.Context(), args, f, options, terms)
		},
	}
	addFilterFlag(cmd, &f.query)
	addRunFlags(cmd, &f.runFlags)
	cmd.Flags().StringVar(&f.policyPath, "policy", "", "show what the policy in `FILE` would have done")
	cmd.Flags().BoolVar(&f.summaryOnly, "summary", false, "leave out the steps")
	cmd.Flags().BoolVarP(&f.follow, "follow", "f", false, "print steps as they end; for a folder, go on to every later step of any run until Ctrl-C")
	cmd.MarkFlagsMutuallyExclusive("summary", "follow")
	return cmd
}

func (a *app) printTimeline(ctx context.Context, args []string, f timelineFlags, options timeline.Options, terms filter.Filter) error {
	files, err := a.filesOfRun(args, f.runID)
	if err != nil {
		return err
	}
	run, err := timeline.Open(ctx, files, f.redaction.OpenMasked)
	if err != nil {
		return err
	}
	defer run.Close()
	isOneFileOfARun := len(run) == 1 && !isFolder(args) && run[0].Log.Header().Run != ""
	if isOneFileOfARun && options.Policy != nil && options.Policy.LooksAtRun() {
		a.console.warn("carries and after see only this recording; give its folder and --run to try them on the whole run")
	}
	if f.summaryOnly {
		return a.printTimelineSummary(ctx, run, options)
	}
	if err := run.Index(ctx); err != nil {
		return err
	}
	a.warnAbout(run)
	return a.writeOutput("", func(out io.Writer) error {
		return walkTimeline(ctx, run, options, terms, a.timelinePrinter(out, len(run) > 1, options))
	})
}

func (a *app) printTimelineSummary(ctx context.Context, run timeline.Run, options timeline.Options) error {
	summary, err := timeline.Summarise(ctx, run, options)
	if err != nil {
		return err
	}
	a.warnAbout(run)
	return a.writeOutput("", func(out io.Writer) error {
		text := describeSummary(screenOf(a.Out), summary, options)
		if a.json {
			text = string(summaryJSON(summary))
		}
		_, err := io.WriteString(out, text+"\n")
		return err
	})
}

func summaryJSON(summary timeline.Summary) wire.JSON {
	return wire.JSON(display.JSONLine(wire.EmptyObject.With("summary", wire.Marshal(summary))))
}

// timelinePrinter prints the steps as they are read, and so the summary last.
type timelinePrinter struct {
	step    func(*timeline.Step) error
	summary func(timeline.Summary) error
}

func walkTimeline(ctx context.Context, run timeline.Run, options timeline.Options, terms filter.Filter, printer timelinePrinter) error {
	summary, err := timeline.WalkRun(ctx, run, options, func(step *timeline.Step) error {
		if !terms.Match(step) {
			return nil
		}
		return printer.step(step)
	})
	if err != nil {
		return err
	}
	return printer.summary(summary)
}

func (a *app) timelinePrinter(out io.Writer, withServers bool, options timeline.Options) timelinePrinter {
	line := func(text string) error {
		_, err := io.WriteString(out, text+"\n")
		return err
	}
	if a.json {
		steps := export.OpenList(out, "", "steps", "")
		return timelinePrinter{
			func(step *timeline.Step) error { return steps.Add(wire.JSON(display.JSONLine(step.JSON()))) },
			func(summary timeline.Summary) error { return steps.Close(summaryJSON(summary)) },
		}
	}
	screen := screenOf(a.Out)
	gap := ""
	return timelinePrinter{
		func(step *timeline.Step) error {
			gap = "\n"
			return line(describeStep(screen, step, withServers))
		},
		func(summary timeline.Summary) error { return line(gap + describeSummary(screen, summary, options)) },
	}
}

var decisionStyles = map[string]style{policy.Allowed: dim, policy.Flagged: yellow, policy.Blocked: red}

func describeStep(out screen, step *timeline.Step, withServer bool) string {
	const indent, longest = "      ", 160
	head := []string{fmt.Sprintf("%4d", step.Step)}
	if step.TimeMs != 0 {
		head = append(head, out.paint(dim, step.Time().Format(time.TimeOnly)))
	}
	if withServer {
		head = append(head, out.paint(bold, display.Line(step.Server)))
	}
	name := display.Line(step.Tool)
	if step.Method != "tools/call" {
		name = step.Method + " " + name
	}
	outcome := out.paint(green, step.Outcome)
	if step.Outcome != "ok" {
		outcome = out.paint(red, step.Outcome)
	}
	head = append(head, out.paint(cyan, name), outcome)
	if step.DurationMs != nil {
		head = append(head, display.Duration(step.Duration()))
	}
	if step.GapMs != nil && *step.GapMs >= 1000 {
		head = append(head, out.paint(dim, "after "+display.Duration(time.Duration(*step.GapMs)*time.Millisecond)))
	}
	lines := []string{strings.Join(head, "  ")}
	add := func(with style, label, text string) {
		lines = append(lines, indent+out.paint(with, label)+" "+out.fit(display.Line(text), len(indent)+len(label)+1))
	}
	if step.Method != "resources/read" && step.Arguments != wire.EmptyObject {
		add(dim, "->", wire.Clip(string(step.Arguments.Compact()), longest))
	}
	if step.Error != "" {
		add(dim, "<-", wire.Clip(step.Error.Get("message").Text(), longest))
	} else if step.Result != "" {
		add(dim, "<-", wire.Clip(strings.Join(strings.Fields(wire.Clip(display.Result(step.Method, step.Result), 8*longest)), " "), longest))
	}
	for _, use := range step.Uses {
		add(dim, "uses", display.UsedArgument(use)+" from "+display.UseSource(use))
	}
	for i, reason := range step.Reasons {
		label := policy.Flagged
		if i == 0 {
			label = step.Decision // the first reason is the one that decided
		}
		with := decisionStyles[label]
		if label == policy.Blocked && !step.Enforced {
			label = "would be blocked"
		}
		lines = append(lines, indent+out.paint(with, label)+" "+display.Line(reason+": "+step.Why[i]))
	}
	if step.ServerExit != nil && step.ServerExit.Stderr != "" {
		for line := range strings.SplitSeq(step.ServerExit.Stderr, "\n") {
			lines = append(lines, indent+out.paint(dim, "stderr")+" "+display.Line(line))
		}
	}
	return strings.Join(lines, "\n")
}

func describeSummary(out screen, s timeline.Summary, options timeline.Options) string {
	parties := strings.TrimPrefix(display.Line(s.Agent)+" with "+display.Line(s.Server), " with ")
	lines := []string{fmt.Sprintf("%s: %s, %d flagged, %d blocked, %s. %s", out.paint(bold, parties),
		display.Count(s.Steps, "step"), s.Flagged, s.Blocked, display.Failures(s), display.Integrity(s.Integrity, s.Gap))}
	if options.Policy != nil {
		lines = append(lines, "These counts include what the policy would have flagged or blocked. Trying it stopped no call.")
	}
	for _, finding := range s.Findings {
		lines = append(lines, out.paint(yellow, finding.Finding)+" "+display.Line(display.ToolOn(finding.Server, finding.Tool)+": "+finding.Why))
	}
	for _, section := range display.Scope(s) {
		lines = append(lines, "", out.paint(bold, section.Heading))
		for _, line := range section.Lines {
			lines = append(lines, out.fit(line, 0))
		}
	}
	return strings.Join(lines, "\n")
}
