package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func (a *app) readCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "read TARGET URI",
		Short: "Read a resource",
		Long:  "Read a resource. Binary contents are summarised; --save writes them as files, and --json has them in Base64.",
		Example: `  mcpg inspector read demo shop://policies/returns
  mcpg inspector read demo shop://orders/ord_7f3a91c2 --json`,
		Args:              takes(2, 2),
		ValidArgsFunction: completeInvocation(wire.Resources),
	}
	save := addSaveFlag(cmd)
	request := service.Request{Op: service.OpReadResource}
	return a.connected(cmd, oneShot{
		prepare: func(args []string, options *session.Options) error {
			request.Subject = args[0]
			options.WarnOfShapes = true
			request.WithStderr = !showsStderr(options)
			return save.prepare()
		},
		work: func(ctx context.Context, s *session.Session, _ []string) error {
			return a.invoke(ctx, s, request, save.dir)
		},
	})
}
