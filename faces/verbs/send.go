package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func (a *app) sendCommand() *cobra.Command {
	var paramsFlag string
	var params wire.JSON
	cmd := &cobra.Command{
		Use:   "send TARGET METHOD",
		Short: "Send any request, and print its raw result",
		Long: `Send one request after the handshake, and print the first result: pages, input_required
rounds and tasks are not followed. A method under notifications/ is sent as a notification.`,
		Example: `  mcpg inspector send demo tools/list
  mcpg inspector send demo resources/read --params '{"uri":"shop://policies/returns"}'`,
		Args: takes(2, 2),
	}
	cmd.Flags().StringVar(&paramsFlag, "params", "", "the params as `JSON`, @FILE or @- for stdin")
	return a.connected(cmd, oneShot{
		quiet: true,
		prepare: func([]string, *session.Options) (err error) {
			params, err = a.jsonFlag("--params", paramsFlag)
			return err
		},
		work: func(ctx context.Context, s *session.Session, args []string) error {
			send := func(ctx context.Context) (wire.JSON, error) { return s.Send(ctx, args[0], params, a.console.progress) }
			return a.printOutcome("", service.InvokeRaw(ctx, send))
		},
	})
}
