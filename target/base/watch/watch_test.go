package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("code"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func watching(t *testing.T, path string, outputs ...string) *Watcher {
	t.Helper()
	w, err := New([]string{path}, outputs...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func expect(t *testing.T, w *Watcher, want string) {
	t.Helper()
	got, err := w.Next(t.Context())
	if err != nil || got != filepath.FromSlash(want) {
		t.Fatalf("the change is %q, %v; want %q", got, err, want)
	}
	w.Settle(t.Context())
}

func TestOnlyCodeCounts(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "src/node_modules/x/index.js")
	w := watching(t, "src", "src/out.jsonl")
	for _, path := range []string{"beside.js", "src/.a.js.swp", "src/a.js~", "src/server.log", "src/out.jsonl", "src/node_modules/x/index.js", "src/a.js"} {
		write(t, path)
	}
	expect(t, w, "src/a.js")
}

func TestANewFolderIsWatched(t *testing.T) {
	t.Chdir(t.TempDir())
	w := watching(t, ".")
	write(t, "lib/deep/a.js")
	expect(t, w, "lib")
	write(t, "lib/deep/a.js")
	expect(t, w, "lib/deep/a.js")
}

func TestAFileThatIsReplacedStaysWatched(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "server.js")
	w := watching(t, "server.js")
	for range 2 {
		write(t, "saved")
		if err := os.Rename("saved", "server.js"); err != nil {
			t.Fatal(err)
		}
		expect(t, w, "server.js")
	}
}

func TestAMissingPathIsNamed(t *testing.T) {
	_, err := New([]string{"no-such-folder"})
	if err == nil || !strings.Contains(err.Error(), "cannot watch no-such-folder") {
		t.Errorf("the error is %v", err)
	}
}
