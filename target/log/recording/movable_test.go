package recording

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestAMovableFileGoesOnUnderItsNewName(t *testing.T) {
	const create = os.O_RDWR | os.O_CREATE | os.O_EXCL | os.O_APPEND
	path := filepath.Join(t.TempDir(), "a.jsonl")
	file, err := openMovable(path, create)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := openMovable(path, create); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating it again gave %v", err)
	}
	renameErr := os.Rename(path, path+".moved")
	_, writeErr := file.WriteString("later")
	text, readErr := os.ReadFile(path + ".moved")
	if err := errors.Join(renameErr, writeErr, readErr, file.Close()); err != nil || string(text) != "later" {
		t.Errorf("got %q, %v", text, err)
	}
}
