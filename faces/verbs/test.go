package verbs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/scenario"
	"mcpg/target"
	"mcpg/target/base/watch"
	"mcpg/target/wire"
)

type testFlags struct {
	*targetFlags
	target, only  string
	vars, watched []string
	format        *gateFormat
}

func (a *app) testCommand() *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:   "test (FILE|DIR)…",
		Short: "Run scenarios: calls in order, and what their results must be",
		Long: `Run the tests in YAML files, each on a connection of its own. The exit code is 5 if one fails.
Every file is read and checked before anything is started. A file looks like this:

  version: 1
  target: stdio:node server.js
  tests:
    - name: a total counts every item
      steps:
        - call: new_cart
          capture: {cart: structuredContent.id}
        - call: add
          arguments: {cart: "${cart}", price: 5}
        - call: total
          arguments: {cart: "${cart}"}
          expect:
            structuredContent.total: 5
            text: {contains: Total}

` + targetHelp,
		Example: `  mcpg inspector test tests/
  mcpg inspector test cart.yaml --target http://127.0.0.1:3000/mcp --format junit
  mcpg inspector test tests/ --only 'a total*' --watch src`,
		Args: takes(1, unlimited),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := f.format.validate(a.json); err != nil {
				return err
			}
			options, err := a.oneShotOptions(cmd, oneShot{quiet: true}, f.targetFlags, nil)
			if err != nil {
				return err
			}
			options.OnNotification = nil // a log message may quote a secret
			if len(f.watched) > 0 {
				return a.testOnChange(cmd.Context(), paths, &f, options)
			}
			return a.test(cmd.Context(), paths, &f, options)
		},
	}
	cmd.Flags().StringVar(&f.target, "target", "", "test this `TARGET`, and not the one that each file names")
	addRepeatedFlag(cmd.Flags(), &f.vars, "var", "give ${NAME} a value, as `NAME=VALUE`")
	cmd.Flags().StringVar(&f.only, "only", "*", "run only the tests whose names match `GLOB`")
	addRepeatedFlag(cmd.Flags(), &f.watched, "watch", "run again whenever `PATH` or a scenario changes, until Ctrl-C")
	f.format = addGateFormat(cmd)
	f.targetFlags = addTargetFlags(cmd)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("target", completeTargetThen(nil)))
	return a.reportingErrors(cmd, f.format)
}

// plans reads and checks every file.
func (f *testFlags) plans(paths []string) ([]*scenario.Plan, error) {
	vars, err := pairs("--var", f.vars, "=")
	if err != nil {
		return nil, err
	}
	var given *target.Spec
	if f.set.Changed("target") {
		spec, err := target.Parse(f.target)
		if err != nil {
			return nil, err
		}
		given = &spec
	}
	files, err := scenario.Load(paths)
	if err != nil {
		return nil, err
	}
	files, err = scenario.Only(files, f.only)
	if err != nil {
		return nil, err
	}
	if len(files) > 1 && f.record != "" {
		return nil, errors.New("--record writes the session of one scenario file; name just one")
	}
	plans := make([]*scenario.Plan, len(files))
	for i, file := range files {
		plans[i], err = file.Plan(given, scenario.Inputs{Variables: vars, Env: os.LookupEnv})
		if err != nil {
			return nil, err
		}
		plans[i].Target, err = f.apply(plans[i].Target)
		if err != nil {
			return nil, err
		}
	}
	return plans, nil
}

func (a *app) test(ctx context.Context, paths []string, f *testFlags, options session.Options) error {
	plans, err := f.plans(paths)
	if err != nil {
		return err
	}
	var report scenario.Report
	var printErr error
	for _, plan := range plans {
		err := plan.Run(ctx, options, func(result scenario.Result) {
			report.Add(result)
			if !a.json && f.format.name != junitFormat {
				printErr = a.print("", func(out screen) string { return testText(out, result) })
			}
		})
		if err := errors.Join(err, printErr); err != nil {
			return err
		}
	}
	return a.printGate(report.OK, wire.Marshal(report), func(screen) string {
		if f.format.takeJUnit() {
			return testJUnit(report)
		}
		return fmt.Sprintf("\n%d passed, %d failed.", report.Passed, report.Failed)
	})
}

// testOnChange runs the tests again after each change, until ctx ends.
func (a *app) testOnChange(ctx context.Context, paths []string, f *testFlags, options session.Options) error {
	if f.format.name == junitFormat || f.record != "" {
		return errors.New("--watch runs the tests many times, so it goes with neither --format junit nor --record")
	}
	watcher, err := watch.New(slices.Concat(f.watched, paths))
	if err != nil {
		return err
	}
	defer watcher.Close()
	for {
		err := a.test(ctx, paths, f, options)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// A mistake in a file or a server that does not start is reported, and may be mended next.
		if a.exit(err) == int(errClosedPipe) {
			return errClosedPipe
		}
		a.console.note("Watching for changes; Ctrl-C stops.")
		changed, err := watcher.Next(ctx)
		if err != nil {
			return err
		}
		watcher.Settle(ctx)
		a.console.note("\n%s changed.", changed)
	}
}

func testText(out screen, result scenario.Result) string {
	verdict := out.paint(green, "pass")
	if !result.OK {
		verdict = out.paint(red, "FAIL")
	}
	details := display.Line(result.File) + ", " + display.Milliseconds(result.DurationMs)
	lines := []string{verdict + "  " + display.Line(result.Name) + "  " + out.paint(dim, "("+details+")")}
	for _, line := range display.FailedTest(result) {
		switch {
		case strings.HasPrefix(line, "    -"):
			line = out.paint(red, line)
		case strings.HasPrefix(line, "    +"):
			line = out.paint(green, line)
		}
		lines = append(lines, "      "+line)
	}
	return strings.Join(lines, "\n")
}

func testJUnit(report scenario.Report) string {
	var cases []junitCase
	for _, result := range report.Tests {
		file := display.Line(result.File)
		entry := junitCase{Name: display.Line(result.Name), Class: file, File: file, Line: result.Line, Seconds: new(seconds(result.DurationMs / 1000))}
		if !result.OK {
			lines := display.FailedTest(result)
			entry.Failure = &junitMessage{Message: lines[0], Text: strings.Join(lines, "\n")}
		}
		cases = append(cases, entry)
	}
	return junit("mcpg test", cases)
}
