package recording

import (
	"os"
	"path/filepath"
	"runtime"
)

// openFile is os.OpenFile for a recording, which the next recorder may move aside while it is open.
func openFile(path string, flag int) (*os.File, error) {
	if runtime.GOOS == "windows" {
		return openMovable(path, flag)
	}
	return os.OpenFile(path, flag, 0o600)
}

// openMovable opens a file through os.Root. On Windows that, unlike
// os.OpenFile, lets others rename or delete the file while it is open.
func openMovable(path string, flag int) (*os.File, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return os.OpenFile(path, flag, 0o600)
	}
	file, err := root.OpenFile(filepath.Base(path), flag, 0o600)
	_ = root.Close() // nothing was written through it
	if err != nil {
		// A root refuses a device, and a link that leads out of the folder.
		return os.OpenFile(path, flag, 0o600)
	}
	return file, nil
}
