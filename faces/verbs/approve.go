package verbs

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/proxy/approval"
	"mcpg/target/base/system"
	"mcpg/target/wire"
)

func (a *app) approveCommand() *cobra.Command {
	var deny bool
	var reason string
	cmd := &cobra.Command{
		Use:   "approve DIR|REC ID",
		Short: "Release or deny a call that a policy is holding",
		Long: `Answer a held call, by the id that its recorder printed. Who decided, when and why goes in the
recording. An id is good once, and only while its recorder runs.`,
		Example: `  mcpg inspector approve session.jsonl k3x7qa2mw5ne
  mcpg inspector approve sessions k3x7qa2mw5ne --deny --reason 'Wrong customer'`,
		Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			place, err := recordingPath(args[0])
			if err != nil {
				return err
			}
			answer := approval.Answer{ID: args[1], Approve: !deny, By: cmp.Or(system.User(), "unknown"), Reason: reason}
			decided, err := approval.Decide(cmd.Context(), place, answer)
			if err != nil {
				return err
			}
			return a.print(wire.Marshal(decided), func(screen) string {
				return display.Line(fmt.Sprintf("The call to %s was %s", decided.Tool, decided.Describe()))
			})
		},
	}
	cmd.Flags().BoolVar(&deny, "deny", false, "deny the call")
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that is recorded, and given to the agent on a denial")
	return cmd
}
