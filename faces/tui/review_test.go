package tui

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"mcpg/faces/api"
	"mcpg/faces/showcase"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/service"
)

func watched(t *testing.T, dir string) *library.Library {
	lib := must(library.Open(dir, library.Options{}))(t)
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { lib.Watch(ctx) })
	t.Cleanup(func() {
		stop()
		watching.Wait()
		succeed(t, lib.Close())
	})
	succeed(t, lib.Await(t.Context()))
	return lib
}

// frozenFolder copies the recordings, as a library keeps its cache beside them.
func frozenFolder(t *testing.T) string {
	dir := t.TempDir()
	succeed(t, os.CopyFS(dir, os.DirFS("testdata/library")))
	return dir
}

func frozenLibrary(t *testing.T) *library.Library { return watched(t, frozenFolder(t)) }

func onFrozenLibrary(t *testing.T) (*service.Hub, *library.Library) {
	return newHub(t), frozenLibrary(t)
}

// onLiveLibrary has an agent in it whose call is really held.
func onLiveLibrary(t *testing.T) (*service.Hub, *library.Library) {
	show := must(showcase.Start(context.Background()))(t)
	t.Cleanup(func() { succeed(t, show.Close()) })
	return newHub(t), watched(t, show.Dir)
}

func TestGoldenLibraryScreens(t *testing.T) {
	for name, keys := range map[string]string{"sessions": "", "approvals": "A", "session": "enter"} {
		eachBackend(t, onFrozenLibrary, func(d *driver) {
			d.press(keys)
			d.golden(name)
			d.resize(200, 60)
			d.golden(name + "-large")
			d.fitsAnySize()
		})
	}
}

func TestASessionOpensWithItsCatalogAndWire(t *testing.T) {
	eachBackend(t, onFrozenLibrary, func(d *driver) {
		d.press("/ verdict:fine enter")
		d.see("verdict:fine")
		d.press("^u agent:refund* enter enter")
		d.see("library:refund-desk.jsonl  ▷ replay", "─ Timeline", "refund_order")
		d.press("2")
		d.see("Cancel an order")
		d.press("8")
		d.see("tools/call refund_order")
		d.press("A t")
		d.see("library:backlog-cleaner.jsonl", "Step 3 ")
		d.press("1")
		d.see("1 of 1")
		d.press("D")
		d.see("No targets yet")
	})
}

func TestTheSessionListFollowsItsFolder(t *testing.T) {
	var dir string
	eachBackend(t, func(t *testing.T) (*service.Hub, *library.Library) {
		dir = frozenFolder(t)
		return newHub(t), watched(t, dir)
	}, func(d *driver) {
		d.press("G")
		d.see("3 of 3", "─ refund-desk.jsonl")
		succeed(d.t, os.Remove(filepath.Join(dir, "backlog-cleaner.jsonl")))
		succeed(d.t, os.WriteFile(filepath.Join(dir, "notes.jsonl"), []byte("not a recording\n"), 0o600))
		d.see("2 of 2", "─ refund-desk.jsonl", "1 unreadable file")
		d.press("u")
		d.see("notes.jsonl")
	})
}

func TestAHeldCallIsApprovedOrDenied(t *testing.T) {
	for key, want := range map[string][2]string{"a": {"approved", "cancel_order · ok"}, "d": {"denied", "cancel_order · blocked"}} {
		eachBackend(t, onLiveLibrary, func(d *driver) {
			d.see("Approvals(1)")
			d.press("A t")
			d.see("Step 3 · cancel_order · held")
			d.press("A " + key + " esc")
			d.see("1 open", `{"id": "ord_29c5e7a0"}`)
			d.press(key + " by space phone enter")
			d.see("cancel_order is "+want[0], "reason    by phone")
			d.lacks("Approvals(1)")
			d.press("9")
			d.see(want[1], "list_orders {\"customer\":\"Northside\"}", "3 of 4")
		})
	}
}

func TestAViewerSeesSessionsButNeitherOpensNorDecides(t *testing.T) {
	hub, lib := onLiveLibrary(t)
	users := access.File(filepath.Join(t.TempDir(), "users.yaml"))
	token := must(users.Add(access.User{Name: "ana", Role: access.Viewer}))(t)
	d := attachTo(t, api.Options{Hub: hub, Library: lib, Access: users}, token)
	d.see("support-agent")
	d.press("enter")
	d.see("investigator")
	d.press("A a enter")
	d.see("approver", "1 open")
	d.lacks("ord_29c5e7a0")
}

func TestARunShowsItsServersAndLeadsToTheirFrames(t *testing.T) {
	eachBackend(t, onLiveLibrary, func(d *driver) {
		d.resize(140, 40)
		d.press("T / agent:inbox* enter enter / server:crm enter")
		d.see("of 4")
		d.press("n") // to a step that the filter hides
		d.see("Run inbox-triage", "SERVER", "Step 8 · send_email · blocked", "a part of body comes from step 7 on crm")
		d.press("s")
		d.see("crm › get_billing → mail › send_email ×1 (stopped")
		d.press("esc p")
		d.see("library:mail", "tools/call send_email")
		d.press("L / agent:support* enter t")
		d.see("Run support-agent", "find_customer", "4 of 4")
		d.press("A a enter T")
		d.see("5 of 5")
	})
}
