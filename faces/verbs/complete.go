package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func (a *app) completeCommand() *cobra.Command {
	var params wire.JSON
	var argsFlag string
	cmd := &cobra.Command{
		Use:   "complete TARGET prompt:NAME|resource:TEMPLATE ARGUMENT [VALUE]",
		Short: "Ask for completions of a prompt's or template's argument",
		Long:  "Ask the server how an argument that starts with VALUE could go on.",
		Example: `  mcpg inspector complete demo prompt:reply_to_customer tone f
  mcpg inspector complete demo 'resource:shop://orders/{id}' id`,
		Args: takes(3, 4),
	}
	cmd.Flags().StringVar(&argsFlag, "args", "", "the other arguments, already chosen, as `JSON`, @FILE or @-")
	return a.connected(cmd, oneShot{
		quiet: true,
		prepare: func(args []string, _ *session.Options) error {
			others, err := a.objectFlag("--args", argsFlag)
			if err == nil {
				args = append(args, "")
				params, err = session.CompletionParams(args[0], args[1], args[2], others)
			}
			return err
		},
		work: func(ctx context.Context, s *session.Session, _ []string) error {
			complete := func(ctx context.Context) (wire.JSON, error) { return s.Complete(ctx, params) }
			return a.printOutcome("completion/complete", service.InvokeRaw(ctx, complete))
		},
	})
}
