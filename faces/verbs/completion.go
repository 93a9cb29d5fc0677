package verbs

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

var shells = []string{"bash", "zsh", "fish", "powershell"}

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion " + strings.Join(shells, "|"),
		Short: "Print a shell's completion script",
		Long: `Print the script that completes verbs, flags and targets. Tool names and their arguments
are completed for demo, recordings and @NAME; pressing Tab never starts or dials a server.`,
		Example:   "  source <(mcpg inspector completion bash)",
		Args:      takes(1, 1),
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.Out, true)
			case "zsh":
				return root.GenZshCompletion(a.Out)
			case "fish":
				return root.GenFishCompletion(a.Out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.Out)
			}
			return fmt.Errorf("there is no completion for %q; choose from %s", args[0], strings.Join(shells, ", "))
		},
	}
}

const (
	wholeWord = cobra.ShellCompDirectiveNoFileComp
	wordStart = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
)

func completeFlag(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, wholeWord)))
}

// completeWord offers choices for the argument at an index.
func completeWord(index int, choices ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) != index {
			return nil, wholeWord
		}
		return choices, wholeWord
	}
}

// completeTargetThen completes a target as the first argument, and leaves the others to rest.
func completeTargetThen(rest cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch {
		case len(args) == 0:
			return completeTarget(typed)
		case rest == nil:
			return nil, wholeWord
		}
		return rest(cmd, args, typed)
	}
}

func completeTarget(typed string) (choices []string, _ cobra.ShellCompDirective) {
	scheme, path, _ := strings.Cut(typed, ":")
	file, _, namesEntry := strings.Cut(typed, "#")
	if namesEntry && scheme == "config" {
		specs, _, _ := target.ParseAll(file) // a file that does not load has no names
		for _, spec := range specs {
			choices = append(choices, file+"#"+spec.Name)
		}
		return choices, wholeWord
	}
	if strings.HasPrefix(typed, "@") {
		for _, name := range shared.Names() {
			choices = append(choices, "@"+name)
		}
		return choices, wholeWord
	}
	if strings.HasPrefix("demo", typed) && typed != "" {
		return []string{"demo"}, wholeWord
	}
	if !strings.Contains(typed, ":") {
		return []string{"demo", "stdio:", "http://", "https://", "recording:", "config:"}, wordStart
	}
	if scheme == "recording" || scheme == "config" {
		paths, _ := filepath.Glob(path + "*") // a bad pattern matches nothing
		for _, found := range paths {
			choices = append(choices, scheme+":"+found)
		}
	}
	return choices, wordStart
}

// completeInvocation completes an item's name and then its arguments' keys,
// for targets that can be asked without any effect.
func completeInvocation(surface wire.Surface) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
		spec, err := target.Parse(args[0])
		if err != nil || !needsNoStart(args[0]) {
			return nil, wholeWord
		}
		s, err := session.New(cmd.Context(), spec, session.Options{Browse: true})
		if err != nil {
			return nil, wholeWord
		}
		defer func() { _ = s.Close() }() // it keeps no recording
		if s.Connect(cmd.Context()) != nil {
			return nil, wholeWord
		}
		items, _ := s.List(cmd.Context(), surface) // without a list there is nothing to offer
		for _, item := range items {
			name := item.Get(surface.Key).Str()
			if len(args) == 1 {
				choices = append(choices, cobra.CompletionWithDesc(display.Line(name), summaryOf(item)))
			} else if name == args[1] {
				for key := range schema.InputSchema(surface, item).Get("properties").Members() {
					choices = append(choices, display.Line(key)+"=")
				}
				return choices, wordStart
			}
		}
		return choices, wholeWord
	}
}
