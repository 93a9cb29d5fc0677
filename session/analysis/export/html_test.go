package export_test

import (
	"fmt"
	"io"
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

// outline names the first step, and pads a page of several to 65 MiB.
func outline(out io.Writer, page export.Page) error {
	padding := strings.Repeat(" ", min(len(page.Steps)-1, 1)*65<<20)
	_, err := fmt.Fprintf(out, "%d of %d: %s.%s", len(page.Steps), page.Summary.Steps, page.Steps[0].Tool, padding)
	return err
}

func TestAPageTooLargeIsRefusedBeforeItsFirstByte(t *testing.T) {
	deep := strings.Repeat("[", 900) + strings.Repeat("0,", 10_000) + "0" + strings.Repeat("]", 900)
	for steps, c := range map[int]struct{ argument, want string }{
		5001: {"0", "step 5001 passes"},
		3:    {`"` + strings.Repeat(" ", 7<<20) + `"`, "step 3 passes"},
		5:    {deep, "step 4 passes"},
		4:    {"0", "would be larger"},
	} {
		redactor, _ := redact.New(nil, nil)
		writer, log, err := recording.NewLive("", recording.NewHeader(recording.Target{}), redactor, recording.Hooks{})
		if err != nil {
			t.Fatal(err)
		}
		for n := range steps {
			body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"t%d","arguments":{"a":%s}}}`, n, n, c.argument)
			writer.Append(wire.Frame{Time: time.Now(), Direction: wire.Sent, Channel: wire.Stdio, Body: body})
		}
		if err := writer.Close(nil); err != nil {
			t.Fatal(err)
		}
		format, _ := export.FormatNamed("html")
		options := export.Options{Template: outline}
		var out strings.Builder
		if _, err := format(t.Context(), timeline.Alone(log), options, &out); err == nil || !strings.Contains(err.Error(), c.want) || out.Len() > 0 {
			t.Errorf("%d steps: wrote %d bytes, and then %v", steps, out.Len(), err)
		}
		options.Filter, _ = filter.Parse("tool:t2", filter.SessionFields)
		if _, err := format(t.Context(), timeline.Alone(log), options, &out); err != nil || out.String() != fmt.Sprintf("1 of %d: t2.", steps) {
			t.Errorf("%d steps, filtered: %q, %v", steps, &out, err)
		}
		_ = log.Close()
	}
}
