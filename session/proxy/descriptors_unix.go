//go:build unix

package proxy

import "syscall"

// descriptorLimit returns how many files and sockets this process may have open, up to plentyOfDescriptors.
func descriptorLimit() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return plentyOfDescriptors
	}
	return int(min(limit.Cur, plentyOfDescriptors))
}
