//go:build unix

package stdio

import (
	"os"
	"os/exec"
	"syscall"
)

// group is a server and every process that it starts: a process group.
type group struct{ id int }

func startGroup(cmd *exec.Cmd) (*group, error) {
	cmd.SysProcAttr = groupAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{id: cmd.Process.Pid}, nil
}

// signal ignores failure, which means that the group has gone.
func (g *group) signal(signal os.Signal) {
	if number, ok := signal.(syscall.Signal); ok {
		_ = syscall.Kill(-g.id, number)
	}
}

// terminate reports whether anything was left to terminate.
func (g *group) terminate() bool { return syscall.Kill(-g.id, syscall.SIGTERM) == nil }

func (g *group) alive() bool { return syscall.Kill(-g.id, 0) == nil }

func exitOf(state *os.ProcessState) Exit {
	status, ok := state.Sys().(syscall.WaitStatus)
	if ok && status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal().String()}
	}
	return Exit{Code: state.ExitCode()}
}
