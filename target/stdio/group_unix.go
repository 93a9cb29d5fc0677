//go:build unix

package stdio

import (
	"os"
	"syscall"
)

// signalGroup ignores failure, which means that the group has gone.
func signalGroup(leader *os.Process, signal os.Signal) {
	if number, ok := signal.(syscall.Signal); ok {
		_ = syscall.Kill(-leader.Pid, number)
	}
}

// terminateGroup reports whether anything was left to terminate.
func terminateGroup(leader *os.Process) bool {
	return syscall.Kill(-leader.Pid, syscall.SIGTERM) == nil
}

func groupAlive(leader *os.Process) bool { return syscall.Kill(-leader.Pid, 0) == nil }

func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal().String()}
	}
	return Exit{Code: state.ExitCode()}
}
