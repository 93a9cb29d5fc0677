package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcpg/target/base/fault"
)

// Create makes a private file for a new recording, and holds the lock that
// tells readers that it is being written. A file already there is kept under
// a numbered name; a device or pipe is written to as it is.
func Create(path string) (*os.File, error) {
	file, err := create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write a recording to %s: %w", path, fault.Cause(err))
	}
	// Without locks, as on some network shares, the file only looks finished early.
	_ = lock(file)
	return file, nil
}

func create(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	for {
		file, err := createNew(path)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
		if err := moveAside(path); err != nil {
			return nil, err
		}
	}
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
}

// moveAside renames NAME.jsonl to the first free NAME.N.jsonl. It claims the
// name first, so that two recorders starting together cannot overwrite a file.
func moveAside(path string) error {
	extension := filepath.Ext(path)
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.%d%s", strings.TrimSuffix(path, extension), n, extension)
		claim, err := createNew(aside)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := errors.Join(claim.Close(), os.Rename(path, aside)); err != nil {
			return unlessMissing(errors.Join(err, os.Remove(aside)))
		}
		return unlessMissing(os.Rename(path+ReviewSuffix, aside+ReviewSuffix))
	}
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
