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
}

// Note returns the line that records the approval as it stands.
func (a Approval) Note() wire.JSON {
	return wire.Marshal(struct {
		Note   string `json:"note"`
		TimeMs int64  `json:"ts_ms"`
		Approval
	}{NoteKind, time.Now().UnixMilli(), a})
}

// Take ends the approval with a person's answer.
func (a *Approval) Take(answer Answer) {
	if a.Status = Denied; answer.Approve {
		a.Status = Approved
	}
	a.By, a.Reason, a.DecidedMs = answer.By, answer.Reason, answer.TimeMs
}

// Describe words where the approval stands.
func (a Approval) Describe() string {
	text := string(a.Status)
	if a.Status == Open {
		text = "waiting for approval " + a.ID
	} else if a.By != "" {
		text += " by " + a.By
	}
	return strings.TrimSuffix(text+": "+a.Reason, ": ")
}

// Read returns the approvals in the indexed part of a log, in the order asked.
// One that is still open has expired if its recorder is gone.
func Read(log *recording.Log) ([]Approval, error) {
	var approvals []Approval
	index := map[string]int{}
	recorderGone := !log.Status().Growing
	for note, err := range log.NotesOf(NoteKind) {
		if err != nil {
			return nil, err
		}
		var a Approval
		if json.Unmarshal([]byte(note), &a) != nil || a.ID == "" {
			continue // readers ignore notes that they do not know
		}
		if a.Status == Open && recorderGone {
			a.Status, a.Reason = Expired, "its recorder ended"
		}
		if at, known := index[a.ID]; known {
			approvals[at] = a
		} else {
			index[a.ID], approvals = len(approvals), append(approvals, a)
		}
	}
	return approvals, nil
}
