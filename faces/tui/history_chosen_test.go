package tui

import (
	"os"
	"strings"
	"testing"
)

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

func TestMarkedCallsAreSavedAsATest(t *testing.T) {
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.t.Chdir(d.t.TempDir())
		d.press("6")
		d.startElsewhere(`{"name":"list_orders"}`)
		d.see("1 of 1")
		d.startElsewhere(`{"name":"search_products","arguments":{"query":"grinder"}}`)
		d.see("2 of 2")
		d.until("both have ended", func() bool { return len(d.app.current.view.Running) == 0 })
		d.press("m t")
		d.see("a test")
		text := string(must(os.ReadFile("mcpg-inspector-target-1-20260921-141320-test.yaml"))(d.t))
		if !strings.Contains(text, "call: search_products") || strings.Contains(text, "list_orders") {
			d.t.Errorf("the test is\n%s", text)
		}
	})
}
