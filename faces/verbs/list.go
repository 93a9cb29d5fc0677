package verbs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func (a *app) listCommand() *cobra.Command {
	var names []string
	for _, surface := range wire.Surfaces {
		names = append(names, surface.Name)
	}
	cmd := &cobra.Command{
		Use:   "list TARGET [" + strings.Join(names, "|") + "]",
		Short: "List a server's tools, resources, templates and prompts",
		Long:  "List one surface, or each that the server offers. Every page is fetched.\nconfig:FILE with no #NAME lists each of the file's servers.",
		Example: `  mcpg inspector list demo
  mcpg inspector list 'stdio:npx mcp-server-everything' tools --json
  mcpg inspector list config:.vscode/mcp.json#github`,
		Args:              takes(1, 2),
		ValidArgsFunction: completeWord(1, names...),
	}
	var query string
	cmd.Flags().StringVar(&query, "filter", "", "list only the items that have all of these `WORDS` in their name, title, description or effect")
	return a.connected(cmd, oneShot{
		quiet: true,
		prepare: func(args []string, options *session.Options) error {
			options.WarnOfShapes = true
			if len(args) == 1 && !slices.Contains(names, args[0]) {
				return fmt.Errorf("there is no list of %q; choose from %s (and quote a target that has spaces)", args[0], strings.Join(names, ", "))
			}
			return nil
		},
		report: func(ctx context.Context, s *session.Session, args []string) (serverReport, error) {
			if len(args) == 0 {
				listings, err := s.ListOffered(ctx)
				return listingsReport(listings, query), err
			}
			surface := wire.Surfaces[slices.Index(names, args[0])]
			items, err := s.List(ctx, surface)
			return listingsReport([]session.Listing{{Surface: surface, Items: items}}, query), err
		},
	})
}

func listingsReport(listings []session.Listing, query string) serverReport {
	shown := slices.Clone(listings)
	for i, listing := range listings {
		shown[i].Items = service.FilterDefinitions(listing.Surface, listing.Items, query)
	}
	return serverReport{data: service.ListsAnswer(shown...), text: func(out screen) string {
		var sections []string
		for i, listing := range shown {
			sections = append(sections, listingText(out, listing, len(listings[i].Items)))
		}
		total := service.TotalSize(shown)
		if total.Bytes > 0 {
			sum := fmt.Sprintf("These definitions come to %s (an estimate, at %d bytes a token).", display.DefinitionSize(total), service.BytesPerToken)
			sections = append(sections, out.paint(dim, sum))
		}
		return cmp.Or(strings.Join(sections, "\n\n"), "The server declares no tools, resources or prompts.")
	}}
}

// listingText words one list. listed is how many items it had before --filter.
func listingText(out screen, listing session.Listing, listed int) string {
	const indent = "      "
	count := strconv.Itoa(listed)
	if len(listing.Items) < listed {
		count = fmt.Sprintf("%d of %d", len(listing.Items), listed)
	}
	name := listing.Surface.Name
	lines := []string{out.paint(bold, fmt.Sprintf("%s%s (%s)", strings.ToUpper(name[:1]), name[1:], count))}
	for _, item := range listing.Items {
		size := "  (" + display.DefinitionSize(service.SizeOf(listing.Surface, item)) + ")"
		summary := out.fit(summaryOf(item), len(indent)+len(size))
		lines = append(lines, "  "+headline(out, listing.Surface, item), indent+out.paint(dim, strings.TrimSpace(summary+size)))
	}
	return strings.Join(lines, "\n")
}

func effectBadge(out screen, tool wire.JSON) string {
	effect := wire.EffectOf(tool)
	switch effect {
	case wire.ReadOnly:
		return "  " + out.paint(green, "["+string(effect)+"]")
	case wire.Destructive:
		return "  " + out.paint(red, "["+string(effect)+"]")
	default:
		return ""
	}
}

func headline(out screen, surface wire.Surface, item wire.JSON) string {
	text := out.paint(cyan, display.Line(item.Get(surface.Key).Text()))
	switch surface {
	case wire.Tools:
		text += "(" + display.Line(schema.Signature(item.Get("inputSchema"))) + ")"
		text += effectBadge(out, item)
	case wire.Prompts:
		text += "(" + display.Line(schema.Signature(schema.PromptSchema(item))) + ")"
	default:
		text += "  " + display.Line(item.Get("name").Str())
		mimeType := item.Get("mimeType").Str()
		if mimeType != "" {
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
