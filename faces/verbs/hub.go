package verbs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/base/fault"
)

var errRecordsOne = errors.New("--record writes one target's session, so it needs exactly one --target")

// hubFlags are the flags of a face that stays open on a set of targets.
type hubFlags struct {
	*targetFlags
	targets []string
	watched *[]string
	// credited holds the HTTP targets that the flags' credentials have gone to.
	credited []target.Spec
}

func addHubFlags(cmd *cobra.Command) *hubFlags {
	f := &hubFlags{}
	addRepeatedFlag(cmd.Flags(), &f.targets, "target", "connect to this `TARGET`; config:FILE adds all its servers, unconnected")
	f.watched = addWatchFlag(cmd)
	f.targetFlags = addTargetFlags(cmd)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("target", completeTargetThen(nil)))
	return f
}

// openHub adds the targets that the flags name, and starts connecting them.
func (a *app) openHub(ctx context.Context, f *hubFlags, adjust func(*session.Options)) (*service.Hub, error) {
	options, err := a.options(f.targetFlags)
	if err != nil {
		return nil, err
	}
	if options.Record != "" && len(f.targets) != 1 {
		return nil, errRecordsOne
	}
	options.Watch = *f.watched
	if err := f.checkWatch(); err != nil {
		return nil, err
	}
	adjust(&options)
	hub := service.NewHub(options)
	for _, text := range f.targets {
		if err := f.add(ctx, hub, text); err != nil {
			return nil, errors.Join(err, hub.Close())
		}
	}
	return hub, nil
}

// checkWatch refuses a --watch that could never restart anything. Without --target, servers are added later.
func (f *hubFlags) checkWatch() error {
	if len(*f.watched) == 0 {
		return nil
	}
	for _, path := range *f.watched {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("cannot watch %s: %w", path, fault.Cause(err))
		}
	}
	mayBeStdio := func(text string) bool {
		spec, err := target.Parse(text) // it fails for a config file with several servers
		return err != nil || spec.Kind() == target.Stdio
	}
	if len(f.targets) > 0 && !slices.ContainsFunc(f.targets, mayBeStdio) {
		return errors.New("--watch restarts a server that this command starts, so it needs a stdio target; for @NAME, give it to connect")
	}
	return nil
}

func (f *hubFlags) add(ctx context.Context, hub *service.Hub, text string) error {
	specs, whole, err := target.ParseAll(text)
	if err != nil {
		return err
	}
	if whole && f.record != "" {
		return errRecordsOne
	}
	// A credential given on the command line is not meant for every server in a file.
	lay := f.apply
	if whole {
		lay = f.tune
	}
	for _, spec := range specs {
		spec, err = lay(spec)
		if err != nil {
			return err
		}
		added, err := hub.Add(ctx, spec)
		if err != nil {
			return err
		}
		if !whole {
			added.ConnectSoon(ctx)
		}
		if !whole && spec.Kind() == target.HTTP {
			f.credited = append(f.credited, spec)
		}
	}
	return nil
}
