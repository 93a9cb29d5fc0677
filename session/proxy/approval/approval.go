// Package approval is the hand-over between a proxy that holds a call and the
// person who decides on it. The proxy notes the hold in its recording; the
// person's answer goes in the review file beside it, so each file has one kind of writer.
package approval

import (
	"encoding/json"
	"strings"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// NoteKind is the kind of the notes, and of the review entries, that are about approvals.
const NoteKind = "approval"

// Status is where an approval stands.
type Status string

// The statuses. Expired covers every hold that ended without a person's answer.
const (
	Open     Status = "open"
	Approved Status = "approved"
	Denied   Status = "denied"
	Expired  Status = "expired"
)

// Approval is a held call. The proxy writes it as a note when the hold starts, and again when it ends.
type Approval struct {
	ID string `json:"id"`
	policy.Place
	Tool      string `json:"tool"`
	Rule      string `json:"rule"`
	Status    Status `json:"status"`
	AskedMs   int64  `json:"asked_ms"`
	ExpiresMs int64  `json:"expires_ms"`
	DecidedMs int64  `json:"decided_ms,omitempty"`
	By        string `json:"by,omitempty"`
	Reason    string `json:"reason,omitempty"`
	// Withdrawn says that the client cancelled the call while it was held.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Unknown says that the file is a copy made while the call was held, and so does not tell what became of it.
	Unknown bool `json:"unknown,omitempty"`
	// Centre is the URL of the team's library that alone can answer, if the recorder pushes to one.
	Centre string `json:"centre,omitempty"`

	// sealWith is the public key for the reason. The recorders of the first release have none.
	sealWith string
}

// Note returns the line that records the approval as it stands.
func (a Approval) Note() wire.JSON {
	return wire.Marshal(struct {
		Note   string `json:"note"`
		TimeMs int64  `json:"ts_ms"`
		Approval
	}{NoteKind, time.Now().UnixMilli(), a})
}

// Parse reads an approval note. Readers ignore one that they cannot read.
func Parse(note wire.JSON) (Approval, bool) {
	var a Approval
	if json.Unmarshal([]byte(note), &a) != nil || a.ID == "" {
		return Approval{}, false
	}
	a.sealWith = strings.Clone(note.Get(sealMember).Str())
	return a, true
}

// Take ends the approval with a person's answer.
func (a *Approval) Take(answer Answer) {
	a.Status = Denied
	if answer.Approve {
		a.Status = Approved
	}
	a.By = answer.By
	a.Reason = answer.Reason
	a.DecidedMs = answer.TimeMs
}

// Expire ends the approval without an answer.
func (a *Approval) Expire(reason string) {
	a.Status = Expired
	a.Reason = reason
	a.DecidedMs = time.Now().UnixMilli()
}

// EndWithLog ends an approval that is still open in a file that is no longer written.
// A recorder notes an approval before it forwards the call, and ends every hold
// before its end note. So without an end note the recorder died and the call
// never ran, and with one the file is an export that was made during the hold.
// A pushed file may also be a centre's copy, whose further lines have yet to arrive.
func (a *Approval) EndWithLog(hasEndNote bool) {
	if a.Status != Open {
		return
	}
	a.Status = Expired
	a.Reason = "its recorder ended"
	switch {
	case hasEndNote:
		a.Unknown = true
		a.Reason = "the call was still held when this copy was made"
	case a.Centre != "":
		a.Unknown = true
		a.Reason = "the call was still held when its recorder was last heard from"
	}
}

// Refused reports whether the proxy is known to have kept the call from the server against its client's will.
func (a Approval) Refused() bool {
	return a.Status == Denied || a.Status == Expired && !a.Withdrawn && !a.Unknown
}

// Describe words where the approval stands.
func (a Approval) Describe() string {
	text := string(a.Status)
	switch {
	case a.Status == Open:
		text = "waiting for approval " + a.ID
	case a.Unknown:
		text = "the decision is unknown"
	case a.By != "":
		text += " by " + a.By
	}
	return strings.TrimSuffix(text+": "+a.Reason, ": ")
}

// Read returns the approvals in the indexed part of a log, in the order asked.
// None is open unless the log is still being written.
func Read(log *recording.Log) ([]Approval, error) {
	var approvals []Approval
	index := map[string]int{}
	growing := log.Status().Growing
	for note, err := range log.NotesOf(NoteKind) {
		if err != nil {
			return nil, err
		}
		a, ok := Parse(note)
		if !ok {
			continue
		}
		if at, known := index[a.ID]; known {
			approvals[at] = a
			continue
		}
		index[a.ID] = len(approvals)
		approvals = append(approvals, a)
	}
	if growing {
		return approvals, nil
	}
	hasEndNote := false
	for _, err := range log.NotesOf("end") {
		if err != nil {
			return nil, err
		}
		hasEndNote = true
	}
	for i := range approvals {
		approvals[i].EndWithLog(hasEndNote)
	}
	return approvals, nil
}
