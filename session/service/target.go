package service

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"mcpg/session"
	"mcpg/session/analysis/timeline"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Target is a session with what a face shows around it. It is safe for concurrent use.
type Target struct {
	*session.Session
	*Timeline
	origin
	hub      *Hub
	spec     target.Spec
	log      *recording.Log
	logID    string
	close    func() error
	replays  bool        // the log is a recording, and does not get the target's own calls
	hasGrown atomic.Bool // another process has been seen writing the log

	checkingIntegrity sync.Once

	mu            sync.Mutex
	catalog       int               // counts the changes to the server's lists
	listed        map[string][]Item // the last list of each surface, by its name
	listHistories map[wire.Surface]listHistory
	warnings      warnings
	pending       []*pending
	asked         int // counts the server's questions
	signIn        signIn
	lastState     session.State   // as sessionChanged last saw it
	subscribed    map[string]bool // the URIs to subscribe to on each connection
	chosenRoots   *RootList       // nil until ChangeRoots
	entryChanged  bool
	fileProblem   string // why a replay is not of the file at its path
	integrity     recording.Integrity

	running         []*run
	finished        []*run // the latest calls, oldest first
	finishedBytes   int
	unloggedEndings map[wire.JSON]ending // by progress token

	diagnosing sync.Mutex
	diagnosis  *Diagnosis // guarded by diagnosing
	rowMatches matchCaches
	masking    masking
	largeRows  sync.Map // Row by position
}

// origin is how a target came into its hub. The target that replaces it has the same.
type origin struct {
	serial    int
	record    string // the file of --record
	uploadDir string // the temporary folder of an uploaded recording, which is removed with the target
}

// Failure is an error as data.
type Failure struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

// FailureOf returns nil for a nil error.
func FailureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	return &Failure{fault.CodeOf(err), err.Error()}
}

func newTarget(ctx context.Context, hub *Hub, spec target.Spec, origin origin) (*Target, error) {
	t := &Target{
		hub: hub, spec: spec, origin: origin, logID: rand.Text(), replays: spec.Kind() == target.Recording,
		listed: map[string][]Item{}, listHistories: map[wire.Surface]listHistory{},
		subscribed: map[string]bool{}, unloggedEndings: map[wire.JSON]ending{},
	}
	t.signIn.Possible = spec.Kind() == target.HTTP
	options := hub.options
	options.Record = origin.record
	options.Ask = t.ask
	options.OnWarning = t.warn
	options.OnNotification = t.notified
	options.OnChange = t.sessionChanged
	file := t.statRecording() // before it is opened, so that no change is missed
	opened, err := session.New(ctx, spec, options)
	if err != nil {
		return nil, err
	}
	t.Session = opened
	t.log = t.Log()
	t.Timeline = NewTimeline(timeline.Alone(t.log))
	closed := make(chan struct{})
	t.close = sync.OnceValue(func() error {
		close(closed)
		t.cancelAll()
		return errors.Join(t.Close(), os.RemoveAll(t.uploadDir))
	})
	go t.watchLog(closed)
	if file != nil {
		go t.followFile(file, closed)
	}
	return t, nil
}

// watchLog passes the log's changes on to the faces.
func (t *Target) watchLog(closed <-chan struct{}) {
	seen := 0
	for {
		changed := t.log.Changed()
		if t.log.Status().Growing {
			t.hasGrown.Store(true)
		}
		if t.hasGrown.Load() {
			seen = t.noticeLists(seen)
		}
		t.hub.touch()
		select {
		case <-changed:
		case <-closed:
			return
		}
	}
}

// change edits the target's own state, and tells the faces.
func (t *Target) change(edit func()) {
	t.mu.Lock()
	edit()
	t.mu.Unlock()
	t.hub.touch()
}

func (t *Target) notified(message wire.Message) {
	if wire.IsListChange(message.Method) {
		t.change(func() { t.catalog++ })
	}
}
