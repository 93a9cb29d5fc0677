package target

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestSettingsGoOverASpecsOwn(t *testing.T) {
	type names = map[string]string
	over := Spec{Bearer: "new", Headers: names{"x-team": "b"}, CACert: "ca.pem", Env: names{"MODE": "b"}, Cwd: "dir", TimeoutMs: 5}
	remote := Spec{URL: "http://127.0.0.1/", Headers: names{"authorization": "Bearer old", "X-Team": "a", "X-Kept": "a"}}
	for name, c := range map[string]struct{ got, want Spec }{
		"HTTP": {remote.With(over), Spec{URL: remote.URL, Bearer: "new", Headers: names{"x-team": "b", "X-Kept": "a"}, CACert: "ca.pem", TimeoutMs: 5}},
		"stdio": {
			Spec{Command: "s", Env: names{"MODE": "a", "mode": "a"}}.With(over),
			Spec{Command: "s", Bearer: "new", Env: names{"MODE": "b", "mode": "a"}, Cwd: "dir", TimeoutMs: 5},
		},
		"only the general ones": {remote.With(over.General()), Spec{URL: remote.URL, Headers: remote.Headers, CACert: "ca.pem", TimeoutMs: 5}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
}

func TestAWholeConfigIsToldApartHoweverItIsSpelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(`{"mcpServers":{"a":{"command":"a"}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"config:" + path: true, " Config:" + path: true, "config:" + path + "#a": false, "demo": false} {
		if _, whole, err := ParseAll(text); err != nil || whole != want {
			t.Errorf("%q: whole is %t, %v", text, whole, err)
		}
	}
}
