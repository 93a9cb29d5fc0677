package verbs

import (
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/proxy/wrap"
	"mcpg/target/wire"
)

func (a *app) clientsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "clients",
		Short: "List your MCP clients' config files and their servers",
		Long: `List the config files of this user and of the project in the current folder, and say which of
their servers are recorded. No server is started, and no file is changed.`,
		Example: "  mcpg inspector clients",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			configs := wrap.Configs()
			return a.print(wire.EmptyObject.With("configs", wire.Marshal(configs)), func(out screen) string {
				return clientsText(out, configs)
			})
		},
	}
}

func clientsText(out screen, configs []wrap.Config) string {
	if len(configs) == 0 {
		return "No client's config file was found for this user or folder."
	}
	var lines []string
	for _, config := range configs {
		lines = append(lines, out.paint(bold, config.Title)+"  "+display.Line(config.File))
		if config.Error != "" {
			lines = append(lines, "  "+out.paint(red, display.Line(config.Error)))
		} else if len(config.Servers) == 0 {
			lines = append(lines, "  "+out.paint(dim, "no servers"))
		}
		for _, server := range config.Servers {
			lines = append(lines, "  "+out.paint(cyan, display.Line(server.Name))+"  "+serverState(out, server))
		}
	}
	return strings.Join(lines, "\n")
}

func serverState(out screen, server wrap.Server) string {
	parts := []string{"not wrapped"}
	if server.Wrapped {
		parts[0] = out.paint(green, "wrapped")
	}
	if server.Library != "" {
		parts[0] += " into " + display.Line(server.Library)
	}
	if server.Policy != "" {
		parts = append(parts, "under "+display.Line(server.Policy))
	}
	if server.Remote {
		parts = append(parts, "remote")
	}
	if server.Disabled {
		parts = append(parts, "disabled")
	}
	if server.Problem != "" {
		parts = append(parts, out.paint(red, "but "+display.Line(server.Problem)))
	}
	return strings.Join(parts, ", ")
}
