package verbs

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/push"
	"mcpg/target/base/system"
	"mcpg/target/wire"
)

func (a *app) approveCommand() *cobra.Command {
	var deny bool
	var reason string
	var centre centreFlags
	cmd := &cobra.Command{
		Use:   "approve DIR|REC|URL ID",
		Short: "Release or deny a call that a policy is holding",
		Long: `Answer a held call, by the id that its recorder printed. Who decided, when and why goes in the
recording. An id is good once, and only while its recorder runs. A recorder with --push takes
answers only from its team's library, so give that URL.`,
		Example: `  mcpg inspector approve session.jsonl k3x7qa2mw5ne
  mcpg inspector approve sessions k3x7qa2mw5ne --deny --reason 'Wrong customer'
  mcpg inspector approve https://mcpg.example.com k3x7qa2mw5ne`,
		Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			answer := approval.Answer{ID: args[1], Approve: !deny, By: cmp.Or(system.User(), "unknown"), Reason: reason}
			if push.IsURL(args[0]) {
				return a.approveAtCentre(cmd.Context(), &centre, args[0], answer)
			}
			place, err := recordingPath(args[0])
			if err != nil {
				return err
			}
			decided, err := approval.Decide(cmd.Context(), place, answer)
			if err != nil {
				return err
			}
			return a.printDecided(wire.Marshal(decided), decided)
		},
	}
	cmd.Flags().BoolVar(&deny, "deny", false, "deny the call")
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that is recorded, and given to the agent on a denial")
	centre.add(cmd)
	return cmd
}

func (a *app) printDecided(report wire.JSON, decided approval.Approval) error {
	return a.print(report, func(screen) string {
		return display.Line(fmt.Sprintf("The call to %s was %s", decided.Tool, decided.Describe()))
	})
}

// approveAtCentre answers in the name of the token's user.
func (a *app) approveAtCentre(ctx context.Context, f *centreFlags, address string, answer approval.Answer) error {
	centre, err := f.open(address)
	if err != nil {
		return err
	}
	row, err := centre.Decide(ctx, answer.ID, answer.Approve, answer.Reason)
	if err != nil {
		return err
	}
	decided := approval.Approval{
		ID: row.ID, Tool: row.Tool, Rule: row.Rule, Status: row.Status, By: row.DecidedBy, Reason: row.Reason,
		AskedMs: row.AskedAt.Time().UnixMilli(), ExpiresMs: row.ExpiresAt.Time().UnixMilli(), DecidedMs: row.DecidedAt.Time().UnixMilli(),
	}
	// A library places a call by its session and step, and not by its frame.
	report := wire.Marshal(decided).With("frame", "").With("sessionId", wire.Quote(row.SessionID)).With("step", wire.Marshal(row.Step))
	return a.printDecided(report, decided)
}
