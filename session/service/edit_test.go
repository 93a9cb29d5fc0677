package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/target"
)

func TestAnEditKeepsOnlyTheSecretsThatItNames(t *testing.T) {
	const key = "ghp_a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3"
	spec := target.Spec{Name: "s", Command: "no-such-program", Args: []string{"--token", key}, Env: map[string]string{"A": "1", "B": "2"}}
	old := added(t, session.Options{}, spec)
	shown := old.View().Address

	_, err := old.Edit(t.Context(), Edit{Opening: Opening{Target: shown + " --more"}})
	if err == nil || !strings.Contains(err.Error(), "masked") {
		t.Errorf("a marker in a changed command: got %v", err)
	}
	edit := Edit{Opening: Opening{Target: shown, Spec: target.Spec{Env: map[string]string{"C": "3"}}}, KeepEnv: []string{"A"}}
	next := succeed(old.Edit(t.Context(), edit))
	env := next.spec.Env
	if next.Name() != "s" || next.spec.Args[1] != key || len(env) != 2 || env["A"] != "1" || env["C"] != "3" {
		t.Errorf("got %+v", next.spec)
	}
	views := old.hub.Views()
	if len(views) != 1 || views[0].Serial != old.serial || views[0].Log.ID == old.logID {
		t.Errorf("got %+v", views)
	}
}

func TestAKeptCredentialDoesNotFollowAnEditToAnotherOrigin(t *testing.T) {
	old := added(t, session.Options{}, target.Spec{URL: "http://one.invalid/mcp", Bearer: "secret-for-one"})
	_, err := old.editedBase(Edit{Opening: Opening{Target: "http://two.invalid/mcp"}, KeepBearer: true})
	if err == nil {
		t.Error("the token was kept")
	}
	moved := succeed(old.editedBase(Edit{Opening: Opening{Target: "http://one.invalid/v2"}, KeepBearer: true}))
	if moved.Bearer != "secret-for-one" {
		t.Errorf("within its origin: got %+v", moved)
	}
}

func TestAWholeConfigTakesAVersionAndANameForOneServer(t *testing.T) {
	open := func(servers string, settings target.Spec) ([]View, error) {
		path := filepath.Join(t.TempDir(), "mcp.json")
		if err := os.WriteFile(path, []byte(`{"mcpServers":{`+servers+`}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		hub := NewHub(session.Options{})
		t.Cleanup(func() { _ = hub.Close() })
		return Local(hub).Open(t.Context(), Opening{Target: "config:" + path, Spec: settings})
	}
	const one, two = `"a":{"command":"x"}`, `"a":{"command":"x"},"b":{"command":"y"}`
	views := succeed(open(one, target.Spec{Name: "mine"}))
	if views[0].ID != "mine" {
		t.Errorf("named %s", views[0].ID)
	}
	views = succeed(open(two, target.Spec{ProtocolVersion: "2025-06-18"}))
	if views[1].Settings.ProtocolVersion != "2025-06-18" {
		t.Errorf("got %+v", views[1].Settings)
	}
	if _, err := open(two, target.Spec{Name: "mine"}); err == nil {
		t.Error("one name was taken for two servers")
	}
}

func TestWarningsAreSetAsideByTheNextConnection(t *testing.T) {
	demo := added(t, session.Options{}, target.Spec{Demo: true})
	connect := func() {
		if err := demo.Connect(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	connect()
	demo.warn("old")
	demo.Disconnect()
	connect()
	view := demo.View()
	if len(view.Warnings) != 0 || len(view.EarlierWarnings) != 1 {
		t.Errorf("got %v, and earlier %v", view.Warnings, view.EarlierWarnings)
	}
}
