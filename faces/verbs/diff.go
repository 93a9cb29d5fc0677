package verbs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/catalog"
	"mcpg/target"
	"mcpg/target/wire"
)

// differ is the diff verb and its flags.
type differ struct {
	*app
	flags               *targetFlags
	against, with, mode string
	only                *[]string
	surfaces            []wire.Surface
}

func (a *app) diffCommand() *cobra.Command {
	d := &differ{app: a}
	cmd := &cobra.Command{
		Use:   "diff TARGET (--against FILE | --with TARGET)",
		Short: "Say what changed in the catalog, and whether it breaks callers",
		Long: `Compare TARGET, as "after", with a snapshot, a recording or another target. The exit code is 5 if a
change breaks callers, or with --mode strict if there is any. HTTP credentials go only to TARGET's origin.

` + targetHelp,
		Example: `  mcpg inspector diff 'stdio:node server.js' --against catalog.json
  mcpg inspector diff http://localhost:3000/mcp --with recording:session.jsonl --only tools --mode strict`,
		Args: takes(1, 1), ValidArgsFunction: completeTargetThen(nil),
	}
	cmd.Flags().StringVar(&d.against, "against", "", "\"before\" is this `FILE`: a snapshot or a recording")
	cmd.Flags().StringVar(&d.with, "with", "", "\"before\" is this `TARGET`")
	cmd.Flags().StringVar(&d.mode, "mode", "compatible", "`MODE` compatible fails on breaking changes, and strict on any")
	completeFlag(cmd, "mode", "compatible", "strict")
	d.only = addOnlyFlag(cmd)
	d.flags = addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		d.surfaces, err = catalog.Choose(*d.only)
		switch {
		case err != nil:
			return err
		case (d.against == "") == (d.with == ""):
			return errors.New("say what to compare with: one of --against FILE and --with TARGET")
		case d.mode != "compatible" && d.mode != "strict":
			return fmt.Errorf("--mode must be compatible or strict, not %q", d.mode)
		}
		return d.run(cmd.Context(), args[0])
	}
	return cmd
}

func (d *differ) run(ctx context.Context, word string) error {
	spec, err := target.Parse(word)
	if err == nil {
		spec, err = d.flags.apply(spec)
	}
	if err != nil {
		return err
	}
	before, err := d.before(ctx, spec)
	if err != nil {
		return err
	}
	if len(*d.only) == 0 {
		d.surfaces = before.Surfaces()
	}
	for _, surface := range d.surfaces {
		if !slices.Contains(before.Surfaces(), surface) {
			return fmt.Errorf("--only names %s, which %s does not hold; make the snapshot again", surface.Name, d.against)
		}
	}
	after, err := d.take(ctx, spec, d.flags.record)
	if err != nil {
		return err
	}
	report := catalog.Diff(before, after, d.mode == "strict")
	return d.printGate(report.OK, wire.Marshal(report), func(out screen) string { return diffText(out, report) })
}

func (d *differ) before(ctx context.Context, after target.Spec) (catalog.Snapshot, error) {
	if d.against != "" {
		path, err := recordingPath(d.against)
		if err != nil {
			return catalog.Snapshot{}, errors.New("--against takes a snapshot or a recording; give a live target to --with")
		}
		if path == d.against {
			snapshot, err := catalog.Read(path)
			if err == nil || !d.opensAsRecording(path) {
				return snapshot, err
			}
		}
		return d.take(ctx, target.Spec{Path: path}, "")
	}
	spec, err := target.Parse(d.with)
	if err != nil {
		return catalog.Snapshot{}, err
	}
	adjust := d.flags.apply
	if spec.Kind() == target.HTTP && after.Kind() == target.HTTP && !spec.SharesOrigin(after) {
		adjust = d.flags.tune
	}
	spec, err = adjust(spec)
	if err != nil {
		return catalog.Snapshot{}, err
	}
	return d.take(ctx, spec, "")
}

func (d *differ) opensAsRecording(path string) bool {
	log, err := d.flags.redaction.OpenRecording(path)
	return err == nil && log.Close() == nil
}

func (d *differ) take(ctx context.Context, spec target.Spec, record string) (snapshot catalog.Snapshot, err error) {
	options, err := d.options(d.flags)
	if err != nil {
		return snapshot, err
	}
	options.Record, options.LogLevel = record, ""
	err = d.withSession(ctx, spec, options, func(s *session.Session) (err error) {
		snapshot, err = catalog.Take(ctx, s, d.surfaces)
		return err
	})
	return snapshot, err
}

func diffText(out screen, report catalog.Report) string {
	if len(report.Changes) == 0 {
		return "No changes."
	}
	var text strings.Builder
	breaking, item := 0, ""
	for _, change := range report.Changes {
		heading := change.Surface + ": " + out.paint(cyan, display.Line(change.Name))
		if heading != item {
			item = heading
			fmt.Fprintln(&text, heading)
		}
		label := out.paint(dim, "compatible")
		if change.Breaking {
			label = out.paint(red, "breaking  ")
			breaking++
		}
		fmt.Fprintf(&text, "  %s  %s\n", label, display.Line(change.Detail))
	}
	fmt.Fprintf(&text, "\n%s, %d breaking.", display.Count(len(report.Changes), "change"), breaking)
	if !report.OK && breaking == 0 {
		text.WriteString(" Strict mode fails on any change.")
	}
	return text.String()
}
