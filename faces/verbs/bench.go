package verbs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/load"
	"mcpg/target/wire"
)

func (a *app) benchCommand() *cobra.Command {
	var options load.Options
	cmd := &cobra.Command{
		Use:   "bench TARGET TOOL [KEY=VALUE…]",
		Short: "Measure a tool's latency and throughput",
		Long: `Call one tool many times on one connection, with arguments as for call, and show how long the
calls took. With --rate, calls are due at even intervals, and each is timed from when it was due,
so that a stall counts against every call that it held up. The exit code is 5 if a call fails.`,
		Example: `  mcpg inspector bench demo search_products query=grinder
  mcpg inspector bench 'stdio:node server.js' search_products query=grinder --calls 5000 --concurrency 8
  mcpg inspector bench https://example.com/mcp search_products query=grinder --rate 50 --json`,
		Args:              takes(2, unlimited),
		ValidArgsFunction: completeInvocation(wire.Tools),
	}
	cmd.Flags().IntVar(&options.Calls, "calls", 100, "make `N` calls")
	cmd.Flags().IntVar(&options.Concurrency, "concurrency", 0, "keep up to `N` calls in flight (default 1, or with --rate 1000)")
	cmd.Flags().Float64Var(&options.Rate, "rate", 0, "send `N` calls a second (default: each as soon as another ends)")
	cmd.Flags().BoolVar(&options.IncludeWrites, "include-writes", false, "call the tool even if it is not read-only")
	argsFlag := addArgsFlag(cmd)
	return a.connected(cmd, oneShot{
		quiet: true,
		prepare: func(args []string, opening *session.Options) (err error) {
			if cmd.Flags().Changed("concurrency") && options.Concurrency == 0 || cmd.Flags().Changed("rate") && options.Rate == 0 {
				return errors.New("--concurrency and --rate must be above 0")
			}
			if err := options.Check(); err != nil {
				return err
			}
			// A person's answers would be timed, and each call would repeat the server's logs.
			opening.Ask = nil
			opening.OnNotification = nil
			options.Tool = args[0]
			options.Words = args[1:]
			options.Arguments, options.Files, err = a.readArguments(cmd, *argsFlag, options.Words)
			return err
		},
		work: func(ctx context.Context, s *session.Session, _ []string) error { return a.bench(ctx, s, options) },
	})
}

func (a *app) bench(ctx context.Context, s *session.Session, options load.Options) error {
	options.OnWarning = a.console.warn
	options.OnProgress = func(done, failed int) {
		message := fmt.Sprintf("%s, %d failed", display.Count(done, "call"), failed)
		a.console.progress(session.Progress{Progress: float64(done), Total: float64(options.Calls), Message: message})
	}
	if options.Rate == 0 && options.Concurrency <= 1 {
		// One call at a time gains nothing from more threads, and waking them would be timed as the server's latency.
		runtime.GOMAXPROCS(1)
	}
	report, err := load.Run(ctx, s, options)
	if err != nil && (report.Calls == 0 || a.json) {
		return err
	}
	// After Ctrl-C, a person still sees what was measured.
	printErr := a.printGate(report.OK, wire.Marshal(report), func(out screen) string { return benchText(out, report, options.Calls) })
	return cmp.Or(err, printErr)
}

func benchText(out screen, report load.Report, wanted int) string {
	pace := fmt.Sprintf("%d at a time", report.Concurrency)
	if report.Rate > 0 {
		pace = fmt.Sprintf("due at %v a second and timed from then", report.Rate)
	}
	lines := []string{
		fmt.Sprintf("%s of %s, %s", display.Count(report.Calls, "call"), display.Line(report.Tool), pace),
		fmt.Sprintf("%.1f a second over %s, %d failed", report.PerSecond, display.Milliseconds(report.DurationMs), report.Errors),
		"",
		fmt.Sprintf("p50 %s   p95 %s   p99 %s   max %s", display.Milliseconds(report.P50Ms), display.Milliseconds(report.P95Ms),
			display.Milliseconds(report.P99Ms), display.Milliseconds(report.MaxMs)),
		"",
	}
	lines = append(lines, histogramLines(report.Histogram)...)
	if report.Errors > 0 || report.Calls < wanted {
		lines = append(lines, "")
	}
	unlisted := report.Errors
	for _, failure := range report.Failures {
		unlisted -= failure.Calls
		lines = append(lines, fmt.Sprintf("%s %s", out.paint(red, fmt.Sprintf("%d × %s:", failure.Calls, failure.Status)), display.Safe(failure.Message)))
	}
	if unlisted > 0 {
		lines = append(lines, fmt.Sprintf("and %d that failed in other words", unlisted))
	}
	if report.Calls < wanted {
		lines = append(lines, out.paint(yellow, fmt.Sprintf("The run ended after %d of %d calls.", report.Calls, wanted)))
	}
	return strings.Join(lines, "\n")
}

func histogramLines(buckets []load.Bucket) []string {
	const widestBar = 40
	most := 1
	for _, bucket := range buckets {
		most = max(most, bucket.Calls)
	}
	digits := len(fmt.Sprint(most))
	var lines []string
	for _, bucket := range buckets {
		// Rounding up keeps a single slow call in sight.
		bar := strings.Repeat("█", (bucket.Calls*widestBar+most-1)/most)
		line := fmt.Sprintf("up to %6v ms  %*d  %s", bucket.UpToMs, digits, bucket.Calls, bar)
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}
