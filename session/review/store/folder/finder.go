package folder

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpg/session/analysis/timeline"
	"mcpg/session/review/store"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// A Finder tells the runs in a folder from the headers of its files. It is for
// those who want one run, and would not wait for an index of them all. It writes nothing.
type Finder struct {
	folder *Store
	files  map[string]*file // with only what a header says
}

// FoundRun is the files of a run, the oldest first.
type FoundRun struct {
	ID    string
	Files []timeline.File
	Live  bool
}

// NewFinder returns the finder for a folder.
func NewFinder(dir string) (*Finder, error) {
	folder, err := Open(dir, store.Options{})
	return &Finder{folder: folder}, err
}

// Runs looks at the folder, and returns its runs in the order that they started.
func (f *Finder) Runs() ([]FoundRun, error) {
	seen := map[string]listing{}
	if err := f.folder.list("", seen); err != nil {
		return nil, fmt.Errorf("cannot read library %s: %w", f.folder.dir, fault.Cause(err))
	}
	files := map[string]*file{}
	var entries []*entry
	for name, listed := range seen {
		if strings.HasSuffix(name, recording.ReviewSuffix) {
			continue
		}
		found := f.files[name]
		if found == nil || found.Live || found.stamp != listed.stamp {
			found = f.readHeader(name, listed)
		}
		files[name] = found
		if found.Problem == "" && !found.headerless {
			entries = append(entries, newEntry(found))
		}
	}
	f.files = files
	return f.group(entries), nil
}

func (f *Finder) readHeader(name string, listed listing) *file {
	path := f.folder.path(name)
	found := &file{name: name, stamp: listed.stamp}
	if listed.problem != nil {
		found.fail(listed.problem, path)
		return found
	}
	found.Live = recording.IsBeingWritten(path)
	log, err := recording.Redaction{}.OpenRecording(path)
	switch {
	case err != nil && found.Live:
		found.headerless = true
	case err != nil:
		found.fail(err, path)
	default:
		header := log.Header()
		_ = log.Close() // it was only read
		found.HeaderID = header.ID
		found.HeaderRun = header.Run
		found.StartedMs = cmp.Or(header.RecordedAtMs, time.Unix(0, listed.stamp.modified).UnixMilli())
		found.narrowed = header.Narrowed
	}
	return found
}

func (f *Finder) group(entries []*entry) (runs []FoundRun) {
	// Of the files that share an id, the original keeps it, as it does in publish.
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(count(b.file.Live)-count(a.file.Live), count(a.file.narrowed)-count(b.file.narrowed),
			cmp.Compare(a.file.stamp.modified, b.file.stamp.modified), strings.Compare(a.File, b.File))
	})
	taken := map[string]bool{}
	for _, e := range entries {
		e.SessionID, e.RunID = idsOf(e.File, e.HeaderID, e.HeaderRun, func(id string) bool { return taken[id] })
		taken[e.SessionID] = true
	}
	for _, members := range groupByRun(newestFirst(entries)) {
		run := FoundRun{ID: members[0].RunID}
		for _, e := range members {
			run.Files = append(run.Files, timeline.File{Path: f.folder.path(e.File), ID: e.SessionID})
			run.Live = run.Live || e.Live
		}
		runs = append(runs, run)
	}
	return runs
}

// Run returns the run with an id, or the newest if the id is empty.
func (f *Finder) Run(id string) (FoundRun, error) {
	runs, err := f.Runs()
	if err != nil {
		return FoundRun{}, err
	}
	for _, run := range slices.Backward(runs) {
		if id == "" || run.ID == id {
			return run, nil
		}
	}
	if id == "" {
		return FoundRun{}, fmt.Errorf("there is no recording in %s", f.folder.dir)
	}
	return FoundRun{}, fmt.Errorf("there is no run %q in %s; the runs view of the review verb lists them", id, f.folder.dir)
}

// Unreadable names the files that could not be read at the last look, and so are in no run.
func (f *Finder) Unreadable() []string {
	names := slices.Sorted(maps.Keys(f.files))
	return slices.DeleteFunc(names, func(name string) bool { return f.files[name].Problem == "" })
}
