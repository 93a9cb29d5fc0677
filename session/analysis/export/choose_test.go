package export

import (
	"path/filepath"
	"slices"
	"testing"

	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
	"mcpg/testdata/testkit"
)

func TestTheIndexChoosesTheStepsThatTheTimelineDoes(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "captures", "*"))
	compared := 0
	for _, path := range paths {
		log, err := recording.Redaction{}.OpenForExport(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		for _, query := range []string{"outcome:ok", "outcome:*_error", "slower:20ms", "id:2", "tool:weigh dir:sent", "method:resources/*"} {
			terms, _ := filter.Parse(query, filter.SessionFields)
			var want []chosenStep
			_, err := walk(t.Context(), timeline.Alone(log), Options{Filter: terms}, timeline.Options{}, func(step *timeline.Step) error {
				want = append(want, chosenStep{number: step.Step, call: step.Call})
				return nil
			})
			got, ok := chooseByIndex(timeline.Alone(log), terms)
			if err != nil || ok && !slices.Equal(got, want) {
				t.Errorf("%s, %s: got %v, want %v (%v)", filepath.Base(path), query, got, want, err)
			}
			compared += len(got)
		}
		_ = log.Close()
	}
	if compared == 0 {
		t.Error("the index chose no step")
	}
}
