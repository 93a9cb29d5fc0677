package stdio

import "syscall"

// groupAttributes also has the kernel end the server if this process is killed outright.
func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
