package verbs

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// oneShot is a verb that connects to the target in its first argument, does
// its work, and cleans up.
type oneShot struct {
	// quiet is set for a verb that makes the server do nothing worth logging.
	quiet bool
	// unconnected is set for a verb that connects by itself, if at all.
	unconnected bool
	// aboutLogin is set for a verb that looks through a wrapped entry, to the URL behind it.
	aboutLogin bool
	// prepare, if set, checks the other arguments before anything is started.
	prepare func(args []string, options *session.Options) error
	work    func(ctx context.Context, s *session.Session, args []string) error
	// report takes the place of work in a verb that can go through all the servers of a config file.
	report func(ctx context.Context, s *session.Session, args []string) (serverReport, error)
	// format is set for such a verb if it can print JUnit.
	format *gateFormat
}

// connected makes cmd run a one-shot verb, and gives it the flags of a target.
func (a *app) connected(cmd *cobra.Command, verb oneShot) *cobra.Command {
	flags := addTargetFlags(cmd)
	cmd.Long += "\n\n" + targetHelp
	cmd.ValidArgsFunction = completeTargetThen(cmd.ValidArgsFunction)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		specs, err := verb.targets(args[0], flags)
		if err != nil {
			return err
		}
		options, err := a.oneShotOptions(cmd, verb, flags, args[1:])
		if err != nil {
			return err
		}
		a.warnOfConnectFlags(specs[0], flags)
		if len(specs) > 1 {
			return a.reportOnEach(cmd.Context(), specs, options, verb, args[1:])
		}
		run := a.withSession
		if verb.unconnected {
			run = a.withIdleSession
		}
		return run(cmd.Context(), specs[0], options, func(s *session.Session) error {
			if verb.work != nil {
				return verb.work(cmd.Context(), s, args[1:])
			}
			report, err := verb.report(cmd.Context(), s, args[1:])
			if err != nil {
				return err
			}
			return a.printReport(verb, report)
		})
	}
	return cmd
}

func (a *app) oneShotOptions(cmd *cobra.Command, verb oneShot, flags *targetFlags, args []string) (session.Options, error) {
	options, err := a.options(flags)
	if err != nil {
		return options, err
	}
	options.Ask = a.terminalAsker()
	options.OnNotification = a.showLog
	if options.Ask != nil && os.Getenv("CI") == "" {
		options.SignIn = a.openSignIn
	}
	if verb.quiet && !cmd.Flags().Changed("log-level") {
		options.LogLevel = ""
	}
	if verb.prepare == nil {
		return options, nil
	}
	if err := unlessStopped(cmd.Context(), func() error { return verb.prepare(args, &options) }); err != nil {
		return session.Options{}, err
	}
	return options, nil
}

// unlessStopped lets Ctrl-C end work that cannot be cancelled, such as reading a terminal or a pipe.
func unlessStopped(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// withSession connects, runs work, and closes the session whatever happens.
func (a *app) withSession(ctx context.Context, spec target.Spec, options session.Options, work func(*session.Session) error) error {
	return a.withIdleSession(ctx, spec, options, func(s *session.Session) error {
		if err := s.Connect(ctx); err != nil {
			return err
		}
		err := work(s)
		if options.Record != "" && ctx.Err() == nil && !fault.Is(err, fault.Timeout) {
			s.RoundOut(ctx)
		}
		return err
	})
}

// withIdleSession is withSession without connecting.
func (a *app) withIdleSession(ctx context.Context, spec target.Spec, options session.Options, work func(*session.Session) error) error {
	s, err := session.New(ctx, spec, options)
	if err != nil {
		return err
	}
	err = work(s)
	if closeErr := s.Close(); closeErr != nil {
		_, printed := errors.AsType[silentExit](err)
		if err == nil || printed {
			return closeErr
		}
		a.console.warn(closeErr.Error())
	} else if options.Record != "" && !a.json {
		a.console.note("%s", display.Written(options.Record, s.Recorded()))
	}
	return err
}

func (a *app) showLog(message wire.Message) {
	if message.Method == "notifications/message" {
		a.console.note("log %s", display.Notification(message.Method, message.Params))
	}
}
