package verbs

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"mcpg/faces/display"
	"mcpg/faces/tui"
	"mcpg/session"
)

func (a *app) tuiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tui [--target TARGET]… [--attach URL]",
		Short: "Browse targets in the terminal",
		Long:  "Call tools, read resources and watch the wire, full screen. ? lists the keys, and w writes a recording.\n\n" + targetHelp,
		Example: `  mcpg inspector tui --target demo
  mcpg inspector tui --target recording:session.jsonl
  mcpg inspector tui --attach 'http://127.0.0.1:7846/?token=…'`,
		Args: cobra.ArbitraryArgs,
	}
	attach := cmd.Flags().String("attach", "", "drive the targets of the running serve that printed this `URL`")
	flags := addHubFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return errors.New("tui takes each target after --target, as in: mcpg inspector tui --target demo")
		}
		if !term.IsTerminal(int(a.In.Fd())) || !term.IsTerminal(int(a.Out.Fd())) {
			return errors.New("tui needs a terminal (over SSH, use ssh -t); in a script, use list, call and the other verbs")
		}
		if cmd.Flags().Changed("attach") {
			return a.browseAttached(cmd, *attach)
		}
		return a.browseLocally(cmd.Context(), flags)
	}
	return cmd
}

func (a *app) browseLocally(ctx context.Context, flags *hubFlags) error {
	// The heap is mostly the index of a log, which is cheap to mark and too large to let double.
	debug.SetGCPercent(25)
	hub, err := a.openHub(ctx, flags, func(options *session.Options) {
		// Frames would be printed over the screen, which has them anyway.
		if term.IsTerminal(int(a.Err.Fd())) {
			options.OnWire = nil
		}
	})
	if err != nil {
		return err
	}
	first := hub.Targets()
	if err := errors.Join(a.browse(ctx, tui.Local(hub)), hub.Close()); err != nil || flags.record == "" {
		return err
	}
	a.console.note("%s", display.Written(flags.record, first[0].Recorded()))
	return nil
}

func (a *app) browseAttached(cmd *cobra.Command, address string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "attach" && flag.Name != "json" {
			err = fmt.Errorf("with --attach the targets are serve's, so --%s belongs on its command line", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	ctx, detach := context.WithCancel(cmd.Context())
	defer detach()
	backend, err := tui.Attach(ctx, address)
	if err != nil {
		return err
	}
	return a.browse(ctx, backend)
}

func (a *app) browse(ctx context.Context, backend tui.Backend) error {
	written, err := tui.Run(ctx, backend, a.In, a.Out)
	for _, line := range written {
		a.console.note("%s", line)
	}
	return err
}
