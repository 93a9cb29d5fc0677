package tui

import (
	"strings"
	"testing"

	"mcpg/session/browse"
)

func TestLongLinesHangUnderTheirStart(t *testing.T) {
	for line, want := range map[string]string{
		"offers    tools, resources, prompts": "offers    tools,|          resources,|          prompts",
		"  an indented line that runs on":     "  an indented line|  that runs on",
		"plain words that run on and on":      "plain words that run|on and on",
		"wide                    gap":         "wide|gap",
	} {
		parts := breakLine(line, 20)
		for i := range parts {
			parts[i] = strings.TrimRight(parts[i], " ")
		}
		if got := strings.Join(parts, "|"); got != want {
			t.Errorf("%q is broken as %q", line, got)
		}
	}
}

func TestTheHeaderKeepsTheStateWhenRoomIsShort(t *testing.T) {
	d := drive(t, Local(newHub(t, "demo"), nil))
	view := &d.app.current.view
	view.Running = make([]browse.Running, 1)
	d.app.width = 66
	if got := d.screen(); !strings.Contains(got, "● ready  demo-shop 1.0.0  ") {
		t.Errorf("the revision is cut, not left out:\n%s", got)
	}
	view.ID = strings.Repeat("long", 30)
	if got := d.screen(); !strings.Contains(got, "…  ● ready   1 running") {
		t.Errorf("the name hides the state:\n%s", got)
	}
}
