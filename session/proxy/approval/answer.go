package approval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// ErrUnknown means that no recording searched has an approval with that id.
var ErrUnknown = errors.New("no such approval")

// ErrClosed means that an approval has been decided already, or has expired.
var ErrClosed = errors.New("it is no longer open")

// Answer is a person's decision on a held call, as the review file holds it.
type Answer struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	By      string `json:"by"`
	Reason  string `json:"reason,omitempty"`
	// SealedReason stands in for Reason, encrypted for the recorder.
	SealedReason string `json:"sealed_reason,omitempty"`
	TimeMs       int64  `json:"ts_ms"`
	// Seen is set by a centre: the Digest of the request as its copy has it, which is what the approver was shown.
	Seen string `json:"seen_sha256,omitempty"`
}

// Inbox gives a recorder the answers that are added to its review file. The zero value is ready.
type Inbox struct{ tail recording.ReviewTail }

// Next returns the new answers for the recording at path, oldest first. It may repeat earlier ones.
func (in *Inbox) Next(path string) []Answer {
	var answers []Answer
	for _, entry := range in.tail.Next(path, NoteKind) {
		var answer Answer
		if json.Unmarshal([]byte(entry), &answer) == nil {
			answers = append(answers, answer)
		}
	}
	return answers
}

// Find returns the answer to an approval of the recording at path. The first one written stands.
func Find(path, id string) (answer Answer, found bool, err error) {
	entries, err := recording.ReadReview(path, NoteKind)
	for _, entry := range entries {
		if entry.Get("id").Str() == id && json.Unmarshal([]byte(entry), &answer) == nil {
			return answer, true, nil
		}
	}
	return Answer{}, false, err
}

// Decide answers an open approval in a recording, or in any recording below a
// folder. It waits for the recorder to act, and returns what that recorded.
func Decide(ctx context.Context, place string, answer Answer) (Approval, error) {
	info, err := os.Stat(place)
	if err == nil && info.IsDir() {
		return decideInFolder(ctx, place, answer)
	}
	a, err := decide(ctx, place, answer)
	if a.ID != "" {
		return a, err
	}
	// Another recorder may have taken the name, and moved this one's file to a numbered one.
	for _, path := range candidates(recording.Numbered(recording.FollowLink(place)), answer.ID) {
		moved, err := decide(ctx, path, answer)
		if moved.ID != "" {
			return moved, err
		}
	}
	return a, err
}

func decideInFolder(ctx context.Context, folder string, answer Answer) (Approval, error) {
	var paths []string
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, recording.ReviewSuffix) {
			paths = append(paths, path)
		}
		return ctx.Err()
	})
	if err != nil {
		return Approval{}, err
	}
	for _, path := range candidates(paths, answer.ID) {
		a, err := decide(ctx, path, answer)
		if a.ID != "" {
			return a, err
		}
	}
	return Approval{}, fmt.Errorf("%w is open in %s: %s; check the id, or it may have expired with its recorder", ErrUnknown, folder, answer.ID)
}

// candidates returns the files worth reading for an approval: those being written,
// as only they can hold an open one, and then those where it has been answered.
func candidates(paths []string, id string) []string {
	var live, answered []string
	for _, path := range paths {
		if recording.IsBeingWritten(path) {
			live = append(live, path)
			continue
		}
		_, found, _ := Find(path, id)
		if found {
			answered = append(answered, path)
		}
	}
	return slices.Concat(live, answered)
}

// decide answers an approval in one file. If the file does not have it, the result has no ID.
func decide(ctx context.Context, path string, answer Answer) (Approval, error) {
	log, err := recording.Redaction{}.OpenRecording(path)
	if err != nil {
		return Approval{}, err
	}
	defer func() { _ = log.Close() }() // it was only read
	a, err := findOpen(ctx, log, path, answer.ID)
	if err != nil {
		return a, err
	}
	if a.Centre != "" {
		return a, answeredElsewhere(a)
	}
	if a.sealWith != "" {
		path = recording.FollowLink(path) // the recorder looks beside the file itself
	}
	answer.TimeMs = time.Now().UnixMilli()
	prepared, err := prepare(answer, a.sealWith)
	if err != nil {
		return a, err
	}
	if err := recording.AppendReview(path, NoteKind, wire.Marshal(prepared)); err != nil {
		return a, err
	}
	a, err = awaitRecorder(ctx, log, path, a, answer)
	if err == nil && prepared.SealedReason != "" {
		// Those who read the review file get the reason too, as the recorder has masked it.
		answer.Reason = a.Reason
		_ = recording.AppendReview(path, NoteKind, wire.Marshal(answer)) // the decision stands without it
	}
	return a, err
}

// findOpen is latest for an approval that must still be open.
func findOpen(ctx context.Context, log *recording.Log, path, id string) (Approval, error) {
	a, err := latest(ctx, log, path, id)
	if err == nil && a.Status != Open {
		err = closed(a)
	}
	return a, err
}

// awaitRecorder returns an approval once its recorder has ended it, with an error if this answer was not the cause.
func awaitRecorder(ctx context.Context, log *recording.Log, path string, a Approval, answer Answer) (Approval, error) {
	const timeout = 10 * time.Second
	for deadline := time.Now().Add(timeout); a.Status == Open; {
		if time.Now().After(deadline) {
			return a, fmt.Errorf("the answer is saved, but the recorder has not acted on it within %v", timeout)
		}
		time.Sleep(PollInterval)
		next, err := latest(ctx, log, path, answer.ID)
		if err != nil {
			return a, err
		}
		a = next
	}
	if a.Status == Expired || a.DecidedMs != answer.TimeMs || (a.Status == Approved) != answer.Approve {
		return a, closed(a)
	}
	return a, nil
}

// latest returns an approval as its file has it at this moment.
func latest(ctx context.Context, log *recording.Log, path, id string) (Approval, error) {
	if err := log.Index(ctx); err != nil {
		return Approval{}, err
	}
	approvals, err := Read(log)
	if err != nil {
		return Approval{}, err
	}
	for _, a := range approvals {
		if a.ID == id {
			return a, nil
		}
	}
	return Approval{}, fmt.Errorf("%w in %s: %s", ErrUnknown, path, id)
}

// prepare returns an answer as it may be stored: with its reason redacted, and encrypted if the recorder has a key.
func prepare(answer Answer, publicKey string) (Answer, error) {
	// The approver's environment may hold credentials that the recorder does not know.
	redactor, err := recording.Redaction{}.NewRedactor()
	if err != nil {
		return Answer{}, err
	}
	answer.Reason = redactor.Text(answer.Reason)
	if answer.Reason == "" || publicKey == "" {
		return answer, nil
	}
	answer, err = seal(answer, publicKey)
	if err != nil {
		return Answer{}, fmt.Errorf("cannot encrypt the reason for the recorder: %w; answer without one", err)
	}
	return answer, nil
}

// PollInterval is how often each side looks at the other's file while a call is held.
const PollInterval = 25 * time.Millisecond

func closed(a Approval) error {
	return fmt.Errorf("approval %s: %w (%s)", a.ID, ErrClosed, a.Describe())
}
