package verbs

import (
	"context"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/gate/catalog"
	"mcpg/target/wire"
)

func addOnlyFlag(cmd *cobra.Command) *[]string {
	only := cmd.Flags().StringSlice("only", nil, "cover only this `LIST`: tools, resources, templates or prompts")
	completeFlag(cmd, "only", "tools", "resources", "templates", "prompts")
	return only
}

func (a *app) snapshotCommand() *cobra.Command {
	var surfaces []wire.Surface
	cmd := &cobra.Command{
		Use:   "snapshot TARGET",
		Short: "Print the whole catalog, for version control and diff",
		Long:  "Print every tool, resource, template and prompt as JSON: redacted, sorted and indented.\nA list that fails is an error.",
		Example: `  mcpg inspector snapshot demo > catalog.json
  mcpg inspector snapshot recording:session.jsonl --only tools`,
		Args: takes(1, 1),
	}
	only := addOnlyFlag(cmd)
	return a.connected(cmd, oneShot{
		quiet: true,
		prepare: func([]string, *session.Options) (err error) {
			surfaces, err = catalog.Choose(*only)
			return err
		},
		work: func(ctx context.Context, s *session.Session, _ []string) error {
			snapshot, err := catalog.Take(ctx, s, surfaces)
			if err != nil {
				return err
			}
			return a.print(snapshot.JSON, func(screen) string { return catalog.Indent(display.JSONLine(snapshot.JSON)) })
		},
	})
}
