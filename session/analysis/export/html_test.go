package export_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpg/redact"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

type outline struct{}

func (outline) Head(page export.Page) string {
	return fmt.Sprintf("%d of %d:", page.Shown, page.Summary.Steps)
}
func (outline) Step(_ export.Page, step *timeline.Step) string { return " " + step.Tool }
func (outline) Foot(export.Page) string                        { return "." }

func TestAPageTooLargeIsRefusedBeforeItsFirstByte(t *testing.T) {
	for steps, size := range map[int]int{5001: 0, 3: 7 << 20} {
		redactor, _ := redact.New(nil, nil)
		writer, log, err := recording.NewLive("", recording.NewHeader(recording.Target{}), redactor, recording.Hooks{})
		if err != nil {
			t.Fatal(err)
		}
		for n := range steps {
			body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"t%d","arguments":{"a":"%s"}}}`, n, n, strings.Repeat(" ", size))
			writer.Append(wire.Frame{Time: time.Now(), Direction: wire.Sent, Channel: wire.Stdio, Body: body})
		}
		if err := writer.Close(nil); err != nil {
			t.Fatal(err)
		}
		format, _ := export.FormatNamed("html")
		options := export.Options{Template: outline{}}
		var out strings.Builder
		if err := format(t.Context(), log, options, &out); err == nil || !strings.Contains(err.Error(), "--filter") || out.Len() > 0 {
			t.Errorf("%d steps: wrote %d bytes, and then %v", steps, out.Len(), err)
		}
		options.Filter, _ = filter.Parse("tool:t2", filter.SessionFields)
		if err := format(t.Context(), log, options, &out); err != nil || out.String() != fmt.Sprintf("1 of %d: t2.", steps) {
			t.Errorf("%d steps, filtered: %q, %v", steps, &out, err)
		}
		_ = log.Close()
	}
}
