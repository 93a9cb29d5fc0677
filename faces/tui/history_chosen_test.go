package tui

import "testing"

func TestMarkedCallsAreSentAgain(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.press("6")
		d.startElsewhere(`{"name":"list_orders"}`)
		d.see("1 of 1")
		d.startElsewhere(`{"name":"search_products","arguments":{"query":"grinder"}}`)
		d.see("2 of 2")
		d.until("both have ended", func() bool { return len(d.app.current.view.Running) == 0 })
		d.press("m up m a")
		d.see("Sent 2 calls again.", "of 4")
	})
}
