package service

import (
	"cmp"
	"os"
	"strings"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// View is a target's state at one moment.
type View struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Serial tells a target from an earlier one of its name. Editing a target does not change it.
	Serial   int                `json:"serial"`
	Spec     target.Description `json:"spec"`
	Settings Settings           `json:"settings"`
	// Recording is set if the target is a replay.
	Recording *RecordingView `json:"recording,omitempty"`
	Address   string         `json:"address"` // the target as a command line takes it
	Session   SessionView    `json:"session"`
	Log       LogView        `json:"log"`
	SignIn    SignInView     `json:"sign_in"`
	// Catalog goes up whenever the lists should be fetched again.
	Catalog       int       `json:"catalog"`
	Subscriptions []string  `json:"subscriptions"`
	Pending       []Pending `json:"pending"`
	Running       []Running `json:"running"`
	Warnings      []Warning `json:"warnings"` // the latest few of this connection
	// EarlierWarnings are the latest few from before it.
	EarlierWarnings []Warning `json:"earlier_warnings"`
}

// Settings are those of a target's settings that are neither secret nor part of its Spec.
// Those that come from a config file are left out, so that an edit does not fix them at their present values.
type Settings struct {
	ProtocolVersion string `json:"protocol_version,omitempty"`
	TimeoutMs       int    `json:"timeout_ms,omitempty"`
	CACert          string `json:"ca_cert,omitempty"`
	TLSClientCert   string `json:"tls_client_cert,omitempty"`
	TLSClientKey    string `json:"tls_client_key,omitempty"`
	// Entry is config:FILE#NAME, for a target from a client's config.
	Entry string `json:"entry,omitempty"`
	// EntryChanged says that the file has other settings by now. Edit takes them.
	EntryChanged bool `json:"entry_changed,omitempty"`
}

// RecordingView is what a replay's file says of itself.
type RecordingView struct {
	RecordedAtMs int64 `json:"recorded_at_ms"`
	// Integrity is absent until the file has ended and has been checked.
	Integrity recording.Integrity `json:"integrity,omitempty"`
	// Uploaded says that it has no path on this machine.
	Uploaded bool `json:"uploaded,omitempty"`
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

// LogView is the state of a target's log.
type LogView struct {
	// ID changes when the target starts a new log, after which no position or call number holds.
	ID      string `json:"id"`
	Frames  int    `json:"frames"`
	LastSeq int64  `json:"last_seq"`
	Bytes   int64  `json:"bytes"` // which a note changes too
	// Indexed is the share of the file that has been read, from 0 to 1.
	Indexed float64 `json:"indexed"`
	Growing bool    `json:"growing"` // another process is writing it
	Problem string  `json:"problem,omitempty"`
	// MaskedByHand goes up with Mask, after which all that was read from the log is stale.
	MaskedByHand int `json:"masked_by_hand"`
}

// View returns the target's state.
func (t *Target) View() View {
	status := t.Status()
	view := View{
		ID: t.Name(), Name: t.Name(), Serial: t.serial, Spec: t.Description(), Address: t.Description().String(), Log: t.logView(),
		Subscriptions: append([]string{}, t.Subscriptions()...), Pending: t.Pending(), Running: []Running{},
		Session: SessionView{
			State: status.State, NegotiatedVersion: status.Info.ProtocolVersion, ServerInfo: status.Info.ServerInfo,
			Capabilities: status.Info.Capabilities, Instructions: status.Info.Instructions, Offered: []string{},
			Error: FailureOf(status.Err),
		},
	}
	if view.Session.Error != nil {
		view.Session.Error.Message = t.withoutUploadDir(view.Session.Error.Message)
	}
	for _, surface := range t.Offered() {
		view.Session.Offered = append(view.Session.Offered, surface.Name)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	view.Catalog = t.catalog + status.Connection
	view.Log.Problem = cmp.Or(t.fileProblem, view.Log.Problem)
	given := t.spec.Overrides()
	view.Settings = Settings{
		ProtocolVersion: given.ProtocolVersion, TimeoutMs: given.TimeoutMs, CACert: given.CACert,
		TLSClientCert: given.TLSClientCert, TLSClientKey: given.TLSClientKey,
		Entry: t.spec.Entry.Source, EntryChanged: t.entryChanged,
	}
	view.Recording = t.recordingView()
	view.Warnings = append([]Warning{}, t.warnings.current...)
	view.EarlierWarnings = append([]Warning{}, t.warnings.earlier...)
	view.SignIn = t.signIn.view(status)
	for _, r := range t.running {
		view.Running = append(view.Running, r.Running)
	}
	return view
}

func (t *Target) logView() LogView {
	status := t.log.Status()
	view := LogView{ID: t.logID, Frames: status.Frames, Bytes: status.Bytes, Indexed: 1, Growing: status.Growing, Problem: status.Warning}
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
	view.Problem = t.withoutUploadDir(view.Problem)
	return view
}

// Description is the target without its secrets. An uploaded recording goes by its own name.
func (t *Target) Description() target.Description {
	description := t.Session.Description()
	description.Path = t.withoutUploadDir(description.Path)
	return description
}

// withoutUploadDir keeps the temporary folder of an uploaded recording out of a text.
func (t *Target) withoutUploadDir(text string) string {
	if t.uploadDir == "" {
		return text
	}
	return strings.ReplaceAll(text, t.uploadDir+string(os.PathSeparator), "")
}

// recordingView is nil for a target that is not a replay. The caller holds t.mu.
func (t *Target) recordingView() *RecordingView {
	if !t.replays {
		return nil
	}
	status := t.log.Status()
	if status.Indexed && !status.Growing {
		// It reads the whole file, so it is done once, in the background.
		t.checkingIntegrity.Do(func() { go t.checkIntegrity() })
	}
	return &RecordingView{RecordedAtMs: t.log.Header().RecordedAtMs, Integrity: t.integrity, Uploaded: t.uploadDir != ""}
}

func (t *Target) checkIntegrity() {
	integrity, _ := t.log.Integrity() // a file that cannot be read is given none
	t.change(func() { t.integrity = integrity })
}
