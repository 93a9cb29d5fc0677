package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const (
	// settleTime lets the recorders that ran before there was a roster write the frames that they have queued.
	settleTime = 100 * time.Millisecond
	// readAheadInterval is how often the recordings are read between calls, so that a call finds little left to read.
	readAheadInterval = 250 * time.Millisecond
)

// runWatch keeps a policy's history of a run up to date, from the run's recordings.
// A nil one belongs to a policy that does not look at the run.
type runWatch struct {
	stop func()

	mu      sync.Mutex
	history *policy.History
	library string
	roster  *roster
	// rosterFile is nil if the roster cannot be read.
	rosterFile *os.File
	rosterInfo os.FileInfo
	rosterRead int64
	rosterRest wire.LineSplitter
	known      map[string]bool            // the names of the files that have been found
	sessions   map[string]*policy.Session // by their header's id
	growing    []followedFile
}

type followedFile struct {
	name    string
	tail    *recording.Tail
	session *policy.Session
}

// watchRun makes the run's roster, and starts to read its recordings.
func watchRun(p *policy.Policy, library, run string, roster *roster) *runWatch {
	if p == nil || !p.LooksAtRun() {
		return nil
	}
	w := &runWatch{
		stop: func() {}, history: p.NewLiveHistory(), library: library, roster: roster,
		known: map[string]bool{}, sessions: map[string]*policy.Session{},
	}
	if roster == nil {
		w.history.Doubt(WhyRunIsUnseen(library))
		return w
	}
	if err := w.openRoster(); err != nil {
		w.history.Doubt(fmt.Sprintf("the list of the run's sessions cannot be made: %v", fault.Cause(err)))
		return w
	}
	ctx, cancel := context.WithCancel(context.Background())
	w.stop = cancel
	w.mu.Lock() // no call is judged before the library has been searched
	go func() {
		time.Sleep(settleTime)
		w.searchLibrary(run)
		w.mu.Unlock()
		w.readAhead(ctx)
	}()
	return w
}

// WhyRunIsUnseen says what a recorder lacks that has no library, or else no run.
func WhyRunIsUnseen(library string) string {
	if library == "" {
		return "the recorder cannot see the run's other sessions without --library"
	}
	return "the recorder cannot see the run's other sessions without --run"
}

// rosterHeading makes a roster longer than nothing, so that emptying it shows.
const rosterHeading = "\n"

func (w *runWatch) openRoster() error {
	if err := os.MkdirAll(w.library, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(w.roster.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(rosterHeading)
	if err == nil {
		w.rosterInfo, err = file.Stat()
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	const longestName = 4096
	w.rosterFile = file
	w.rosterRest = wire.LineSplitter{Max: longestName, Emit: func(name string, _ bool) { w.follow(name) }}
	w.checkIncomplete()
	return nil
}

func (w *runWatch) checkIncomplete() {
	if exists(w.roster.incompletePath()) {
		w.history.Doubt("a recorder of the run could not write its recording")
	}
}

// searchLibrary finds the recordings that were started before there was a roster, and clears old rosters away.
func (w *runWatch) searchLibrary(run string) {
	entries, err := os.ReadDir(w.library)
	if err != nil {
		w.history.Doubt(fmt.Sprintf("the library cannot be listed: %v", fault.Cause(err)))
	}
	for _, entry := range entries {
		w.roster.removeIfUnused(entry)
		if filepath.Ext(entry.Name()) != ".jsonl" || !entry.Type().IsRegular() {
			continue
		}
		itsRun, err := recording.RunOf(filepath.Join(w.library, entry.Name()))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			w.history.Doubt(fmt.Sprintf("%s may be a recording of the run, and cannot be read: %v", entry.Name(), err))
		case itsRun == run:
			w.follow(entry.Name())
		}
	}
}

func (w *runWatch) follow(name string) {
	if name == "" || w.known[name] {
		return
	}
	w.known[name] = true
	tail, err := recording.NewTail(filepath.Join(w.library, filepath.Base(name)))
	if err != nil {
		w.history.Doubt(unreadableRecording(name, err))
		return
	}
	session := w.history.NewSession(tail.Header)
	w.sessions[tail.Header.ID] = session
	if session.Matters() {
		w.growing = append(w.growing, followedFile{name, tail, session})
	}
}

func unreadableRecording(name string, err error) string {
	return fmt.Sprintf("the run's recording %s cannot be read: %s", name, strings.ReplaceAll(err.Error(), "\n", "; "))
}

func (w *runWatch) readAhead(ctx context.Context) {
	ticker := time.NewTicker(readAheadInterval)
	defer ticker.Stop()
	var renewed time.Time
	for ctx.Err() == nil {
		now := time.Now().Round(0) // by the wall clock, which goes on while the machine sleeps
		if now.Sub(renewed) > renewInterval {
			w.roster.renew(now)
			renewed = now
		}
		w.mu.Lock()
		w.update()
		w.mu.Unlock()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closeRoster("the recorder is ending")
}

// update reads all that the run's recorders have written. The caller holds w.mu.
func (w *runWatch) update() {
	w.readRoster()
	w.growing = slices.DeleteFunc(w.growing, func(file followedFile) bool {
		err := file.tail.Read(file.session)
		if err != nil {
			file.session.Doubt(unreadableRecording(file.name, err))
		}
		return err != nil || file.tail.Ended()
	})
}

func (w *runWatch) readRoster() {
	if w.rosterFile == nil {
		return
	}
	const lost = "the list of the run's sessions was deleted or replaced"
	info, err := os.Stat(w.roster.path)
	if err != nil || !os.SameFile(info, w.rosterInfo) || info.Size() < max(w.rosterRead, 1) {
		w.closeRoster(lost)
		return
	}
	if info.Size() == w.rosterRead {
		return
	}
	count, err := io.Copy(&w.rosterRest, io.NewSectionReader(w.rosterFile, w.rosterRead, info.Size()-w.rosterRead))
	w.rosterRead += count
	if err != nil {
		w.closeRoster(lost)
	}
}

func (w *runWatch) closeRoster(why string) {
	if w.rosterFile != nil {
		w.checkIncomplete()
		w.history.Doubt(why)
		_ = w.rosterFile.Close() // nothing of it is waiting to be written
		w.rosterFile = nil
	}
}

// judge runs decide on a call, with the run as it stands now.
func (w *runWatch) judge(file *recordingFile, call policy.Call, decide func(policy.Call)) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.update()
		call.History = w.history
		if file != nil {
			call.Session = w.sessions[file.id]
		}
	}
	decide(call)
}

func (w *runWatch) close() {
	if w != nil {
		w.stop()
	}
}
