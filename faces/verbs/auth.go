package verbs

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target/oauth"
	"mcpg/target/wire"
)

func (a *app) authCommand() *cobra.Command {
	return a.connected(&cobra.Command{
		Use:   "auth TARGET",
		Short: "Show each step of OAuth discovery, and where it breaks",
		Long: `Take the steps that a client takes to find out how to sign in, and try the saved login
or the credential given. It registers nothing and opens no browser. If a step fails, the exit code is 5.`,
		Example: "  mcpg inspector auth https://example.com/mcp",
		Args:    takes(1, 1),
	}, oneShot{quiet: true, unconnected: true, aboutLogin: true, work: func(ctx context.Context, s *session.Session, _ []string) error {
		report, err := s.AuthReport(ctx)
		if err != nil {
			return err
		}
		s.Flush()
		err = a.print(wire.Marshal(report), func(out screen) string { return describeAuth(out, report) })
		if err != nil || report.OK {
			return err
		}
		return errFailedResult
	}})
}

func describeAuth(out screen, report oauth.Report) string {
	const idWidth = len(oauth.StepResource)
	styles := map[oauth.Outcome]style{oauth.Pass: green, oauth.Warn: yellow, oauth.Fail: red, oauth.Skip: dim}
	var text strings.Builder
	for _, step := range report.Steps {
		fmt.Fprintf(&text, "%s  %-*s  ", out.paint(styles[step.Outcome], string(step.Outcome)), idWidth, step.ID)
		if step.URL != "" {
			fmt.Fprintf(&text, "%s\n%*s", out.paint(dim, "GET "+display.Line(step.URL)), len("pass  ")+idWidth+2, "")
		}
		text.WriteString(display.Line(step.Detail) + "\n")
	}
	if len(report.Steps) > 0 {
		text.WriteString("\n")
	}
	if report.Login != nil {
		text.WriteString(describeLogin(out, *report.Login) + "\n\n")
	}
	return text.String() + display.Line(report.Summary)
}
