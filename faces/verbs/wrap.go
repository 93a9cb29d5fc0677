package verbs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/proxy/wrap"
	"mcpg/target"
	"mcpg/target/wire"
)

// wrapFlags are the flags that wrap and unwrap share.
type wrapFlags struct {
	selection wrap.Selection
	dryRun    bool
}

func (f *wrapFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.BoolVar(&f.selection.All, "all", false, "take the config files that clients lists")
	addRepeatedFlag(set, &f.selection.Only, "only", "change only the server with this `NAME`")
	set.BoolVar(&f.dryRun, "dry-run", false, "show the diff, with credentials masked, and write nothing")
}

func (a *app) wrapCommand() *cobra.Command {
	var f wrapFlags
	var recorder wrap.Recorder
	var centre centreFlags
	cmd := &cobra.Command{
		Use:   "wrap (CONFIG… | --all)",
		Short: "Put the recorder in front of a client's servers",
		Long: `Rewrite each stdio server in a client's config, so that the client starts it through record.
Only the entry's command and arguments change, and unwrap gives back the same bytes. An entry that
is wrapped already changes only if you give another --library, --policy or --push, or mcpg has moved.
The token for --push is saved with mcpg's logins, and never in a client's config.`,
		Example: `  mcpg inspector wrap --all --dry-run
  mcpg inspector wrap .vscode/mcp.json --only github --library sessions --policy policy.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("policy") && recorder.Policy == "" {
				return errors.New("--policy needs a file")
			}
			if cmd.Flags().Changed("push") {
				var err error
				recorder.Centre, err = centre.resolve(recorder.Centre.URL)
				if err != nil {
					return err
				}
			} else if err := centre.refuseWithout("--push URL"); err != nil {
				return err
			}
			f.selection.Files = args
			plan, err := wrap.Wrap(f.selection, recorder)
			if err != nil {
				return err
			}
			return a.carryOut(plan, "wrap", f.dryRun)
		},
	}
	f.add(cmd)
	set := cmd.Flags()
	set.StringVar(&recorder.Library, "library", "", "record into `DIR` (default: mcpg/library in your data folder)")
	set.StringVar(&recorder.Policy, "policy", "", "enforce the policy in `FILE`")
	set.BoolVar(&recorder.Remote, "remote", false, "also wrap servers that have a URL; they then use mcpg's saved logins")
	set.StringVar(&recorder.Centre.URL, "push", "", "also send each line to the team's library at `URL`")
	centre.add(cmd)
	return cmd
}

func (a *app) unwrapCommand() *cobra.Command {
	var f wrapFlags
	cmd := &cobra.Command{
		Use:     "unwrap (CONFIG… | --all)",
		Short:   "Take the recorder out of a client's servers",
		Long:    "Undo wrap, and keep any edits that were made since. The recordings stay where they are.",
		Example: "  mcpg inspector unwrap --all",
		RunE: func(_ *cobra.Command, args []string) error {
			f.selection.Files = args
			plan, err := wrap.Unwrap(f.selection)
			if err != nil {
				return err
			}
			return a.carryOut(plan, "unwrap", f.dryRun)
		},
	}
	f.add(cmd)
	return cmd
}

// carryOut applies a plan or shows its diff, and prints the report. verb is wrap or unwrap.
func (a *app) carryOut(plan *wrap.Plan, verb string, dryRun bool) error {
	var diff string
	if dryRun {
		diff = plan.Diff()
	} else if err := plan.Apply(); err != nil {
		return err
	}
	report := wire.Marshal(plan)
	if dryRun {
		report = report.With("diff", wire.Quote(diff))
	}
	err := a.print(report, func(out screen) string {
		sections := []string{diffOfConfigs(out, diff), entriesText(out, plan, verb, dryRun), adviceText(out, plan, dryRun)}
		return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n\n")
	})
	if !a.json {
		for _, warning := range plan.Warnings {
			a.console.warn(warning)
		}
	}
	return errors.Join(err, plan.Err())
}

func diffOfConfigs(out screen, diff string) string {
	var lines []string
	for line := range strings.Lines(diff) {
		line = display.Safe(strings.TrimRight(line, "\r\n"))
		switch {
		case strings.HasPrefix(line, "+"):
			line = out.paint(green, line)
		case strings.HasPrefix(line, "-"):
			line = out.paint(red, line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// entriesText says what became of each entry, file by file.
func entriesText(out screen, plan *wrap.Plan, verb string, dryRun bool) string {
	done := verb + "ped"
	if dryRun {
		done = "would " + verb
	}
	var files []string
	byFile := map[string][]string{}
	add := func(file, line string) {
		if byFile[file] == nil {
			files = append(files, file)
		}
		byFile[file] = append(byFile[file], "  "+line)
	}
	for _, change := range plan.Changed {
		add(change.File, out.paint(green, done)+" "+display.Line(change.Name))
	}
	for _, skip := range plan.Skipped {
		add(skip.File, strings.TrimSpace(out.paint(yellow, "skipped")+" "+display.Line(skip.Name))+": "+display.Line(skip.Reason))
	}
	var lines []string
	for _, file := range files {
		lines = append(lines, out.paint(bold, display.Line(file)))
		lines = append(lines, byFile[file]...)
	}
	return strings.Join(lines, "\n")
}

// adviceText says what is left for the user to do.
func adviceText(out screen, plan *wrap.Plan, dryRun bool) string {
	if len(plan.Changed)+len(plan.Skipped) == 0 {
		return "No client's config names a server, so nothing was changed."
	}
	if len(plan.Changed) == 0 && plan.TokenSaved {
		return "The token was saved, and no config was changed."
	}
	if len(plan.Changed) == 0 {
		return "Nothing was changed."
	}
	var libraries, centres, logins []string
	for _, change := range plan.Changed {
		if change.Library != "" && !slices.Contains(libraries, change.Library) {
			libraries = append(libraries, change.Library)
		}
		if change.Push != "" && !slices.Contains(centres, change.Push) {
			centres = append(centres, change.Push)
		}
		login := "  " + display.Line(change.Login+"  # "+change.Name)
		if change.Login != "" && !slices.Contains(logins, login) {
			logins = append(logins, login)
		}
	}
	var lines []string
	if len(logins) > 0 {
		lines = append(lines, "These have no credential and no saved login. If one asks you to sign in, run:")
		lines = append(lines, logins...)
	}
	if dryRun {
		return strings.Join(append(lines, "Nothing was written, as this is a dry run."), "\n")
	}
	lines = append(lines, out.paint(bold, "Restart "+strings.Join(plan.Restart, ", ")+"."))
	for _, library := range libraries {
		folder := display.Line(target.ShellJoin([]string{library}))
		lines = append(lines,
			fmt.Sprintf("Sessions are recorded in %s. To look at them:", display.Line(library)),
			"  mcpg inspector serve --library "+folder,
			"  mcpg inspector review "+folder+" sessions")
	}
	for _, centre := range centres {
		lines = append(lines, fmt.Sprintf("They are also sent to %s, where any held call is answered.", display.Line(centre)))
	}
	return strings.Join(lines, "\n")
}
