package folder

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// snapshot is the library at one moment. It never changes.
type snapshot struct {
	sessions   []*store.Entry // the newest first
	byID       map[string]*entry
	unreadable []store.Unreadable
	// runs has a text for each run, which changes when a session joins it, leaves it or ends.
	runs map[string]string
}

// entry is a session with its file.
type entry struct {
	store.Entry
	file *file
}

func newEntry(f *file) *entry {
	e := &entry{file: f, Entry: store.Entry{
		File: f.name, Owner: f.HeaderOwner, Facts: &f.Facts, Sharing: f.sharing.Tidied(),
		Stamp: store.Stamp{Size: f.stamp.size, Modified: f.stamp.modified},
	}}
	if f.Push.Session != "" {
		e.Owner = f.Push.Owner
		e.Pushed = f.name == store.PushedFile(f.Push.Session)
	}
	e.Assess()
	return e
}

// seenBy returns the sessions that a user sees, in a new list.
func (s *snapshot) seenBy(user access.User) []*store.Entry {
	return slices.DeleteFunc(slices.Clone(s.sessions), func(e *store.Entry) bool { return !e.SeenBy(user) })
}

// publish makes the files as they now stand what every view sees.
func (s *Store) publish() {
	s.unpublished = false
	next := &snapshot{byID: make(map[string]*entry, len(s.files))}
	var entries []*entry
	for _, f := range s.files {
		problem := cmp.Or(f.Problem, f.sharingProblem)
		if problem != "" {
			next.unreadable = append(next.unreadable, store.Unreadable{File: f.name, Error: problem})
		}
		if f.Problem == "" && !f.headerless {
			entries = append(entries, newEntry(f))
		}
	}
	slices.SortFunc(entries, originalFirst)
	for _, e := range entries {
		id := cmp.Or(e.file.Push.Session, e.HeaderID)
		e.SessionID, e.RunID = idsOf(e.File, id, e.HeaderRun, func(id string) bool { return next.byID[id] != nil })
		next.byID[e.SessionID] = e
	}
	next.sessions = newestFirst(entries)
	next.runs = membersOfRuns(next.sessions)
	s.citations.keepOnly(next.runs)
	slices.SortFunc(next.unreadable, func(a, b store.Unreadable) int { return strings.Compare(a.File, b.File) })
	s.update(func() {
		s.snapshot = next
		s.state = store.State{Ready: true, Revision: s.state.Revision + 1}
	})
}

// originalFirst says which of the files that share an id keeps it: the one that
// was pushed, or else the one being written, or else the fullest, or else the oldest.
func originalFirst(a, b *entry) int {
	return cmp.Or(count(b.Pushed)-count(a.Pushed), count(b.Live)-count(a.Live), b.Steps-a.Steps,
		count(b.Integrity == recording.Whole)-count(a.Integrity == recording.Whole),
		cmp.Compare(a.Stamp.Modified, b.Stamp.Modified), strings.Compare(a.File, b.File))
}

// idsOf returns the ids of a session and its run, from those in its header.
// A copy is a run of its own, or its steps would be in the run twice.
func idsOf(file, headerID, headerRun string, taken func(id string) bool) (session, run string) {
	session = headerID
	for !store.PlainID(session) || taken(session) {
		sum := sha256.Sum256([]byte(session + "/" + file))
		session = hex.EncodeToString(sum[:8])
	}
	if headerRun == "" || taken(headerID) {
		return session, session
	}
	return session, headerRun
}

func newestFirst(entries []*entry) []*store.Entry {
	sessions := make([]*store.Entry, len(entries))
	for i, e := range entries {
		sessions[i] = &e.Entry
	}
	slices.SortFunc(sessions, store.NewestFirst)
	return sessions
}

// groupByRun takes sessions, the newest first. It returns the runs, and the sessions of each, the oldest first.
func groupByRun(entries []*store.Entry) (runs [][]*store.Entry) {
	places := map[string]int{}
	for _, e := range slices.Backward(entries) {
		at, known := places[e.RunID]
		if !known {
			at = len(runs)
			places[e.RunID] = at
			runs = append(runs, nil)
		}
		runs[at] = append(runs[at], e)
	}
	return runs
}

// membersOfRuns names the files of each run that has an id of its own, and says which are live.
func membersOfRuns(entries []*store.Entry) map[string]string {
	members := map[string]string{}
	named := slices.DeleteFunc(slices.Clone(entries), func(e *store.Entry) bool { return e.HeaderRun == "" })
	for _, run := range groupByRun(named) {
		members[run[0].RunID] = fingerprint(run, func(e *store.Entry) string { return fmt.Sprint(e.File, e.Live) })
	}
	return members
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
