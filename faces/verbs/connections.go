package verbs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/holder"
	"mcpg/target"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

func (a *app) connectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "connect NAME TARGET",
		Short: "Keep a server open in the background, as the target @NAME",
		Long: `Start or reach a server, and keep its session open so that its state lasts from one command to the next.
@NAME is then a target for every verb, and a recording for timeline and export. The stubs and
roots given here answer when a caller has none, and nobody is there to ask.

` + targetHelp,
		Example: `  mcpg inspector connect shop demo --record session.jsonl
  mcpg inspector call @shop search_products query=grinder
  mcpg inspector connect dev 'stdio:node server.js' --watch src`,
		Args: takes(2, 2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) != 1 {
				return nil, wholeWord
			}
			return completeTarget(typed)
		},
	}
	idle := cmd.Flags().Duration("idle", holder.DefaultIdle, "end the connection after `DURATION` without a caller; 0 for never")
	watched := addWatchFlag(cmd)
	flags := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings := holder.Settings{Name: strings.TrimPrefix(args[0], "@"), Idle: *idle}
		spec, err := target.Parse(args[1])
		if err != nil {
			return err
		}
		settings.Spec, err = flags.apply(spec)
		if err != nil {
			return err
		}
		settings.Options, err = a.options(flags)
		if err != nil {
			return err
		}
		settings.Options.Watch = *watched
		return a.connect(cmd.Context(), settings)
	}
	return cmd
}

func addWatchFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("watch", nil, "stdio: restart the server when the file or folder at `PATH` changes")
}

func (a *app) connect(ctx context.Context, settings holder.Settings) error {
	started, err := holder.Start(ctx, settings, "inspector", "hold", settings.Name)
	if err != nil {
		return err
	}
	return a.print(wire.Marshal(started), func(screen) string {
		server := strings.TrimSpace(started.ServerInfo.Get("name").Text() + " " + started.ServerInfo.Get("version").Text())
		return display.Line(fmt.Sprintf("@%s is connected to %s (protocol %s)", started.Name, server, started.ProtocolVersion))
	})
}

// holdCommand is the process that connect starts. Its argument is only there to be seen in a list of processes.
func (a *app) holdCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hold NAME", Hidden: true, Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, _ []string) error { return holder.Run(cmd.Context(), a.In, a.Out) },
	}
}

type connectionRow struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	State   string `json:"state"`
	PID     int    `json:"pid"`
	Release string `json:"release,omitempty"`
	Error   string `json:"error,omitempty"`
}

func (a *app) connectionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "connections",
		Short:   "List the connections that are open",
		Long:    "List what connect has opened, with the process that holds each. The state is ready, connecting, failed or unresponsive.",
		Example: "  mcpg inspector connections --json",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			statuses, err := shared.All()
			if err != nil {
				return err
			}
			rows := []connectionRow{}
			for _, status := range statuses {
				row := connectionRow{Name: status.Name, Address: status.Address, State: status.State, PID: status.PID, Release: status.Release}
				if status.Failure != nil {
					row.Error = status.Failure.Message
				}
				rows = append(rows, row)
			}
			return a.print(wire.EmptyObject.With("connections", wire.Marshal(rows)), func(screen) string { return describeConnections(rows) })
		},
	}
}

func describeConnections(rows []connectionRow) string {
	if len(rows) == 0 {
		return "No connection is open."
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTATE\tPID\tTARGET")
	for _, row := range rows {
		fmt.Fprintf(table, "@%s\t%s\t%d\t%s\n", display.Line(row.Name), display.Line(row.State), row.PID, display.Line(row.Address))
	}
	_ = table.Flush() // a Builder cannot fail
	for _, row := range rows {
		if row.Error != "" {
			text.WriteString(display.Safe("\n@"+row.Name+": "+row.Error) + "\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func (a *app) disconnectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "disconnect (NAME… | --all)",
		Short:   "End connections, and their servers",
		Long:    "End what connect has opened. It returns once each server has ended and its recording is whole.",
		Example: "  mcpg inspector disconnect shop\n  mcpg inspector disconnect --all",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return shared.Names(), wholeWord
		},
	}
	all := cmd.Flags().Bool("all", false, "end every connection")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *all == (len(args) > 0) {
			return errors.New("give either names or --all; usage: " + cmd.UseLine())
		}
		if *all {
			args = shared.Names()
		}
		ended, err := disconnect(cmd.Context(), args, *all)
		if err != nil && len(ended) > 0 {
			return fmt.Errorf("disconnected @%s, but %w", strings.Join(ended, ", @"), err)
		}
		if err != nil {
			return err
		}
		return a.print(wire.EmptyObject.With("disconnected", wire.Marshal(ended)), func(screen) string {
			if len(ended) == 0 {
				return "No connection is open."
			}
			return display.Line("Disconnected @" + strings.Join(ended, ", @"))
		})
	}
	return cmd
}

// disconnect ends connections all at once, as each may wait for its server. It returns those that it ended.
func disconnect(ctx context.Context, words []string, mayBeGone bool) ([]string, error) {
	var names []string
	for _, word := range words {
		name := strings.TrimPrefix(word, "@")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	errs := make([]error, len(names))
	var stopping sync.WaitGroup
	for i, name := range names {
		stopping.Go(func() { errs[i] = shared.Stop(ctx, name) })
	}
	stopping.Wait()
	ended := []string{}
	for i, name := range names {
		if errs[i] == nil {
			ended = append(ended, name)
		}
		if mayBeGone && errors.Is(errs[i], shared.ErrUnknown) {
			errs[i] = nil
		}
	}
	return ended, errors.Join(errs...)
}

// warnOfConnectFlags tells of flags that only connect can act on, since the server of @NAME is running already.
func (a *app) warnOfConnectFlags(spec target.Spec, flags *targetFlags) {
	if spec.Kind() != target.Shared {
		return
	}
	for _, name := range []string{"bearer", "header", "env", "cwd", "ca-cert", "tls-client-cert", "wait", "match", "max-frame-bytes"} {
		if flags.set.Changed(name) {
			a.console.warn(fmt.Sprintf("--%s has no effect on @%s, which is open already; give it to connect", name, spec.Connection))
		}
	}
	if len(flags.matching.Ignore) > 0 {
		a.console.warn(fmt.Sprintf("--ignore has no effect on @%s, which is open already; give it to connect", spec.Connection))
	}
	for _, name := range []string{"redact-key", "redact-pattern"} {
		if flags.set.Changed(name) {
			a.console.warn(fmt.Sprintf("--%s masks only what this command writes, and not the log of @%s; give it to connect for that", name, spec.Connection))
		}
	}
}
