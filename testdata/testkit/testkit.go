// Package testkit gives tests the real programs that they run: mcpg itself and
// the reference servers.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Root is the checkout's folder.
func Root() string { return root }

// root is found before any test can leave its package's folder.
var root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "testdata", "testkit")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	return "" // a test binary that a script runs as a command may start anywhere
}

// Missing skips a test for want of something, or fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing", what)
}

// Need returns the path of a program on PATH; see Missing.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

var built sync.Map // by package: a function that returns its binary

// Build returns the binary of a main package, such as ./cmd/mcpg. Binaries are
// kept in the checkout's .tools folder, where go build leaves a fresh one alone.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	build, _ := built.LoadOrStore(pkg, sync.OnceValues(func() (string, string) {
		path := filepath.Join(Root(), ".tools", "test", filepath.Base(pkg))
		// Test processes run side by side, and one must not run a binary that another is writing.
		unlock, err := lockBuilds(filepath.Dir(path))
		if err != nil {
			return "", err.Error()
		}
		defer unlock()
		cmd := exec.Command("go", "build", "-trimpath", "-o", path, pkg)
		cmd.Dir, cmd.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", err.Error() + "\n" + string(output)
		}
		return path, ""
	}))
	path, failure := build.(func() (string, string))()
	if failure != "" {
		t.Fatalf("building %s: %s", pkg, strings.TrimSpace(failure))
	}
	return path
}

// Mcpg returns the binary under test.
func Mcpg(t testing.TB) string { return Build(t, "./cmd/mcpg") }

// GoServer returns the Go SDK's conformance server, which speaks all five revisions.
func GoServer(t testing.TB) string {
	return Build(t, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
}

// NodeServer returns the command of a reference server: "everything" or "filesystem".
func NodeServer(t testing.TB, name string) []string {
	t.Helper()
	script := filepath.Join(Root(), "testdata", "peers", "node_modules", "@modelcontextprotocol", "server-"+name, "dist", "index.js")
	if _, err := os.Stat(script); err != nil {
		Missing(t, "server-"+name+", which make test installs,")
	}
	return []string{Need(t, "node"), script}
}
