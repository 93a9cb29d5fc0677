package search

import (
	"slices"
	"testing"

	"mcpg/session/analysis/timeline"
	"mcpg/target/wire"
)

func TestAWordIsFoundAfterAnEscapedLineBreak(t *testing.T) {
	for text, want := range map[string]string{
		`{"sql":"DROP\nTABLE t"}`: `{"sql":"DROP TABLE t"}`,
		`["C:\\new\\table"]`:      `["C:\\new\\table"]`,
		`C:\new\table`:            `C:\new\table`,
	} {
		var texts []string
		step := &timeline.Step{Result: wire.EmptyObject.With("text", wire.Quote(text))}
		eachText(step, func(text, _ string) { texts = append(texts, text) })
		if !slices.Contains(texts, want) {
			t.Errorf("%s was read as %q", text, texts)
		}
	}
}
