package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/session/service"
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
		return a.invoke(ctx, s, service.Request{Op: service.OpReadResource, Subject: args[0]})
	}})
}
