//go:build unix

package holder

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// detached keeps the terminal's signals, and its closing, from a process.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// cleanerScript keeps the last process group that it is told. When its input ends
// it removes its arguments and ends that group. It is a shell because that is small.
const cleanerScript = `group=0
while read -r line; do group=$line; done
rm -f -- "$@"
[ "$group" -gt 1 ] && kill -s TERM -- "-$group" && sleep 1 && kill -s KILL -- "-$group"`

// cleaner is a process that outlives a holder that is killed, and removes what it leaves.
// It is nil where there is no shell. The next command then removes the files.
type cleaner struct {
	cmd   *exec.Cmd
	input io.Writer
}

func startCleaner(files []string) *cleaner {
	cmd := exec.Command("/bin/sh", append([]string{"-c", cleanerScript, "mcpg-cleaner"}, files...)...)
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = detached()
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &cleaner{cmd, input}
}

// watchGroup names the server's process group, or 0 once that has ended.
func (c *cleaner) watchGroup(id int) {
	if c != nil {
		fmt.Fprintln(c.input, id)
	}
}

// dismiss ends the cleaner of a holder that has cleaned up by itself.
func (c *cleaner) dismiss() {
	if c != nil {
		_ = c.cmd.Process.Kill() // it may be gone already
		_ = c.cmd.Wait()
	}
}
