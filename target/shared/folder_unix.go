//go:build unix

package shared

import (
	"fmt"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

const (
	errRefused = syscall.ECONNREFUSED
	// shortTempDir is not $TMPDIR, which may itself be long.
	shortTempDir = "/tmp"
)

// checkPrivate refuses a folder in which another user could open a socket, or put one of their own.
func checkPrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("the folder %s belongs to another user; set %s to one of your own", dir, StateVariable)
	}
	if info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("other users can open the folder %s; run chmod 700 on it", dir)
	}
	return nil
}

// folderLock locks the folder itself, which leaves no file behind.
func folderLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }
