package verbs

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target/wire"
)

func (a *app) watchCommand() *cobra.Command {
	var count int
	// watching ends when enough has been printed, or with why printing failed.
	watching, stop := context.WithCancelCause(context.Background())
	cmd := &cobra.Command{
		Use:   "watch TARGET [URI…]",
		Short: "Print a server's notifications as they come",
		Long: `Print log messages, list changes, and updates to the given resources, until Ctrl-C.
A recording gives the notifications that it holds, and is followed while it is being written.`,
		Example: `  mcpg inspector watch http://127.0.0.1:3000/mcp file:///project/config.json
  mcpg inspector watch recording:session.jsonl --json`,
		Args: takes(1, unlimited),
	}
	cmd.Flags().IntVar(&count, "count", 0, "stop after `N` notifications")
	return a.connected(cmd, oneShot{
		prepare: func(_ []string, options *session.Options) error {
			options.OnNotification = func(message wire.Message) {
				if watching.Err() != nil || message.Method == "notifications/subscriptions/acknowledged" {
					return
				}
				err := a.print(message.Raw, func(out screen) string {
					return out.paint(dim, time.Now().Format(time.TimeOnly)) + " " + display.Notification(message.Method, message.Params)
				})
				count--
				if err != nil || count == 0 {
					stop(err)
				}
			}
			return nil
		},
		work: func(ctx context.Context, s *session.Session, uris []string) error {
			defer stop(nil)
			defer context.AfterFunc(ctx, func() { stop(nil) })()
			err := s.Watch(watching, uris, func() { a.console.note("Watching; Ctrl-C stops.") })
			failure := context.Cause(watching)
			if failure != nil && !errors.Is(failure, context.Canceled) {
				return failure
			}
			return err
		},
	})
}
