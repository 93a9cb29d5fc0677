package tui

import (
	"image/color"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"mcpg/session/service"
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
	d := driveLocal(t, newHub(t, "demo"), nil)
	view := &d.app.current.view
	view.Running = make([]service.Running, 1)
	d.app.width = 66
	got := d.screen()
	if !strings.Contains(got, "● ready  demo-shop 1.0.0  ") {
		t.Errorf("the revision is cut, not left out:\n%s", got)
	}
	view.ID = strings.Repeat("long", 30)
	if got := d.screen(); !strings.Contains(got, "…  ● ready   1 running") {
		t.Errorf("the name hides the state:\n%s", got)
	}
}

func TestALightTerminalGetsADarkerAccent(t *testing.T) {
	const cyan, blue = "\x1b[36m", "\x1b[34m"
	d := driveLocal(t, newHub(t, depot), nil)
	for _, c := range []struct {
		background  color.Color
		want, lacks string
	}{{color.White, blue, cyan}, {color.Black, cyan, blue}} {
		d.feed(tea.BackgroundColorMsg{Color: c.background})
		text := d.app.View().Content
		if !strings.Contains(text, c.want) || strings.Contains(text, c.lacks) {
			t.Errorf("on %v: %q", c.background, text)
		}
	}
}

func TestANarrowListShowsWhatWasSentBeforeWhen(t *testing.T) {
	d := driveLocal(t, newHub(t, depot), nil)
	d.resize(minWidth, 24)
	d.press("8 g")
	d.see("MESSAGE", "2 → initialize")
	d.press("6")
	d.see("│   CALL")
}
