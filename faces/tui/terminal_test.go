//go:build unix

package tui

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"mcpg/target"
	"mcpg/testdata/testkit"
)

// terminal is the real binary on the pty of a private tmux, which also reads the screen back.
type terminal struct {
	t   *testing.T
	dir string
}

// script runs the TUI on a server, and leaves behind what the tests ask about.
const script = `stty -g >modes.before
sh -c 'echo $$ >tui.pid; exec "$@"' sh "$@"
code=$?
stty -g >modes.after
echo "exit code $code"
exec cat`

func startTerminal(t *testing.T, env ...string) *terminal {
	testkit.Need(t, "tmux")
	// A socket's path must be short, and t.TempDir holds the test's name.
	term := &terminal{t, must(os.MkdirTemp("", "tui"))(t)}
	t.Cleanup(func() { succeed(t, os.RemoveAll(term.dir)) })
	server := "stdio:" + target.ShellJoin([]string{"sh", "-c", `echo $$ >server.pid; exec "$0"`, testkit.GoServer(t)})
	args := append([]string{"new-session", "-d", "-x", "80", "-y", "24", "-c", term.dir, "env"}, env...)
	term.tmux(append(args, "sh", "-c", script, "sh", testkit.Mcpg(t), "inspector", "tui", "--wire", "--target", server)...)
	t.Cleanup(func() { term.tmux("kill-server") })
	term.tmux("set", "-s", "set-clipboard", "on")
	term.see("test_")
	return term
}

func (term *terminal) tmux(args ...string) string {
	term.t.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(term.dir, "tmux")}, args...)...).CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

func (term *terminal) keys(keys ...string) { term.tmux(append([]string{"send-keys"}, keys...)...) }

// until polls, as tmux tells of no change.
func (term *terminal) until(what string, done func() bool) {
	term.t.Helper()
	for deadline := time.Now().Add(giveUp); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("never saw %s:\n%s", what, term.tmux("capture-pane", "-p"))
		}
	}
}

func (term *terminal) see(text string) {
	term.t.Helper()
	term.until(text, func() bool { return strings.Contains(term.tmux("capture-pane", "-p"), text) })
}

func (term *terminal) file(name string) string {
	return strings.TrimSpace(string(must(os.ReadFile(filepath.Join(term.dir, name)))(term.t)))
}

func (term *terminal) pid(name string) int {
	return must(strconv.Atoi(term.file(name + ".pid")))(term.t)
}

func (term *terminal) checkLeftClean(code string) {
	term.t.Helper()
	term.see("exit code " + code)
	flags := term.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}")
	if flags != "001\n" {
		term.t.Errorf("the alternate screen, mouse and cursor flags are %s", flags)
	}
	if term.file("modes.before") != term.file("modes.after") {
		term.t.Error("the terminal's modes were not restored")
	}
	if syscall.Kill(term.pid("server"), 0) == nil {
		term.t.Error("the server is still running")
	}
}

func TestOnARealTerminalACallIsWrittenAndReplays(t *testing.T) {
	const said = "This is a simple text response for testing."
	term := startTerminal(t, "NO_COLOR=1")
	term.keys("/", "test_simple_text", "Enter", "Enter", "Enter")
	term.see(said)
	styled := term.tmux("capture-pane", "-p", "-e")
	if strings.Contains(styled, "[32m") || strings.Contains(styled, "[36m") {
		t.Errorf("there is colour in spite of NO_COLOR: %q", styled)
	}
	term.keys("y")
	term.until("the clipboard", func() bool { return strings.Contains(term.tmux("list-buffers"), said) })
	term.keys("w", "q") // quitting must not cut the file short
	term.checkLeftClean("0")
	term.see("Wrote")

	written := must(filepath.Glob(filepath.Join(term.dir, "mcpg-inspector-target-1-*.jsonl")))(t)
	if len(written) != 1 {
		t.Fatalf("wrote %v", written)
	}
	out, err := exec.Command(testkit.Mcpg(t), "inspector", "call", "recording:"+written[0], "test_simple_text").CombinedOutput()
	if err != nil || string(out) != said+"\n" {
		t.Errorf("the replay said %q, %v", out, err)
	}
}

func TestTheEditorFillsTheForm(t *testing.T) {
	term := startTerminal(t, "VISUAL=", `EDITOR=sh -c 'echo "$0" >edited; echo "{\"from\":\"the editor\"}" >"$0"'`)
	term.keys("/", "test_simple_text", "Enter", "Enter", "C-o")
	term.see(`"the editor"`)
	term.keys("C-c")
	term.checkLeftClean("0")
	_, err := os.Stat(term.file("edited"))
	if err == nil {
		t.Error("the editor's file was left behind")
	}
}

func TestASignalRestoresTheTerminalAndEndsTheServer(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			term := startTerminal(t)
			succeed(t, syscall.Kill(term.pid("tui"), signal))
			term.checkLeftClean("130")
		})
	}
}
