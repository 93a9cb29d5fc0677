package verbs

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target"
	"mcpg/target/wire"
)

func (a *app) describeCommand() *cobra.Command {
	return a.connected(&cobra.Command{
		Use:   "describe TARGET NAME",
		Short: "Show a tool's, prompt's or resource's description and arguments",
		Long: `Show the whole description and every argument, nested ones too. NAME is a tool's or prompt's
name, or else a resource's or template's URI or name. --json has the definition as it was sent.`,
		Example: `  mcpg inspector describe demo search_products
  mcpg inspector describe demo 'shop://orders/{id}' --json`,
		Args:              takes(2, 2),
		ValidArgsFunction: completeInvocation(wire.Tools),
	}, oneShot{quiet: true, work: func(ctx context.Context, s *session.Session, args []string) error {
		found, err := s.Find(ctx, args[0])
		if err != nil {
			return err
		}
		return a.printDefinitions(found)
	}})
}

func (a *app) printDefinitions(found []session.Found) error {
	data := wire.EmptyObject
	for _, f := range found {
		data = data.With(strings.TrimSuffix(f.Surface.Field, "s"), f.Item)
	}
	return a.print(data, func(out screen) string {
		var sections []string
		for _, f := range found {
			kind := strings.TrimSuffix(f.Surface.Name, "s")
			heading := kind + " " + out.paint(cyan, display.Line(f.Item.Get(f.Surface.Key).Text()))
			if f.Surface == wire.Tools {
				heading += effectBadge(out, f.Item)
			}
			sections = append(sections, heading, display.Definition(f.Surface, f.Item))
		}
		return strings.Join(sections, "\n\n")
	})
}

// helpWithDefinition makes --help after a target and a name describe that tool or prompt.
// Asking for help never starts or dials a server, so other targets get the verb's own help.
func (a *app) helpWithDefinition(cmd *cobra.Command, surface wire.Surface) {
	cmd.SetHelpFunc(func(cmd *cobra.Command, words []string) {
		showVerbHelp := cmd.Parent().HelpFunc()
		args := cmd.Flags().Args()
		if len(args) < 2 {
			showVerbHelp(cmd, words)
			return
		}
		if !needsNoStart(args[0]) {
			showVerbHelp(cmd, words)
			a.console.note("\n--help starts and dials no server. For the arguments of %s, run: mcpg inspector describe TARGET %[1]s", args[1])
			return
		}
		if err := a.describeForHelp(cmd.Context(), args[0], surface, args[1]); err != nil {
			showVerbHelp(cmd, words)
			a.console.warn(err.Error())
		}
	})
}

func (a *app) describeForHelp(ctx context.Context, targetText string, surface wire.Surface, name string) error {
	spec, err := target.Parse(targetText)
	if err != nil {
		return err
	}
	return a.withSession(ctx, spec, session.Options{}, func(s *session.Session) error {
		found, err := s.Find(ctx, name)
		if err != nil {
			return err
		}
		// A tool and a prompt may share the name.
		at := slices.IndexFunc(found, func(f session.Found) bool { return f.Surface == surface })
		if at >= 0 {
			found = found[at : at+1]
		}
		return a.printDefinitions(found)
	})
}

// needsNoStart reports whether a target can be asked for its lists without starting or dialling a server.
func needsNoStart(targetText string) bool {
	spec, err := target.Parse(targetText)
	if err != nil {
		return false
	}
	return spec.Kind() == target.Demo || spec.Kind() == target.Recording || spec.Kind() == target.Shared
}
