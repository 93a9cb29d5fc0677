package runid

import "golang.org/x/sys/unix"

// bootID differs between machines and between boots. The host's name would not do, as it changes with the network.
func bootID() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }

func readProcess(pid int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, err
	}
	p := process{pid: pid, parent: int(info.Eproc.Ppid), started: info.Proc.P_starttime.Nano()}
	arguments, _ := unix.SysctlRaw("kern.procargs2", pid) // another user's are not told
	p.words = parseProcargs(arguments)
	if len(p.words) == 0 {
		p.words = []string{unix.ByteSliceToString(info.Proc.P_comm[:])}
	}
	return p, nil
}
