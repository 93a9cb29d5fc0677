package verbs

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpg/testdata/testkit"
)

var update = flag.Bool("update", false, "rewrite docs/verbs.md")

func TestTheReferenceIsFresh(t *testing.T) {
	path, want := filepath.Join(testkit.Root(), "docs", "verbs.md"), reference()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("docs/verbs.md is not what the help says; run make docs (%v)", err)
	}
}

func reference() string {
	inspector := new(app).rootCommand().Commands()[0]
	shared := &cobra.Command{}
	addTargetFlags(shared)

	var page strings.Builder
	page.WriteString("# Verbs\n\n<!-- make docs writes this page from the verbs' help. -->\n\n" +
		"Every verb follows `mcpg inspector`, and takes `--json`. The exit codes are in [debugging.md](debugging.md#exit-codes).\n\n" +
		"| Verb | Does |\n|---|---|\n")
	for _, verb := range inspector.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s |\n", verb.Name(), verb.Short)
	}
	fmt.Fprintf(&page, "\n## Targets and their flags\n\n```text\n%s%s\n```\n\n%s", targetHelp, recordingHelp, flagTable(shared.Flags(), nil))
	for _, verb := range inspector.Commands() {
		describeVerb(&page, verb, shared.Flags())
	}
	return page.String()
}

func describeVerb(page *strings.Builder, verb *cobra.Command, shared *pflag.FlagSet) {
	help := strings.TrimSpace(strings.NewReplacer(targetHelp, "", recordingHelp, "").Replace(verb.Long))
	if help == "" {
		help = verb.Short + "."
	}
	fmt.Fprintf(page, "\n## %s\n\n```text\n%s\n\n%s\n```\n", strings.TrimPrefix(verb.CommandPath(), "mcpg inspector "), verb.UseLine(), help)
	if verb.Example != "" {
		fmt.Fprintf(page, "\n```sh\n%s\n```\n", regexp.MustCompile(`(?m)^  `).ReplaceAllString(verb.Example, ""))
	}
	var known *pflag.FlagSet
	var lacking []string
	if verb.Flags().Lookup("bearer") != nil {
		known = shared
		shared.VisitAll(func(f *pflag.Flag) {
			if own := verb.Flags().Lookup(f.Name); own == nil || own.Hidden {
				lacking = append(lacking, "`--"+f.Name+"`")
			}
		})
	}
	if table := flagTable(verb.LocalNonPersistentFlags(), known); table != "" {
		page.WriteString("\n" + table)
	}
	if known != nil {
		fmt.Fprintf(page, "\nIt takes the [target flags](#targets-and-their-flags)%s.\n", strings.TrimSuffix(" but for "+strings.Join(lacking, ", "), " but for "))
	}
	for _, sub := range verb.Commands() {
		describeVerb(page, sub, shared)
	}
}

// flagTable leaves out the flags that known already describes.
func flagTable(flags, known *pflag.FlagSet) string {
	var rows string
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || known != nil && known.Lookup(f.Name) != nil {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + "`, `" + name
		}
		if !slices.Contains([]string{"", "0", "[]", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		cell := strings.NewReplacer("|", `\|`).Replace
		rows += fmt.Sprintf("| `%s` | %s |\n", cell(name), cell(usage))
	})
	if rows == "" {
		return ""
	}
	return "| Flag | Meaning |\n|---|---|\n" + rows
}
