package tui

import (
	"os"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"mcpg/target/wire"
)

func TestTimelinePlaysByTheRecordedTiming(t *testing.T) {
	bothWays(t, []string{depot}, func(d *driver) {
		var waits []time.Duration
		var timers []func()
		d.app.after = func(wait time.Duration, then func()) { waits, timers = append(waits, wait), append(timers, then) }
		ring := func(timer int) {
			d.feed(due(timers[timer]))
			d.settle()
		}
		d.press("9 space")
		d.see("playing at 1×", "Step 1 ")
		ring(0)
		d.see("Step 2 ")
		d.press("+")
		ring(1) // that of the slower speed
		d.see("playing at 2×", "Step 2 ")
		ring(2)
		d.press("+++++ space")
		ring(len(timers) - 1)
		d.see("Step 3 ", "· 16× ")
		const ms = time.Millisecond
		want := []time.Duration{912 * ms, 992 * ms, 992 * ms / 2, 1350 * ms / 2, 1350 * ms / 4, 1350 * ms / 8, 1350 * ms / 16}
		if !slices.Equal(waits, want) {
			d.t.Errorf("it waited %v, not %v", waits, want)
		}
		d.press("G k space")
		ring(len(timers) - 1)
		d.see("Step 6 ")
		d.lacks("playing")
		d.press("space")
		d.see("playing", "Step 1 ")
	})
}

func TestTimelineScrubs(t *testing.T) {
	d := driveLocal(t, newHub(t, depot), nil)
	d.press("9 > >")
	d.see("Step 5 ")
	d.press("< : 7 enter")
	d.see("Step 3 ", "from 1 to 6")
	d.press(": 2 enter enter .")
	d.see("Step 3 ")
	d.press("esc n")
	d.see("Step 5 ", "flagged on a later reading")
	border := d.app.drawn[0].y + d.app.drawn[0].height - 1
	d.feed(tea.MouseClickMsg{X: 3, Y: border, Button: tea.MouseLeft})
	d.see("Step 1 ")
	d.feed(tea.MouseMotionMsg{X: 44, Y: border, Button: tea.MouseLeft})
	d.see("Step 4 ")
}

func TestTimelineFollowsMarksLinksAndFrames(t *testing.T) {
	bothWays(t, []string{cleaner}, func(d *driver) {
		d.press("9 n")
		d.see("Step 2 ", "blocked by the policy · keep-machines")
		d.press("N")
		d.see("Step 3 ")
		d.press("/ decision:blocked enter")
		d.see("2 of 2")
		d.press("u")
		d.see("Step 1 ", "1 of 3")
		d.press("b")
		d.see("Step 3 ", "/decision:blocked")
		d.press("u U")
		d.see("go to step:  2, 3")
		d.press("enter p")
		d.see("─ Wire", "#7 sent request")
		d.press("9 P")
		d.see("─ Wire", "#8 received response")
	})
}

func TestTimelineWritesTheStepsThatMatch(t *testing.T) {
	bothWays(t, []string{depot}, func(d *driver) {
		d.t.Chdir(d.t.TempDir())
		d.press("9 / tool:track enter W")
		d.see("Wrote the steps that match tool:track")
		steps := must(wire.ParseJSON(string(must(os.ReadFile("mcpg-inspector-target-1-20260921-141320-steps.json"))(d.t))))(d.t).Get("steps")
		all := slices.Collect(steps.Elements())
		if len(all) != 3 || all[2].Get("step") != "6" || all[2].Get("arguments", "id") != "9007199254740993" {
			d.t.Errorf("got %s", steps)
		}
	})
}

func TestTimelineShowsCallsAsTheyAreMade(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.press("9")
		d.see("No steps yet")
		d.press("2 / search_products enter enter kettle enter")
		d.see("✓ ok")
		d.press("9")
		d.see("Step 1 · search_products · ok")
	})
}
