package tui

import (
	"testing"

	"mcpg/session/service"
	"mcpg/target/wire"
)

// startElsewhere makes a call as another face would, without the screens' knowledge.
func (d *driver) startElsewhere(params wire.JSON) {
	must(d.app.current.target.Start(d.t.Context(), service.OpCallTool, params))(d.t)
}

const longCount = `{"name":"count_stock","arguments":{"seconds":600}}`

func TestACallStartedElsewhereIsShownAndCancelled(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.press("/ count_stock enter")
		d.startElsewhere(longCount)
		d.see("◌ running · started elsewhere")
		d.press("x")
		d.see("Cancelled.")
	})
}

func TestHistoryFollowsAndCancelsARunningCall(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.startElsewhere(longCount)
		d.press("6")
		d.see("Still running.")
		d.press("e")
		d.see("◌ running", "seconds  600")
		d.press("6 x")
		d.see("← Cancelled.")
		d.press("2")
		d.see("cancelled · 0.0 ms")
	})
}

func TestAMissShowsTheNearestRecordedCall(t *testing.T) {
	bothWays(t, []string{depot}, func(d *driver) {
		d.resize(140, 40)
		d.press("6 e ^u 7 enter")
		d.see("✗ not recorded", `Nearest recorded call: {"id": 7, "api_key"`)
	})
}
