package recording

import (
	"crypto/rand"
	"errors"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lockRegion lies far past the end of any file: a Windows lock keeps others
// from reading the bytes that it covers.
func lockRegion() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: math.MaxInt32} }

func lock(file *os.File) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, lockRegion())
}

// locked reports whether a writer holds the file.
func locked(file *os.File) bool {
	handle := windows.Handle(file.Fd())
	err := windows.LockFileEx(handle, windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, lockRegion())
	if err == nil {
		_ = windows.UnlockFileEx(handle, 0, 1, 0, lockRegion()) // closing the file releases it too
	}
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

// namelessFile returns a file that is gone once closed, however the process ends.
func namelessFile() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "mcpg-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
