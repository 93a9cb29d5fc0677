package verbs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/review/push"
	"mcpg/target/wire"
)

func (a *app) pushCommand() *cobra.Command {
	var centre centreFlags
	var options push.Options
	cmd := &cobra.Command{
		Use:   "push (DIR|REC)… URL",
		Short: "Send recordings to a team's library",
		Long: `Send what the library at URL lacks of each recording. The sessions belong to the token's user.
An admin's push also brings their sharing. It is safe to run again, and exits with 5 if a file failed.`,
		Example: `  mcpg inspector push sessions https://mcpg.example.com
  mcpg inspector push sessions https://mcpg.example.com --keep-owners`,
		Args: takes(2, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			last := len(args) - 1
			settings, err := centre.resolve(args[last])
			if err != nil {
				return err
			}
			return a.push(cmd.Context(), args[:last], settings, options)
		},
	}
	centre.add(cmd)
	cmd.Flags().BoolVar(&options.KeepOwners, "keep-owners", false, "as an admin, give each session to the owner that its file names")
	return cmd
}

func (a *app) push(ctx context.Context, args []string, settings push.Settings, options push.Options) error {
	var places []string
	for _, arg := range args {
		place, err := recordingPath(arg)
		if err != nil {
			return err
		}
		places = append(places, place)
	}
	client, err := push.NewClient(settings)
	if err != nil {
		return err
	}
	if a.console.terminal {
		options.OnProgress = a.fileProgress("sent")
	}
	report, err := client.Push(ctx, places, options)
	if err != nil && report.Pushed > 0 {
		return fmt.Errorf("%w; %d pushed until then, and running this again sends the rest", err, report.Pushed)
	}
	if err != nil {
		return err
	}
	err = a.print(wire.Marshal(report), func(out screen) string { return describePush(out, report) })
	if report.Failed > 0 {
		return errors.Join(err, errFailedResult)
	}
	return err
}

func describePush(out screen, report push.Report) string {
	var lines []string
	for _, failure := range report.Failures {
		lines = append(lines, out.paint(red, "failed")+" "+display.Line(failure.File+": "+failure.Error))
	}
	lines = append(lines, fmt.Sprintf("%d pushed, %d unchanged, %d failed", report.Pushed, report.Unchanged, report.Failed))
	if report.Deleted > 0 {
		lines = append(lines, fmt.Sprintf("The library has deleted %d of the unchanged, and does not take them back.", report.Deleted))
	}
	if report.Unshared > 0 {
		lines = append(lines, fmt.Sprintf("The sharing of %d was not sent, as only an admin can share.", report.Unshared))
	}
	return strings.Join(lines, "\n")
}
