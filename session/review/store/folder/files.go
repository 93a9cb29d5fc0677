package folder

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"mcpg/session/review/digest"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// stamp tells whether a file has changed.
type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

// file is what is known of one file. Once published, it is replaced and never changed.
type file struct {
	name  string // below the folder, with slashes
	stamp stamp
	row   int64 // in the index
	cached
	// liveWords is set while the file is being written. The index gets its words when it is finished.
	liveWords *search.Bag
	// headerless marks a file whose recorder has yet to write its header.
	headerless bool
	// narrowed marks a copy that a filter has left frames out of. Only a Finder sets it.
	narrowed bool
	// transient marks a problem of the moment or of this user, which is not cached.
	transient bool
	// retryAfter keeps a file that fails, or a large live one that cannot be followed, from being read over and over.
	retryAfter time.Time

	// Who may see a session is never taken from the cache.
	review         stamp
	sharing        store.Sharing
	sharingProblem string
}

// cached is what the index holds of a file, as JSON.
type cached struct {
	Problem string `json:",omitempty"` // if set, the file is unreadable and the rest is empty
	digest.Facts
	Push pushEntry `json:",omitzero"`
}

// cachedSize is a size that no file has, where the next process must read the file for itself.
func (f *file) cachedSize() int64 {
	if f.Live || f.transient {
		return -1
	}
	return f.stamp.size
}

// rewritten reports whether a file has changed other than by growing, so that words may have left it.
func (f *file) rewritten(now stamp) bool {
	finished := f.Integrity == recording.Whole || f.Integrity == recording.Edited
	return f.cachedSize() >= 0 && f.stamp != now && (finished || now.size <= f.stamp.size)
}

// listing is a file as the folder lists it.
type listing struct {
	stamp   stamp
	problem error
}

// list adds what is below a folder, apart from what is hidden. Links to files are followed.
func (s *Store) list(folder string, seen map[string]listing) error {
	entries, err := os.ReadDir(s.path(folder))
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			if err := s.list(name, seen); err != nil {
				seen[name] = listing{problem: err}
			}
		default:
			listed := s.stat(name)
			// A file that has just gone is no problem, but a link that leads nowhere is.
			if !errors.Is(listed.problem, fs.ErrNotExist) || entry.Type()&fs.ModeSymlink != 0 {
				seen[name] = listed
			}
		}
	}
	return err
}

func (s *Store) stat(name string) listing {
	info, err := os.Stat(s.path(name))
	switch {
	case err != nil:
		return listing{problem: err}
	case info.IsDir():
		return listing{problem: errors.New("it is a link to a folder, which is not followed")}
	case !info.Mode().IsRegular():
		return listing{problem: errors.New("it is not a regular file")}
	}
	return listing{stamp: stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}}
}

func canRead(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return file.Close()
}
