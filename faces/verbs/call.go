package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func (a *app) callCommand() *cobra.Command {
	return a.invoking(&cobra.Command{
		Use:   "call TARGET TOOL [KEY=VALUE…]",
		Short: "Call a tool",
		Long: `Call a tool. KEY=VALUE is typed by the tool's schema; KEY:=JSON is sent as it is.
Arguments that the schema would refuse get a warning, and are sent all the same.
A result with isError is printed, and the exit code is 5.`,
		Example: `  mcpg inspector call demo search_products query=grinder max_price=100
  mcpg inspector call demo refund_order id=ord_7f3a91c2 --elicit-stub '{"confirm":true}'
  mcpg inspector call https://example.com/mcp search_products --args @query.json --bearer "$TOKEN" --json`,
	}, wire.Tools, service.OpCallTool)
}

// invoking makes cmd a verb that runs a tool or prompt by name, with typed arguments.
func (a *app) invoking(cmd *cobra.Command, surface wire.Surface, op string) *cobra.Command {
	var argsFlag string
	var arguments wire.JSON
	cmd.Args = takes(2, unlimited)
	cmd.ValidArgsFunction = completeInvocation(surface)
	cmd.Flags().StringVar(&argsFlag, "args", "", "the arguments as `JSON`, @FILE or @- for stdin; KEY=VALUE goes on top")
	return a.connected(cmd, oneShot{
		prepare: func([]string, *session.Options) (err error) {
			arguments, err = a.objectFlag("--args", argsFlag)
			return err
		},
		work: func(ctx context.Context, s *session.Session, args []string) error {
			return a.invoke(ctx, s, service.Request{Op: op, Subject: args[0], Arguments: arguments, Words: args[1:]})
		},
	})
}

// invoke makes a call, and prints its outcome.
func (a *app) invoke(ctx context.Context, s *session.Session, request service.Request) error {
	request.OnProgress = a.console.progress
	request.OnWarning = func(problem schema.Problem) { a.console.warn(problem.Message) }
	outcome := service.Invoke(ctx, s, request)
	// The time differs from run to run, so only a person at a terminal is shown it.
	if a.console.terminal && !a.json && outcome.DurationMs != nil {
		defer a.console.note("%s", display.StatusLine(outcome))
	}
	return a.printOutcome(service.MethodOf(outcome.Op), outcome)
}

// printOutcome prints a method's result with its warnings, and fails if there is none or it reports an error.
func (a *app) printOutcome(method string, outcome service.Outcome) error {
	if err := outcome.Err(); err != nil {
		return err
	}
	for _, warning := range display.ResultWarnings(outcome) {
		a.console.warn(warning)
	}
	err := a.print(outcome.Answer(), func(screen) string { return display.Result(method, outcome.Result) })
	if err != nil || outcome.Status == service.StatusOK {
		return err
	}
	return a.reportToolError()
}
