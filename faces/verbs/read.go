package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/target/wire"
)

func (a *app) readCommand() *cobra.Command {
	return a.connected(&cobra.Command{
		Use:   "read TARGET URI",
		Short: "Read a resource",
		Long:  "Read a resource. Binary contents are summarised; --json has them in Base64.",
		Example: `  mcpg inspector read demo shop://policies/returns
  mcpg inspector read demo shop://orders/ord_7f3a91c2 --json`,
		Args:              takes(2, 2),
		ValidArgsFunction: completeInvocation(wire.Resources),
	}, oneShot{work: func(ctx context.Context, s *session.Session, args []string) error {
		result, err := s.Read(ctx, args[0], a.console.progress)
		if err != nil {
			return err
		}
		return a.printResult("resources/read", result)
	}})
}
