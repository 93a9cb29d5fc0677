package service

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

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
	hub      *Hub
	log      *recording.Log
	close    func() error
	settings target.Spec
	replays  bool // the log is a recording, and does not get the target's own calls

	mu            sync.Mutex
	catalog       int               // counts the changes to the server's lists
	listed        map[string][]Item // the last list of each surface, by its name
	listHistories map[wire.Surface]listHistory
	warnings      []Warning
	pending       []*pending
	asked         int    // counts the server's questions
	tempDir       string // removed when the target is closed
	signIn        signIn

	running         []*run
	finished        []*run // the latest calls, oldest first
	finishedBytes   int
	unloggedEndings map[wire.JSON]ending // by progress token

	diagnosing sync.Mutex
	diagnosis  *Diagnosis // guarded by diagnosing
	lenses     lenses
	masking    masking
	largeRows  sync.Map // Row by position
}

// View is a target's state at one moment.
type View struct {
	ID      string             `json:"id"`
	Name    string             `json:"name"`
	Spec    target.Description `json:"spec"`
	Address string             `json:"address"` // the target as a command line takes it
	Session SessionView        `json:"session"`
	Log     LogView            `json:"log"`
	SignIn  SignInView         `json:"sign_in"`
	// Catalog goes up whenever the lists should be fetched again.
	Catalog       int       `json:"catalog"`
	Subscriptions []string  `json:"subscriptions"`
	Pending       []Pending `json:"pending"`
	Running       []Running `json:"running"`
	Warnings      []Warning `json:"warnings"` // the latest few
}

// SessionView is where a target's connection stands.
type SessionView struct {
	State             session.State `json:"state"`
	NegotiatedVersion string        `json:"negotiated_version"`
	ServerInfo        wire.JSON     `json:"server_info,omitempty"`
	Capabilities      wire.JSON     `json:"capabilities,omitempty"`
	Instructions      string        `json:"instructions,omitempty"`
	Offered           []string      `json:"offered"` // names of surfaces
	Error             *Failure      `json:"error,omitempty"`
}

// LogView is the size of a target's log.
type LogView struct {
	Frames  int   `json:"frames"`
	LastSeq int64 `json:"last_seq"`
	Bytes   int64 `json:"bytes"` // which a note changes too
	// Indexed is the share of the file that has been read, from 0 to 1.
	Indexed float64 `json:"indexed"`
	Growing bool    `json:"growing"` // another process is writing it
	Problem string  `json:"problem,omitempty"`
	// MaskedByHand goes up with Mask, after which all that was read from the log is stale.
	MaskedByHand int `json:"masked_by_hand"`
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

// Warning is something that the session got past but a person should know. N counts from 1.
type Warning struct {
	N    int    `json:"n"`
	Text string `json:"text"`
}

func newTarget(ctx context.Context, hub *Hub, spec target.Spec) (*Target, error) {
	t := &Target{
		hub: hub, settings: spec.General(), replays: spec.Kind() == target.Recording,
		listed: map[string][]Item{}, listHistories: map[wire.Surface]listHistory{}, unloggedEndings: map[wire.JSON]ending{},
	}
	t.signIn.Possible = spec.Kind() == target.HTTP
	options := hub.options
	options.Ask = t.ask
	options.OnWarning = t.warn
	options.OnNotification = t.notified
	options.OnChange = hub.touch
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
		err := t.Close()
		t.mu.Lock()
		defer t.mu.Unlock()
		return errors.Join(err, os.RemoveAll(t.tempDir))
	})
	go t.watchLog(closed)
	return t, nil
}

// watchLog passes the log's changes on to the faces.
func (t *Target) watchLog(closed <-chan struct{}) {
	following := false
	seen := 0
	for {
		changed := t.log.Changed()
		following = following || t.log.Status().Growing
		if following {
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

func (t *Target) warn(text string) {
	const kept = 5
	t.change(func() {
		n := 1
		if len(t.warnings) > 0 {
			n += t.warnings[len(t.warnings)-1].N
		}
		t.warnings = append(t.warnings[max(0, len(t.warnings)-kept+1):], Warning{n, text})
	})
}

func (t *Target) notified(message wire.Message) {
	if slices.ContainsFunc(wire.Surfaces, func(s wire.Surface) bool { return s.ChangedBy(message.Method) }) {
		t.change(func() { t.catalog++ })
	}
}

// View returns the target's state.
func (t *Target) View() View {
	status := t.Status()
	view := View{
		ID: t.Name(), Name: t.Name(), Spec: t.Description(), Address: t.Description().String(), Log: t.logView(),
		Subscriptions: append([]string{}, t.Subscriptions()...), Pending: t.Pending(), Running: []Running{},
		Session: SessionView{
			State: status.State, NegotiatedVersion: status.Info.ProtocolVersion, ServerInfo: status.Info.ServerInfo,
			Capabilities: status.Info.Capabilities, Instructions: status.Info.Instructions, Offered: []string{},
			Error: FailureOf(status.Err),
		},
	}
	for _, surface := range t.Offered() {
		view.Session.Offered = append(view.Session.Offered, surface.Name)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	view.Catalog = t.catalog + status.Connection
	view.Warnings = append([]Warning{}, t.warnings...)
	view.SignIn = t.signIn.SignInView
	view.SignIn.Needed = session.NeedsLogin(status.Err) || status.State == session.Ready && t.signIn.refused != ""
	for _, r := range t.running {
		view.Running = append(view.Running, r.Running)
	}
	return view
}

func (t *Target) logView() LogView {
	status := t.log.Status()
	view := LogView{Frames: status.Frames, Bytes: status.Bytes, Indexed: 1, Growing: status.Growing, Problem: status.Warning}
	view.MaskedByHand = t.masking.count()
	if status.Frames > 0 {
		view.LastSeq = t.log.Seq(status.Frames)
	}
	if !status.Indexed {
		view.Indexed = min(float64(status.Bytes)/float64(max(status.Size, status.Bytes+1)), 0.99)
	}
	if status.Err != nil {
		view.Problem = status.Err.Error()
	}
	return view
}
