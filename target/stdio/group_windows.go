package stdio

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// signalGroup ends the process tree: Windows has no signals to pass on.
func signalGroup(leader *os.Process, _ os.Signal) { terminateGroup(leader) }

// terminateGroup reports whether anything was left to terminate.
func terminateGroup(leader *os.Process) (running bool) {
	// While the handle is held, the process id cannot pass to another program.
	_ = leader.WithHandle(func(uintptr) {
		running = true
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() != nil {
			_ = leader.Kill() // it may have ended meanwhile
		}
	})
	return running
}

func groupAlive(*os.Process) bool { return false }

func exitOf(state *os.ProcessState) Exit { return Exit{Code: state.ExitCode()} }
