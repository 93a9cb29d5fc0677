package stdio

import (
	"strings"
	"testing"

	"mcpg/target/wire"
)

func TestStderrKeepsTheCauseAboveAStack(t *testing.T) {
	var o output
	for line := range strings.Lines("Error: no module\n" + strings.Repeat("    at f\n", 50) + "\nNode.js v20\n") {
		o.addStderr(strings.TrimSuffix(line, "\n"))
	}
	got := o.stderrTail()
	want := "Error: no module\n    at f\n    at f\n    …\nNode.js v20"
	if got != want {
		t.Errorf("got %q", got)
	}
}

func TestStderrIsBounded(t *testing.T) {
	var o output
	for range 100 {
		o.addStderr(strings.Repeat("x ", 2500))
	}
	o.addStderr("fatal")
	got := o.stderrTail()
	if len(got) > mostBytes || !strings.HasSuffix(got, "…\nfatal") {
		t.Errorf("got %d bytes, ending %q", len(got), got[len(got)-20:])
	}
}

func TestALongLineOfStderrIsNotCutInsideACredential(t *testing.T) {
	start := strings.Repeat("x", longestLine-10) + " "
	line := start + "s3cr3t-Pa55/word+0123456789"
	var ended, unfinished output
	ended.addStderr(line)
	unfinished.setUnfinished(wire.Stderr, []byte(line))
	for _, got := range []string{ended.stderrTail(), unfinished.stderrTail()} {
		if got != start+"…" {
			t.Errorf("it ends with %q", got[len(got)-20:])
		}
	}
}
