//go:build unix

package recording

import (
	"errors"
	"os"
	"syscall"
)

func lock(file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	return flock(file, syscall.LOCK_EX)
}

func flock(file *os.File, how int) error {
	return withDescriptor(file, func(fd uintptr) error { return syscall.Flock(int(fd), how) })
}

// locked reports whether a writer holds the file.
func locked(file *os.File) bool {
	err := flock(file, syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		_ = flock(file, syscall.LOCK_UN) // closing the file releases it too
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// namelessFile returns a file that is gone once closed, however the process ends.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "mcpg-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
