package textfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"mcpg/target/base/fault"
)

// Write has write fill a private file, which appears at path whole or not at
// all. A device or pipe at path is written to as it is.
func Write(path string, write func(io.Writer) error) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return cannotWrite(path, err)
		}
		return cmp.Or(fill(file, path, write), cannotWrite(path, file.Close()))
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = resolved
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return cannotWrite(path, err)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".mcpg-*.tmp")
	if err != nil {
		return cannotWrite(path, err)
	}
	err = fill(draft, path, write)
	if err == nil {
		err = cannotWrite(path, draft.Sync()) // or a crash could leave an empty file in place of the old one
	}
	err = cmp.Or(err, cannotWrite(path, draft.Close()))
	if err == nil {
		err = cannotWrite(path, os.Rename(draft.Name(), path))
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to tell
	}
	return err
}

func fill(file *os.File, path string, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 64<<10)
	err := write(buffered)
	// A buffered writer keeps its first error, so a full disk is told as that whatever write made of it.
	failure := buffered.Flush()
	if failure != nil {
		return cannotWrite(path, failure)
	}
	return err
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, fault.Cause(err))
}
