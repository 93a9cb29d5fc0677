package verbs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target/wire"
)

func (a *app) listCommand() *cobra.Command {
	var names []string
	for _, surface := range wire.Surfaces {
		names = append(names, surface.Name)
	}
	return a.connected(&cobra.Command{
		Use:   "list TARGET [" + strings.Join(names, "|") + "]",
		Short: "List a server's tools, resources, templates and prompts",
		Long:  "List one surface, or each that the server offers. Every page is fetched.\nconfig:FILE with no #NAME lists each of the file's servers.",
		Example: `  mcpg inspector list demo
  mcpg inspector list 'stdio:npx mcp-server-everything' tools --json
  mcpg inspector list config:.vscode/mcp.json#github`,
		Args:              takes(1, 2),
		ValidArgsFunction: completeWord(1, names...),
	}, oneShot{
		quiet: true,
		prepare: func(args []string, _ *session.Options) error {
			if len(args) == 1 && !slices.Contains(names, args[0]) {
				return fmt.Errorf("there is no list of %q; choose from %s (and quote a target that has spaces)", args[0], strings.Join(names, ", "))
			}
			return nil
		},
		report: func(ctx context.Context, s *session.Session, args []string) (serverReport, error) {
			if len(args) == 0 {
				listings, err := s.ListOffered(ctx)
				return listingsReport(listings), err
			}
			surface := wire.Surfaces[slices.Index(names, args[0])]
			items, err := s.List(ctx, surface)
			return listingsReport([]session.Listing{{Surface: surface, Items: items}}), err
		},
	})
}

func listingsReport(listings []session.Listing) serverReport {
	data := wire.EmptyObject
	for _, listing := range listings {
		data = data.With(listing.Surface.Field, wire.Array(listing.Items))
	}
	return serverReport{data: data, text: func(out screen) string {
		var sections []string
		for _, listing := range listings {
			name := listing.Surface.Name
			lines := []string{out.paint(bold, fmt.Sprintf("%s%s (%d)", strings.ToUpper(name[:1]), name[1:], len(listing.Items)))}
			for _, item := range listing.Items {
				lines = append(lines, "  "+headline(out, listing.Surface, item))
				if summary := summaryOf(item); summary != "" {
					lines = append(lines, "      "+out.paint(dim, out.fit(summary, 6)))
				}
			}
			sections = append(sections, strings.Join(lines, "\n"))
		}
		return cmp.Or(strings.Join(sections, "\n\n"), "The server declares no tools, resources or prompts.")
	}}
}

func headline(out screen, surface wire.Surface, item wire.JSON) string {
	text := out.paint(cyan, display.Line(item.Get(surface.Key).Text()))
	switch surface {
	case wire.Tools:
		text += "(" + display.Line(schema.Signature(item.Get("inputSchema"))) + ")"
		effect := wire.EffectOf(item)
		switch effect {
		case wire.ReadOnly:
			text += "  " + out.paint(green, "["+string(effect)+"]")
		case wire.Destructive:
			text += "  " + out.paint(red, "["+string(effect)+"]")
		default:
		}
	case wire.Prompts:
		text += "(" + display.Line(schema.Signature(schema.PromptSchema(item))) + ")"
	default:
		text += "  " + display.Line(item.Get("name").Str())
		if mimeType := item.Get("mimeType").Str(); mimeType != "" {
			text += " (" + display.Line(mimeType) + ")"
		}
	}
	return text
}

// summaryOf returns the first paragraph of an item's description.
func summaryOf(item wire.JSON) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(item.Get("description").Str(), item.Get("title").Str())), "\n\n")
	return display.Line(wire.Clip(paragraph, 200))
}
