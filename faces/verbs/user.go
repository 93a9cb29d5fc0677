package verbs

import (
	"errors"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/review/access"
	"mcpg/target/wire"
)

func (a *app) userCommand() *cobra.Command {
	var path, role string
	var audience access.Audience
	cmd := &cobra.Command{
		Use:   "user (add NAME | renew NAME | remove NAME | list) --access FILE",
		Short: "Manage who may sign in to serve --access",
		Long: `Add prints the user's token, once; the file holds only its hash. A running serve sees each
change at once. Renew gives a new token; remove also ends what was shared with the user. The roles:
  recorder      only pushes sessions, and sees nothing
  viewer        sees metadata, and never a payload
  investigator  also sees payloads, searches, exports and pushes
  approver      also decides on held calls
  admin         sees every session, shares, and works with targets, and so can start programs`,
		Example: `  mcpg inspector user add ana --role approver --access users.yaml
  mcpg inspector user add ci --role recorder --with ana --access users.yaml
  mcpg inspector user remove ana --access users.yaml`,
		Args:      takes(1, 2),
		ValidArgs: []string{"add", "renew", "remove", "list"},
		RunE: func(cmd *cobra.Command, args []string) error {
			file := access.File(path)
			action := args[0]
			switch {
			case path == "":
				return errors.New("name the access file with --access FILE")
			case action == "add" && len(args) == 2:
				return a.addUser(file, access.User{Name: args[1], Role: access.Role(role)}, audience)
			case action == "renew" && len(args) == 2:
				user, token, err := file.Renew(args[1])
				if err != nil {
					return err
				}
				return a.printToken("Renewed", user, token)
			case action == "remove" && len(args) == 2:
				removed, err := file.Remove(args[1])
				if err != nil {
					return err
				}
				return a.print(wire.Marshal(removed), func(screen) string { return display.Line("Removed " + removed.Name) })
			case action == "list" && len(args) == 1:
				return a.listUsers(file)
			}
			return errors.New("usage: " + cmd.UseLine())
		},
	}
	cmd.Flags().StringVar(&path, "access", "", "the access `FILE`; add makes it if need be")
	cmd.Flags().StringVar(&role, "role", string(access.Viewer), "the new user's `ROLE`")
	cmd.Flags().StringSliceVar(&audience.With, "with", nil, "share each session that the new user pushes with these `NAMES`")
	cmd.Flags().BoolVar(&audience.Public, "public", false, "show each session that the new user pushes to everyone signed in")
	return cmd
}

func (a *app) addUser(file access.File, user access.User, audience access.Audience) error {
	token, err := file.AddWithAudience(user, audience)
	if err != nil {
		return err
	}
	return a.printToken("Added", user, token)
}

func (a *app) printToken(did string, user access.User, token string) error {
	return a.print(wire.Marshal(user).With("token", wire.Quote(token)), func(screen) string {
		a.console.note("%s %s as %s. This token is shown only now:", did, user.Name, user.Role)
		return token
	})
}

func (a *app) listUsers(file access.File) error {
	users, err := file.Users()
	if err != nil {
		return err
	}
	return a.print(wire.EmptyObject.With("users", wire.Marshal(users)), func(out screen) string {
		return listed(out, columns(out, users, "Name\tRole", func(u access.User) []any { return []any{u.Name, u.Role} }), len(users), len(users), "users")
	})
}
