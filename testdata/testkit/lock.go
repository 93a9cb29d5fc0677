package testkit

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

func lockBuilds(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	return func() { _ = lock.Unlock() }, lock.Lock()
}
