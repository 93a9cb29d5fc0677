package verbs

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/analysis/otlp"
	"mcpg/session/proxy"
	"mcpg/session/proxy/policy"
	"mcpg/session/proxy/runid"
	"mcpg/target"
	"mcpg/target/wire"
)

const runVariable = "MCPG_INSPECTOR_RUN"

type recordFlags struct {
	*targetFlags
	options proxy.Options
	policy  string
	wrapped wrappedFlags
	listen  listenFlags
	push    pushFlags

	otlp         bool
	otlpEndpoint string
	otlpPayloads bool
}

func (a *app) recordCommand() *cobra.Command {
	f := &recordFlags{}
	cmd := &cobra.Command{
		Use:   "record (-o FILE | --library DIR) (TARGET | 'COMMAND ARG…' | -- COMMAND ARG…)",
		Short: "Record a real client through a transparent proxy",
		Long: `Stand between a client and its server, and record all that passes, redacted.

Put this command in the client's config in the server's place; it exits with the server's code.
Or give --listen, and point the client at the URL that this prints. Either way the server may be
a command or a URL. A URL with no --listen also gets a free port, until a client speaks on stdin.
With --policy, tool calls are allowed, flagged, blocked or held for approval, and tools hidden.`,
		Example: `  mcpg inspector record -o session.jsonl -- npx mcp-server-everything
  mcpg inspector record --library sessions --policy policy.yaml --agent cleaner -- node server.js
  mcpg inspector record --library sessions --push https://mcpg.example.com -- node server.js
  mcpg inspector record -o session.jsonl --listen 7847 https://example.com/mcp
  mcpg inspector record --library sessions --listen 7847 -- node server.js`,
		Args:              takes(1, unlimited),
		ValidArgsFunction: completeTargetThen(nil),
		RunE: func(cmd *cobra.Command, args []string) error {
			spec, err := proxiedTarget(args, cmd.ArgsLenAtDash())
			if err != nil {
				return err
			}
			return a.record(cmd.Context(), spec, f)
		},
	}
	set := cmd.Flags()
	set.StringVarP(&f.options.Output, "output", "o", "", "record everything in `FILE`")
	set.StringVar(&f.options.Library, "library", "", "record each session in a file of its own in `DIR`")
	set.StringVar(&f.policy, "policy", "", "enforce the policy in `FILE`")
	set.StringVar(&f.options.Agent, "agent", "", "the agent's `NAME` (default: the client's own)")
	set.StringVar(&f.options.Owner, "owner", "", "the `NAME` of the recording's owner (default: the system user)")
	set.StringVar(&f.options.Run, "run", "", "the `ID` of the run that the session is part of (default: "+runVariable+", else one for each client process)")
	set.BoolVar(&f.otlp, "otlp", false, "send a span for each step to the collector that OTEL_EXPORTER_OTLP_ENDPOINT names")
	set.StringVar(&f.otlpEndpoint, "otlp-endpoint", "", "send a span for each step to the OTLP/HTTP collector at `URL`")
	addPayloadsFlag(cmd, &f.otlpPayloads)
	f.push.add(cmd)
	f.wrapped.add(cmd)
	f.listen.add(cmd)
	f.targetFlags = addTargetFlags(cmd)
	// These shape a client, and here the client is someone else's. They are accepted, so that one set of flags fits every verb.
	hideFlags(cmd, "record", "protocol-version", "timeout-ms", "sampling-stub", "elicit-stub", "root", "log-level", "match", "ignore")
	return cmd
}

func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.Flags().MarkHidden(name))
	}
}

func proxiedTarget(args []string, dash int) (target.Spec, error) {
	switch {
	case dash == 0 && (len(args) > 1 || !target.IsTarget(args[0])):
		return target.FromWords(args)
	case len(args) > 1:
		return target.Spec{}, errors.New("give one target, or put -- before the server's command and its arguments")
	case target.IsTarget(args[0]):
		return target.Parse(args[0])
	}
	return target.ParseCommand(args[0])
}

func (a *app) record(ctx context.Context, spec target.Spec, f *recordFlags) error {
	spec, err := f.apply(f.wrapped.apply(spec))
	if err != nil {
		return err
	}
	if err := spec.Await(ctx); err != nil {
		return err
	}
	options := f.options
	options.Server = f.wrapped.server
	options.Output = cmp.Or(options.Output, f.record)
	options.Redaction = f.redaction
	options.MaxFrameBytes = f.maxFrameBytes
	options.OnNotice = func(text string) { a.console.line("mcpg: " + display.Line(text)) }
	options.Run = cmp.Or(options.Run, os.Getenv(runVariable))
	side := a.clientSideOf(spec, f)
	stdioRun := func() string { return runOfClient(options) }
	// The header of an -o file is written before it is known which side the client comes on.
	if side == onStdio || side == onEither && options.Output != "" {
		options.Run = stdioRun()
	}
	if f.wire {
		options.OnWire = func(_ string, frame wire.Frame) { a.console.frame(frame) }
	}
	if f.set.Changed("policy") {
		options.Policy, err = policy.Load(f.policy)
		if err != nil {
			return err
		}
	}
	if f.otlp || f.otlpEndpoint != "" {
		sender, err := otlp.NewSender(f.otlpEndpoint, f.otlpPayloads, options.OnNotice)
		if err != nil {
			return err
		}
		defer sender.Close()
		options.Watch = sender.Watch
	} else if f.otlpPayloads {
		return errors.New("--otlp-payloads needs --otlp-endpoint or --otlp")
	}
	if f.set.Changed("push") {
		sender, err := f.startPushing(options)
		if err != nil {
			return err
		}
		defer sender.Close()
		options.Centre = sender
	} else if err := f.push.refuseWithout("--push URL"); err != nil {
		return err
	}
	p, err := proxy.New(spec, options)
	if err != nil {
		return err
	}
	seesRun := options.Library != "" && (options.Run != "" || side == onEither)
	if options.Policy != nil && options.Policy.LooksAtRun() && !seesRun {
		options.OnNotice(proxy.WhyRunIsUnseen(options.Library) + ", so carries and after count against every call")
	}
	switch {
	case side == onStdio:
		return a.relay(a.In, p.Relay)
	case side == onEither:
		return a.recordHTTP(ctx, p, f.listen, stdioRun)
	case spec.Kind() == target.HTTP:
		return a.recordHTTP(ctx, p, f.listen, nil)
	}
	return a.recordCommandOverHTTP(ctx, p, f.listen)
}

// runOfClient returns the run of a client on stdio.
func runOfClient(options proxy.Options) string {
	if options.Run != "" {
		return options.Run
	}
	run, err := runid.OfClient(options.Agent)
	if err != nil {
		options.OnNotice(err.Error() + "; this session is a run of its own unless you give --run")
	}
	return run
}
