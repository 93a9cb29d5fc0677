//go:build unix

package wrap

import (
	"io/fs"
	"os"
	"syscall"
)

func linkCount(_ *os.File, info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }

// copyOwner matters under sudo, where a new file would be root's.
func copyOwner(draft *os.File, original fs.FileInfo) error {
	owner := original.Sys().(*syscall.Stat_t)
	return draft.Chown(int(owner.Uid), int(owner.Gid))
}
