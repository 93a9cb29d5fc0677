package verbs

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/target/wire"
)

func (a *app) searchCommand() *cobra.Command {
	query := library.Query{Limit: library.DefaultRanked}
	var centre centreFlags
	cmd := &cobra.Command{
		Use:   "search DIR|URL WORDS…",
		Short: "Find sessions in a library by asking in plain words",
		Long:  "Rank the sessions that have any of the words, and show the steps that match.\nA session must have what is in double quotes, exactly. Other punctuation is just text.",
		Example: `  mcpg inspector search sessions who refunded the grinder
  mcpg inspector search sessions ord_7f3a91c2 --filter since:7d`,
		Args: takes(2, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt := strings.Join(args[1:], " ")
			if push.IsURL(args[0]) {
				return a.searchCentre(cmd.Context(), &centre, args[0], prompt, query)
			}
			return a.withLibrary(cmd.Context(), args[0], query, func(reader library.Reader) error {
				found, err := reader.Recollect(cmd.Context(), prompt, query)
				if err != nil {
					return err
				}
				return a.print(wire.Marshal(found), func(out screen) string { return describeRecollection(out, found) })
			})
		},
	}
	addQueryFlags(cmd, &query, "show the best `N` sessions")
	centre.add(cmd)
	return cmd
}

func (a *app) searchCentre(ctx context.Context, f *centreFlags, address, prompt string, query library.Query) error {
	centre, err := f.open(address)
	if err != nil {
		return err
	}
	sent, err := centre.Recollect(ctx, prompt, query)
	if err != nil {
		return err
	}
	return printSent(a, sent, describeRecollection)
}

func describeMatch(out screen, match library.Match) string {
	head := display.Line(fmt.Sprintf("step %d %s", match.Step, match.Tool))
	if match.In == "tool" {
		return out.paint(cyan, head) // the snippet would say the same
	}
	var marks []string
	for _, word := range match.Words {
		marks = append(marks, word, out.paint(bold, word))
	}
	place := "  " + match.In + ": "
	return out.paint(cyan, head) + out.paint(dim, place) + strings.NewReplacer(marks...).Replace(out.fit(display.Line(match.Snippet), len(head+place)+2))
}

func describeRecollection(out screen, found library.Recollection) string {
	var texts []string
	for _, ranked := range found.RankedSessions {
		lines := []string{sessionHeading(out, ranked.Session)}
		for _, match := range ranked.Matches {
			lines = append(lines, "  "+describeMatch(out, match))
		}
		texts = append(texts, strings.Join(lines, "\n"))
	}
	list := listed(out, paragraphs(texts...), len(texts), found.Total, "matching sessions")
	if found.Partial {
		return paragraphs(list, "These words are common, so only the latest sessions with them were ranked. Add a rarer word, or a --filter.")
	}
	return list
}
