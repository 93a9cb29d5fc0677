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
func Create(path string) (*File, error) {
	opened, err := create(path)
	if err != nil {
		return nil, cannotCreate(path, err)
	}
	return newFile(opened)
}

// createBeside is Create that leaves a file at path alone, and takes a numbered name instead.
func createBeside(path string) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, cannotCreate(path, err)
	}
	opened, err := createNew(path)
	if errors.Is(err, fs.ErrExist) {
		opened, err = createNumbered(path)
	}
	if err != nil {
		return nil, cannotCreate(path, err)
	}
	return newFile(opened)
}

func cannotCreate(path string, err error) error {
	return fmt.Errorf("cannot write a recording to %s: %w", path, fault.Cause(err))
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
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		}
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return nil, err
		}
		if err := moveAside(path); err != nil {
			return nil, err
		}
	}
}

func createNew(path string) (*os.File, error) {
	return openFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND)
}

// createNumbered creates the first free NAME.N.jsonl for a path NAME.jsonl.
func createNumbered(path string) (*os.File, error) {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension)
	for n := 1; ; n++ {
		file, err := createNew(fmt.Sprintf("%s.%d%s", stem, n, extension))
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// Numbered returns the files NAME.N.jsonl that earlier recordings at NAME.jsonl were moved to.
func Numbered(path string) []string {
	folder, name := filepath.Split(path)
	extension := filepath.Ext(name)
	prefix := strings.TrimSuffix(name, extension) + "."
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be listed offers none
	var found []string
	for _, entry := range entries {
		number, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		number, hasExtension := strings.CutSuffix(number, extension)
		if hasPrefix && hasExtension && number != "" && strings.Trim(number, "0123456789") == "" {
			found = append(found, folder+entry.Name())
		}
	}
	return found
}

// moveAside renames a recording and its review file to a numbered name. It claims
// the name first, so that two recorders starting together cannot overwrite a file.
func moveAside(path string) error {
	claim, err := createNumbered(path)
	if err != nil {
		return err
	}
	aside := claim.Name()
	if err := errors.Join(claim.Close(), os.Rename(path, aside)); err != nil {
		return unlessMissing(errors.Join(err, os.Remove(aside)))
	}
	return unlessMissing(os.Rename(path+ReviewSuffix, aside+ReviewSuffix))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
