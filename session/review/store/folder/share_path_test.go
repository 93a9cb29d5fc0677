package folder

import (
	"path/filepath"
	"runtime"
	"testing"
)

// A Unix path may start with two slashes too, and then looks to SQLite like a Windows share.
func TestAnIndexOpensAtAPathLikeAWindowsShare(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it would need a real share")
	}
	path := "/" + filepath.Join(t.TempDir(), IndexName)
	opened, err := (&index{path: path}).connect(fileURI(path))
	if err != nil {
		t.Fatal(err)
	}
	if err := opened.db.Close(); err != nil {
		t.Error(err)
	}
}
