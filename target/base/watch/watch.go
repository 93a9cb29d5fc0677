// Package watch tells when a program's code has changed.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"mcpg/target/base/fault"
)

const (
	// quietTime is how long files must stay as they are for a save or a build to count as over.
	quietTime = 150 * time.Millisecond
	// longestSettling keeps a file that never stops changing from holding everything up.
	longestSettling = 5 * time.Second
	mostFolders     = 10_000
)

// Watcher watches files, and folders with all that is below them. One goroutine may use it.
type Watcher struct {
	events  *fsnotify.Watcher
	roots   []string
	outputs []string
}

// New starts watching paths, which must exist. A change to one of outputs, the caller's own files, does not count.
func New(paths []string, outputs ...string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &Watcher{events: events}
	for _, output := range outputs {
		absolute, _ := filepath.Abs(output) // without a working folder, no relative path can be watched either
		folder, _ := filepath.EvalSymlinks(filepath.Dir(absolute))
		w.outputs = append(w.outputs, filepath.Join(folder, filepath.Base(absolute)))
	}
	for _, path := range paths {
		if err := w.addRoot(path); err != nil {
			w.Close()
			return nil, fmt.Errorf("cannot watch %s: %w", path, fault.Cause(err))
		}
	}
	return w, nil
}

func (w *Watcher) addRoot(path string) error {
	if path == "" {
		return errors.New("the path is empty")
	}
	root, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	root, err = filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	w.roots = append(w.roots, root)
	// Editors and builds replace a file or folder, which only its parent gets to see.
	if err := w.events.Add(filepath.Dir(root)); err != nil {
		return err
	}
	return w.addFolders(root)
}

func (w *Watcher) addFolders(top string) error {
	count := 0
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case path != top && isNotCode(entry.Name()):
			return fs.SkipDir
		case count == mostFolders:
			return fmt.Errorf("it has more than %d folders; name the one with the code", mostFolders)
		}
		count++
		return w.events.Add(path)
	})
}

// isNotCode reports whether a name is that of a hidden file, an editor's scratch file, a cache, a log or a folder of dependencies.
func isNotCode(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{"node_modules", "__pycache__", "venv", "4913"}, name) || // Vim tries a folder out with 4913
		slices.Contains([]string{".log", ".pyc", ".swp", ".tmp"}, filepath.Ext(name))
}

// counts reports whether an event is a change to the code, and starts watching a folder that is new.
func (w *Watcher) counts(event fsnotify.Event) bool {
	if event.Op == fsnotify.Chmod || slices.Contains(w.outputs, event.Name) {
		return false
	}
	watched := slices.ContainsFunc(w.roots, func(root string) bool {
		below := strings.HasPrefix(event.Name, root+string(filepath.Separator))
		return event.Name == root || below && !isNotCode(filepath.Base(event.Name))
	})
	if watched && event.Has(fsnotify.Create) {
		_ = w.addFolders(event.Name) // it may be gone again already
	}
	return watched
}

// Next waits for a change, and returns the path that changed, from the working folder if it is below that.
func (w *Watcher) Next(ctx context.Context) (string, error) {
	for {
		select {
		case event := <-w.events.Events:
			if w.counts(event) {
				return shorten(event.Name), nil
			}
		case <-w.events.Errors: //nolint:errcheck // any error means the same
			return shorten(w.roots[0]), nil // events were lost, so anything may have changed
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// Settle waits until the changes have stopped.
func (w *Watcher) Settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestSettling)
	defer cancel()
	for {
		quiet, stop := context.WithTimeout(ctx, quietTime)
		_, err := w.Next(quiet)
		stop()
		if err != nil {
			return
		}
	}
}

func shorten(path string) string {
	here, _ := os.Getwd() // without it, Rel fails
	relative, err := filepath.Rel(here, path)
	if err != nil || !filepath.IsLocal(relative) {
		return path
	}
	return relative
}

// Close stops watching.
func (w *Watcher) Close() { _ = w.events.Close() } // it has nothing to save
