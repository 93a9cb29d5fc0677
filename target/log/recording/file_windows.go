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
	return withDescriptor(file, func(fd uintptr) error {
		return windows.LockFileEx(windows.Handle(fd), windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, lockRegion())
	})
}

// locked reports whether a writer holds the file.
func locked(file *os.File) bool {
	err := withDescriptor(file, func(fd uintptr) error {
		err := windows.LockFileEx(windows.Handle(fd), windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, lockRegion())
		if err == nil {
			_ = windows.UnlockFileEx(windows.Handle(fd), 0, 1, 0, lockRegion()) // closing the file releases it too
		}
		return err
	})
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

// namelessFile returns a file that is gone once closed, however the process ends.
func namelessFile() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "mcpg-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
