package verbs

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"mcpg/faces/client"
	"mcpg/faces/display"
	"mcpg/faces/tui"
	"mcpg/session"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target"
)

func (a *app) tuiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tui [--target TARGET]… [--library DIR] [--attach URL]",
		Short: "Browse targets in the terminal",
		Long: `Call tools, read resources, watch the wire and step through a timeline, full screen. ? lists the keys,
and w writes a recording. More targets can be added there, and the flags hold for them too. --bearer and
--header go only to the origins given with --target, or else to the first one added.

` + targetHelp,
		Example: `  mcpg inspector tui --target demo
  mcpg inspector tui --target recording:session.jsonl
  mcpg inspector tui --library sessions
  mcpg inspector tui --attach 'http://127.0.0.1:7846/?token=…'`,
		Args: cobra.ArbitraryArgs,
	}
	attach := cmd.Flags().String("attach", "", "drive the targets and library of the running serve that printed this `URL`")
	dir := cmd.Flags().String("library", "", "review the recordings in `DIR`, and answer their held calls")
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
		if cmd.Flags().Changed("library") && *dir == "" {
			return errors.New("--library is empty; give it a path")
		}
		return a.browseLocally(cmd.Context(), flags, *dir)
	}
	return cmd
}

func (a *app) browseLocally(ctx context.Context, flags *hubFlags, dir string) (err error) {
	// The heap is mostly the index of a log, which is cheap to mark and too large to let double.
	debug.SetGCPercent(25)
	var reviewed library.Client
	if dir != "" {
		lib, stop, openErr := watchLibrary(ctx, dir, library.Options{Redaction: flags.redaction})
		if openErr != nil {
			return openErr
		}
		reviewed = library.Local(lib)
		defer func() { err = errors.Join(err, stop()) }()
	}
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
	hub.Shared = flags.forAdded()
	err = a.browse(ctx, service.Local(hub), reviewed)
	err = errors.Join(err, hub.Close())
	if err != nil || flags.record == "" {
		return err
	}
	a.console.note("%s", display.Written(flags.record, first[0].Recorded()))
	return nil
}

// forAdded returns what lays the flags over a target that is added on screen.
// HTTP credentials stay with the origins that they were first used for.
func (f *hubFlags) forAdded() func(target.Spec, bool) (target.Spec, error) {
	var mu sync.Mutex
	return func(spec target.Spec, ofMany bool) (target.Spec, error) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case ofMany:
			return f.tune(spec)
		case spec.Kind() != target.HTTP:
		case len(f.credited) == 0:
			f.credited = append(f.credited, spec)
		case !slices.ContainsFunc(f.credited, spec.SharesOrigin):
			return f.tune(spec)
		}
		return f.apply(spec)
	}
}

func (a *app) browseAttached(cmd *cobra.Command, address string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "attach" && flag.Name != "json" {
			err = fmt.Errorf("with --attach the targets and library are serve's, so --%s belongs on its command line", flag.Name)
		}
	})
	if err != nil {
		return err
	}
	ctx, detach := context.WithCancel(cmd.Context())
	defer detach()
	serve, err := client.Attach(ctx, address)
	if err != nil {
		return err
	}
	return a.browse(ctx, serve, serve.Library())
}

func (a *app) browse(ctx context.Context, targets service.Client, reviewed library.Client) error {
	written, err := tui.Run(ctx, targets, reviewed, a.In, a.Out)
	for _, line := range written {
		a.console.note("%s", line)
	}
	return err
}
