package holder

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps the console's Ctrl-C, and its closing, from a process.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

// cleaner has nothing to do here. The server's job object ends with a holder
// that is killed, and the next command removes the files.
type cleaner struct{}

func startCleaner([]string) *cleaner { return nil }
func (*cleaner) watchGroup(int)      {}
func (*cleaner) dismiss()            {}
