package stdio

import (
	"strings"
	"testing"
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
		o.addStderr(strings.Repeat("x", 5000))
	}
	o.addStderr("fatal")
	got := o.stderrTail()
	if len(got) > mostBytes || !strings.HasSuffix(got, "…\nfatal") {
		t.Errorf("got %d bytes, ending %q", len(got), got[len(got)-20:])
	}
}
