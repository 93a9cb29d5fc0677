package verbs

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/store/folder"
	"mcpg/target/wire"
)

func (a *app) shareCommand() *cobra.Command {
	var private, public bool
	var with []string
	cmd := &cobra.Command{
		Use:   "share REC (--private | --public | --with NAME…)",
		Short: "Say who may see a recording in a served library",
		Long: `Set who sees a session under serve --access, beside its owner and the admins. This replaces
what was set before, and takes effect without a restart.` + recordingHelp,
		Example: `  mcpg inspector share sessions/refunds.jsonl --with ana ben
  mcpg inspector share sessions/refunds.jsonl --private`,
		Args: takes(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			var sharing library.Sharing
			shared := cmd.Flags().Changed("with")
			switch {
			case shared && !private && !public:
				sharing = library.Sharing{Visibility: library.Shared, SharedWith: append(with, args[1:]...)}
			case shared || private == public:
				return errors.New("give exactly one of --private, --public and --with NAME")
			case len(args) > 1:
				return takes(1, 1)(cmd, args)
			case public:
				sharing.Visibility = library.Public
			default:
				sharing.Visibility = library.Private
			}
			return a.share(args[0], sharing)
		},
	}
	cmd.Flags().BoolVar(&private, "private", false, "nobody else")
	cmd.Flags().BoolVar(&public, "public", false, "everyone who is signed in")
	cmd.Flags().StringSliceVar(&with, "with", nil, "the users with these `NAME`s")
	return cmd
}

func (a *app) share(rec string, sharing library.Sharing) error {
	path, err := recordingPath(rec)
	if err != nil {
		return err
	}
	sharing, err = folder.WriteSharing(path, sharing, access.Local().Name)
	if err != nil {
		return err
	}
	return a.print(wire.Marshal(sharing).With("file", wire.Quote(path)), func(screen) string {
		return display.Line(path + " is now " + strings.TrimSuffix(string(sharing.Visibility)+" with "+strings.Join(sharing.SharedWith, ", "), " with "))
	})
}
