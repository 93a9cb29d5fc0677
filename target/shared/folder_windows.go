package shared

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

const (
	errRefused   = windows.WSAECONNREFUSED
	shortTempDir = "" // the usual one
)

// checkPrivate only checks that the folder exists. It inherits the access list of the user's profile.
func checkPrivate(dir string) error {
	_, err := os.Stat(dir)
	return err
}

func folderLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "lock")) }
