package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"mcpg/session/analysis/timeline"
	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
)

// Folder is the recording format for a run: a new folder with a copy of each session. It appears whole or not at all.
func Folder(ctx context.Context, run timeline.Run, options Options, dir string) (Secrets, error) {
	dir = filepath.Clean(dir)
	if _, err := os.Lstat(dir); err == nil {
		return Secrets{}, fmt.Errorf("%s exists; the recordings of a run go into a new folder", dir)
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".mcpg-export-")
	if err != nil {
		return Secrets{}, fmt.Errorf("cannot make %s: %w", dir, fault.Cause(err))
	}
	secrets, err := recordings(ctx, run, options, func(session int, write func(io.Writer) error) error {
		// The files' own names are left behind, as nothing masks them.
		return textfile.Write(filepath.Join(draft, fmt.Sprintf("session-%d.jsonl", session+1)), write)
	})
	if err == nil {
		err = os.Rename(draft, dir)
	}
	if err != nil {
		return Secrets{}, errors.Join(err, os.RemoveAll(draft))
	}
	return secrets, nil
}
