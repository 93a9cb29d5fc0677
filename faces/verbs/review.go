package verbs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/session/review/store/folder"
	"mcpg/target/wire"
)

// reviewView prints one view of a library.
type reviewView struct {
	name string
	show func(context.Context, *app, library.Reader, library.Query) error
	// showSent prints the view as a team's library has sent it.
	showSent func(*app, wire.JSON) error
}

func viewOf[Data any](name string, get func(library.Reader, context.Context, library.Query) (Data, error), describe func(screen, Data) string) reviewView {
	show := func(ctx context.Context, a *app, reader library.Reader, query library.Query) error {
		data, err := get(reader, ctx, query)
		if err != nil {
			return err
		}
		return a.print(wire.Marshal(data), func(out screen) string { return describe(out, data) })
	}
	return reviewView{name, show, func(a *app, sent wire.JSON) error { return printSent(a, sent, describe) }}
}

func (a *app) reviewCommand() *cobra.Command {
	views := []reviewView{
		viewOf("summary", library.Reader.Summary, describeDashboard),
		viewOf("sessions", library.Reader.Sessions, describeSessions),
		viewOf("runs", library.Reader.Runs, describeRuns),
		viewOf("approvals", library.Reader.Approvals, describeApprovals),
		viewOf("priorities", library.Reader.Priorities, describePriorities),
		viewOf("alerts", library.Reader.Alerts, describeAlerts),
		viewOf("shares", library.Reader.Shares, describeShares),
		viewOf("auth-posture", library.Reader.Posture, describePosture),
		viewOf("sample", library.Reader.Sample, describeSample),
	}
	var names []string
	for _, view := range views {
		names = append(names, view.name)
	}
	var query library.Query
	var centre centreFlags
	cmd := &cobra.Command{
		Use:   "review DIR|URL [" + strings.Join(names, "|") + "]",
		Short: "Sum up a folder of recordings, and say what to look at first",
		Long: `Show one view of the recordings in a folder and below it; the default is summary.
A cache, ` + folder.IndexName + `, is kept in the folder, and can be deleted at any time.
With a URL, the view is of a team's library, as far as your role there allows.`,
		Example: `  mcpg inspector review sessions
  mcpg inspector review sessions runs
  mcpg inspector review sessions priorities --limit 5
  mcpg inspector review sessions sessions --filter 'decision:blocked since:7d' --json`,
		Args: takes(1, 2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return nil, cobra.ShellCompDirectiveFilterDirs
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			name := append(args, names[0])[1]
			at := slices.Index(names, name)
			if at < 0 {
				return fmt.Errorf("there is no view %q; choose from %s", name, strings.Join(names, ", "))
			}
			if push.IsURL(args[0]) {
				return a.reviewCentre(cmd.Context(), &centre, args[0], views[at], query)
			}
			return a.withLibrary(cmd.Context(), args[0], query, func(reader library.Reader) error {
				return views[at].show(cmd.Context(), a, reader, query)
			})
		},
	}
	addQueryFlags(cmd, &query, "list at most `N` rows")
	centre.add(cmd)
	return cmd
}

func (a *app) reviewCentre(ctx context.Context, f *centreFlags, address string, view reviewView, query library.Query) error {
	centre, err := f.open(address)
	if err != nil {
		return err
	}
	sent, err := centre.View(ctx, view.name, query)
	if err != nil {
		return err
	}
	return view.showSent(a, sent)
}
