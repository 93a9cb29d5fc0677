package verbs

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/session/gate/rerun"
	"mcpg/target"
	"mcpg/target/wire"
)

func (a *app) rerunCommand() *cobra.Command {
	var options rerun.Options
	cmd := &cobra.Command{
		Use:   "rerun (RECORDING|DIR)… TARGET",
		Short: "Send a recording's calls to a server again, and compare the answers",
		Long: `Send the recorded calls in order, answer the server's questions as they were answered then, and
show what differs. Where a call used a value from an earlier result, it gets the new value.
Each recording gets a connection of its own. The exit code is 5 if an answer differs, or if none
of a recording's was compared.

` + targetHelp,
		Example: `  mcpg inspector rerun session.jsonl 'stdio:node server.js'
  mcpg inspector rerun session.jsonl demo --include-writes --ignore '**.created_at' --format junit
  mcpg inspector rerun recorded-tests demo --ignore-text 'took \d+ ms' --fail-on-skip`,
		Args: takes(2, unlimited),
	}
	addRepeatedFlag(cmd.Flags(), &options.Ignore, "ignore", "ignore differences at and below `PATH`, or STEP:PATH for one step; * is any one key, ** any number")
	addRepeatedFlag(cmd.Flags(), &options.IgnoreText, "ignore-text", "ignore differences in text that matches `REGEXP`")
	secrets := addSendingFlags(cmd, &options.Sending)
	cmd.Flags().BoolVar(&options.IncludeUnanswered, "include-unanswered", false, "also send calls that got no answer; they must get one now")
	cmd.Flags().BoolVar(&options.FailOnSkip, "fail-on-skip", false, "fail if any call is skipped")
	cmd.Flags().BoolVar(&options.Update, "update", false, "write the answers that differ to the recording")
	format := addGateFormat(cmd)
	flags := addTargetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := format.validate(a.json); err != nil {
			return err
		}
		last := len(args) - 1
		spec, opening, err := a.replayingTarget(cmd, flags, args[last])
		if err != nil {
			return err
		}
		options.Secrets, err = rerun.ParseSecrets(*secrets)
		if err != nil {
			return err
		}
		report, err := a.rerun(cmd.Context(), args[:last], spec, opening, options)
		if err != nil {
			return err
		}
		for _, warning := range report.Warnings {
			a.console.warn(warning)
		}
		return a.printGate(report.OK, wire.Marshal(report), func(out screen) string {
			if format.takeJUnit() {
				return rerunJUnit(report, options)
			}
			return rerunText(out, report, options)
		})
	}
	return a.reportingErrors(cmd, format)
}

// addSendingFlags adds the flags of a verb that sends recorded calls, and returns the words of --secret.
func addSendingFlags(cmd *cobra.Command, sending *rerun.Sending) *[]string {
	cmd.Flags().BoolVar(&sending.IncludeWrites, "include-writes", false, "also call tools that are not read-only")
	return cmd.Flags().StringArray("secret", nil, "the value behind a marker, as `KIND:N=VALUE` or 'KIND:N=${env:NAME}'")
}

// replayingTarget reads the target of a verb that sends recorded calls, and so connects by itself.
func (a *app) replayingTarget(cmd *cobra.Command, flags *targetFlags, text string) (target.Spec, session.Options, error) {
	verb := oneShot{quiet: true}
	specs, err := verb.targets(text, flags)
	if err != nil {
		return target.Spec{}, session.Options{}, err
	}
	a.warnOfConnectFlags(specs[0], flags)
	options, err := a.oneShotOptions(cmd, verb, flags, nil)
	return specs[0], options, err
}

func (a *app) rerun(ctx context.Context, recs []string, spec target.Spec, opening session.Options, options rerun.Options) (rerun.Report, error) {
	var paths []string
	for _, rec := range recs {
		path, err := recordingPath(rec)
		if err != nil {
			return rerun.Report{}, err
		}
		paths = append(paths, path)
	}
	suite, err := rerun.Open(ctx, paths, opening.Redaction, options)
	if err != nil {
		return rerun.Report{}, err
	}
	defer suite.Close()
	if opening.Record != "" && (len(suite.Tests) > 1 || options.Update) {
		return rerun.Report{}, errors.New("--record is for a run of one recording, without --update")
	}

	reports := make([]rerun.Report, len(suite.Tests))
	for i, test := range suite.Tests {
		own := opening
		test.Configure(&own)
		err := a.withSession(ctx, spec, own, func(s *session.Session) (err error) {
			reports[i], err = test.Run(ctx, s)
			return err
		})
		if err != nil {
			return rerun.Report{}, err
		}
	}
	return suite.Join(reports), nil
}
