// Command tstypes writes the TypeScript types of the API's bodies, for the page. Each Go package becomes one
// file in web/src/generated. Run it from the repository's root, as make web does.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"mcpg/faces/api"
	"mcpg/session/analysis/timeline"
	"mcpg/session/apps"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/service"
)

const outputDir = "web/src/generated"

// bodies are the types that the page sends or receives. The types of their fields follow by themselves.
var bodies = []reflect.Type{
	reflect.TypeFor[api.Meta](),
	reflect.TypeFor[api.Targets](),
	reflect.TypeFor[api.FoundServer](),
	reflect.TypeFor[api.StateMessage](),
	reflect.TypeFor[api.ReviewMessage](),
	reflect.TypeFor[api.WholeFrame](),
	reflect.TypeFor[api.SignOnOffer](),
	reflect.TypeFor[api.SignOnSession](),
	reflect.TypeFor[access.Attempt](),
	reflect.TypeFor[api.Scenario](),
	reflect.TypeFor[api.ScenarioRun](),
	reflect.TypeFor[api.ScenarioEvent](),
	reflect.TypeFor[apps.App](),
	reflect.TypeFor[service.AppAnswer](),
	reflect.TypeFor[service.Exported](),
	reflect.TypeFor[service.ItemList](),
	reflect.TypeFor[service.Composed](),
	reflect.TypeFor[service.Outcome](),
	reflect.TypeFor[service.RootList](),
	reflect.TypeFor[service.Page[typeParameter]](),
	reflect.TypeFor[service.Entry](),
	reflect.TypeFor[service.Overview](),
	reflect.TypeFor[service.Diagnosis](),
	reflect.TypeFor[timeline.Row](),
	reflect.TypeFor[library.Sessions](),
	reflect.TypeFor[library.Runs](),
	reflect.TypeFor[library.Priorities](),
	reflect.TypeFor[library.Alerts](),
	reflect.TypeFor[library.Approvals](),
	reflect.TypeFor[library.Posture](),
	reflect.TypeFor[library.Recollection](),
	reflect.TypeFor[library.Sample](),
	reflect.TypeFor[library.Audit](),
}

// nullableLists are the lists that are sent as null when they are empty. Every other list is always an array.
var nullableLists = []string{
	"timeline.Scope.Read",
	"timeline.Scope.Changed",
	"timeline.Summary.Tools",
	"timeline.Summary.Findings",
	"search.Match.Words",
}

func main() {
	if err := write(); err != nil {
		fmt.Fprintln(os.Stderr, "tstypes:", err)
		os.Exit(1)
	}
}

func write() error {
	files, err := generate(".", bodies)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(outputDir); err != nil {
		return err
	}
	if err := os.MkdirAll(outputDir, 0o755); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(outputDir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
