package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target/wire"
)

func (a *app) logoutCommand() *cobra.Command {
	return a.connected(&cobra.Command{
		Use:     "logout TARGET",
		Short:   "Remove a server's saved login",
		Long:    "Remove the tokens and client saved for a server, and ask their issuer to revoke them.",
		Example: "  mcpg inspector logout https://example.com/mcp",
		Args:    takes(1, 1),
	}, oneShot{unconnected: true, aboutLogin: true, work: func(ctx context.Context, s *session.Session, _ []string) error {
		removed, err := s.Logout(ctx)
		if err != nil {
			return err
		}
		return a.print(wire.EmptyObject.With("removed", wire.Marshal(removed)), func(screen) string {
			if removed {
				return "Signed out of " + display.Line(s.Description().URL)
			}
			return "There is no saved login for " + display.Line(s.Description().URL)
		})
	}})
}
