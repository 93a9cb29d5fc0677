package main

import (
	"archive/zip"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mcpg/testdata/testkit"
)

const tag = "v7.8.9"

// machine has a few tools on its PATH, and Node is not among them.
type machine struct {
	*testing.T
	tools string
}

func newMachine(t *testing.T) machine {
	testkit.Mcpg(t) // fetches the modules, so that nothing below needs the network
	m := machine{t, t.TempDir()}
	for _, tool := range []string{"go", "git", "make", "sh", "echo", "rm", "tar", "gzip"} {
		if err := os.Symlink(testkit.Need(t, tool), filepath.Join(m.tools, tool)); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func (m machine) run(dir, program string, args ...string) string {
	m.Helper()
	if !filepath.IsAbs(program) {
		program = filepath.Join(m.tools, program)
	}
	cmd := exec.Command(program, args...)
	for _, variable := range os.Environ() {
		// What an outer make or a git hook has set is about the real checkout.
		if !strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "MAKE") && !strings.HasPrefix(variable, "VERSION=") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "PATH="+m.tools, "GOPROXY=off", "GIT_CONFIG_GLOBAL="+os.DevNull, "PREFIX=", "DESTDIR=")
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

// clone publishes the checkout as it stands, committed or not, and clones that.
func (m machine) clone() string {
	origin, clone := m.TempDir(), filepath.Join(m.TempDir(), "mcpg")
	m.run(origin, "git", "init", "--bare")
	git := []string{"--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--message", "Release"}, {"tag", tag}} {
		m.run(testkit.Root(), "git", append(git, args...)...)
	}
	m.run(origin, "git", "clone", "file://"+origin, clone)
	return clone
}

// doMainJob records a call to a real server, replays it with the server gone, and makes a page of it.
func (m machine) doMainJob(mcpg string) {
	m.Helper()
	dir := m.TempDir()
	if version := m.run(dir, mcpg, "--version"); !strings.HasSuffix(version, " "+tag+"\n") {
		m.Errorf("--version gives %q, want %s", version, tag)
	}
	live := m.run(dir, mcpg, "inspector", "call", "stdio:'"+testkit.GoServer(m)+"'", "test_simple_text", "--record", "s.jsonl")
	replayed := m.run(dir, mcpg, "inspector", "call", "recording:s.jsonl", "test_simple_text")
	if !strings.Contains(replayed, "simple text") || !strings.Contains(live, replayed) {
		m.Errorf("live: %q, replayed: %q", live, replayed)
	}
	if page := m.run(dir, mcpg, "inspector", "export", "s.jsonl", "--format", "html"); !strings.Contains(page, "<b>test_simple_text</b>") {
		m.Errorf("the page lacks the call:\n%s", page)
	}
}

func TestInstallingFromACloneAndFromAnArchive(t *testing.T) {
	m := newMachine(t)
	clone, home := m.clone(), filepath.Join(t.TempDir(), "my home")
	m.run(clone, "make", "install", "PREFIX="+home)
	m.run(clone, "make", "install", "GOBIN="+filepath.Join(home, "go"))
	m.run(clone, "make", "dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)

	name := "mcpg_" + tag + "_" + runtime.GOOS + "_" + runtime.GOARCH
	path := filepath.Join(clone, "dist", name+".tar.gz")
	archive, _ := os.ReadFile(path)
	sums, err := os.ReadFile(filepath.Join(clone, "dist", "SHA256SUMS"))
	if want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name); string(sums) != want {
		t.Errorf("SHA256SUMS holds %q (%v), want %q", sums, err, want)
	}
	m.run(home, "tar", "-xzf", path)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"bin", "go", name} {
		m.doMainJob(filepath.Join(home, folder, "mcpg"))
	}
	if runtime.GOOS == "linux" {
		program, err := elf.Open(filepath.Join(home, name, "mcpg"))
		if err != nil || program.Section(".interp") != nil {
			t.Fatalf("the program is not static (%v)", err)
		}
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("dist/mcpg_windows", 0o700); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"dist/mcpg_windows/mcpg.exe": "program", "README.md": "words"}
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := packAll("dist", []string{"README.md"}); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader("dist/mcpg_windows.zip")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := fs.ReadFile(archive, "mcpg_windows/"+filepath.Base(name)); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}
