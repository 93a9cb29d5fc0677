package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/session/schema"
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
	}, wire.Tools, "tools/call", (*session.Session).CallTool)
}

// invoking makes cmd a verb that runs a tool or prompt by name, with typed arguments.
func (a *app) invoking(cmd *cobra.Command, surface wire.Surface, method string,
	invoke func(*session.Session, context.Context, session.Invocation) (wire.JSON, error),
) *cobra.Command {
	var argsFlag string
	var base wire.JSON
	cmd.Args, cmd.ValidArgsFunction = takes(2, unlimited), completeInvocation(surface)
	cmd.Flags().StringVar(&argsFlag, "args", "", "the arguments as `JSON`, @FILE or @- for stdin; KEY=VALUE goes on top")
	return a.connected(cmd, oneShot{
		prepare: func([]string, *session.Options) (err error) {
			base, err = a.objectFlag("--args", argsFlag)
			return err
		},
		work: func(ctx context.Context, s *session.Session, args []string) error {
			definition, err := s.Lookup(ctx, surface, args[0])
			if err != nil {
				return err
			}
			inputSchema := schema.InputSchema(surface, definition.Item)
			arguments, err := schema.Arguments(inputSchema, base, args[1:])
			if err != nil {
				return err
			}
			for _, problem := range append(schema.UnknownKeys(inputSchema, arguments), schema.Validate(inputSchema, arguments)...) {
				a.console.warn(problem.Message)
			}
			result, err := invoke(s, ctx, session.Invocation{
				Name: args[0], Arguments: arguments, Definition: &definition, OnProgress: a.console.progress,
			})
			if err != nil {
				return err
			}
			if definition.Doubt != "" {
				a.console.warn(definition.Doubt)
			}
			for _, problem := range session.OutputProblems(definition.Item, result) {
				a.console.warn("the result breaks the tool's outputSchema: " + problem.Message)
			}
			return a.printResult(method, result)
		},
	})
}
