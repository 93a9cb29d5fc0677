package verbs

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target/wire"
)

func (a *app) infoCommand() *cobra.Command {
	return a.connected(&cobra.Command{
		Use:   "info TARGET",
		Short: "Show a server's name, protocol version and capabilities",
		Long:  "Shake hands, and show what the server says of itself.",
		Example: `  mcpg inspector info demo
  mcpg inspector info http://127.0.0.1:3000/mcp --protocol-version 2025-06-18 --wire`,
		Args: takes(1, 1),
	}, oneShot{quiet: true, work: func(_ context.Context, s *session.Session, _ []string) error {
		info := s.Status().Info
		return a.print(wire.Marshal(info), func(out screen) string { return describeServer(out, info) })
	}})
}

func describeServer(out screen, info wire.ServerInfo) string {
	server := info.ServerInfo.Get("name").Text() + " " + info.ServerInfo.Get("version").Text()
	title := info.ServerInfo.Get("title").Str()
	if title != "" {
		server += " (" + title + ")"
	}
	var capabilities []string
	for name, capability := range info.Capabilities.Members() {
		var features []string
		for feature, value := range capability.Members() {
			if value.Present() && value != "false" {
				features = append(features, feature)
			}
		}
		if len(features) > 0 {
			name += " (" + strings.Join(features, ", ") + ")"
		}
		capabilities = append(capabilities, name)
	}
	text := out.paint(bold, "Server        ") + display.Line(server) + "\n" +
		out.paint(bold, "Protocol      ") + display.Line(info.ProtocolVersion) + "\n" +
		out.paint(bold, "Capabilities  ") + display.Line(strings.Join(capabilities, ", "))
	instructions := strings.TrimSpace(info.Instructions)
	if instructions != "" {
		text += "\n\n" + display.Safe(instructions)
	}
	return text
}
