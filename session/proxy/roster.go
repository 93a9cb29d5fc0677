package proxy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// A roster that has not been used for rosterLife is deleted. A recorder that reads one renews it each renewInterval.
	rosterLife    = 7 * 24 * time.Hour
	renewInterval = time.Hour
)

// roster is a hidden file in a library that lists the file names of one run's
// recordings, and nothing else. A recorder whose policy looks at the run makes it.
// Its being there tells every recorder of the run, with a policy or without, to
// add its files to it, and to write each frame before passing that on.
//
// A nil one belongs to a recorder that has no library or no run.
type roster struct {
	path    string
	watched atomic.Bool
}

const (
	rosterPrefix     = ".run-"
	incompleteSuffix = "-incomplete"
)

func newRoster(library, run string) *roster {
	if library == "" || run == "" {
		return nil
	}
	sum := sha256.Sum256([]byte(run))
	return &roster{path: filepath.Join(library, rosterPrefix+hex.EncodeToString(sum[:12]))}
}

// incompletePath is an empty file that says that some of the run was not recorded.
func (r *roster) incompletePath() string { return r.path + incompleteSuffix }

// renew keeps the roster, and its mark if it has one, from being deleted as unused.
func (r *roster) renew(now time.Time) {
	for _, path := range []string{r.path, r.incompletePath()} {
		_ = os.Chtimes(path, now, now) // if it is deleted all the same, the run is in doubt
	}
}

// removeIfUnused deletes an entry of the library if it is the roster or mark of another run, long over.
func (r *roster) removeIfUnused(entry fs.DirEntry) {
	path := filepath.Join(filepath.Dir(r.path), entry.Name())
	name := strings.TrimSuffix(entry.Name(), incompleteSuffix)
	isRoster := strings.HasPrefix(name, rosterPrefix) && len(name) == len(filepath.Base(r.path))
	if !isRoster || strings.HasPrefix(path, r.path) {
		return
	}
	info, err := entry.Info()
	if err == nil && time.Since(info.ModTime()) > rosterLife {
		_ = os.Remove(path) // the next recorder tries again
	}
}

// isWatched reports whether any recorder reads the run's recordings as they grow.
func (r *roster) isWatched() bool {
	if r == nil {
		return false
	}
	if !r.watched.Load() && exists(r.path) {
		r.watched.Store(true)
	}
	return r.watched.Load()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// add lists a recording whose header has been written. If there is no roster
// yet, the recorder that makes one will find the recording by its header.
func (r *roster) add(recording string) {
	if r == nil {
		return
	}
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if err == nil {
		_, err = file.WriteString(filepath.Base(recording) + "\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		r.markIncomplete()
	}
}

// markIncomplete tells the run's other recorders that this one cannot record. It
// writes no byte, so it works on a full disk. Those that run already miss the
// roster, and later ones find the mark.
func (r *roster) markIncomplete() {
	if r == nil {
		return
	}
	// There is no further way to tell them if these fail.
	_ = os.WriteFile(r.incompletePath(), nil, 0o600)
	if os.Remove(r.path) != nil {
		_ = os.Truncate(r.path, 0)
	}
}
