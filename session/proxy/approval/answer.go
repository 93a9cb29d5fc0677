package approval

import (
	"cmp"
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
	TimeMs  int64  `json:"ts_ms"`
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
	if err != nil || !info.IsDir() {
		return decide(ctx, place, answer)
	}
	// Files that are being written come first, as only they can hold an open approval.
	var live, finished []string
	err = filepath.WalkDir(place, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.Type().IsRegular() || strings.HasSuffix(path, recording.ReviewSuffix):
		case recording.IsBeingWritten(path):
			live = append(live, path)
		default:
			if _, answered, _ := Find(path, answer.ID); answered {
				finished = append(finished, path)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return Approval{}, err
	}
	for _, path := range slices.Concat(live, finished) {
		if a, err := decide(ctx, path, answer); a.ID != "" {
			return a, err
		}
	}
	return Approval{}, fmt.Errorf("%w is open in %s: %s; check the id, or it may have expired with its recorder", ErrUnknown, place, answer.ID)
}

func decide(ctx context.Context, path string, answer Answer) (Approval, error) {
	log, err := recording.Redaction{}.OpenRecording(path)
	if err != nil {
		return Approval{}, err
	}
	defer func() { _ = log.Close() }() // it was only read
	current := func() (Approval, error) {
		if err := log.Index(ctx); err != nil {
			return Approval{}, err
		}
		approvals, err := Read(log)
		if at := slices.IndexFunc(approvals, func(a Approval) bool { return a.ID == answer.ID }); at >= 0 {
			return approvals[at], nil
		}
		return Approval{}, cmp.Or(err, fmt.Errorf("%w in %s: %s", ErrUnknown, path, answer.ID))
	}
	a, err := current()
	if err != nil {
		return a, err
	}
	if a.Status != Open {
		return a, closed(a)
	}
	redactor, err := recording.Redaction{}.NewRedactor()
	if err != nil {
		return a, err
	}
	answer.TimeMs, answer.Reason = time.Now().UnixMilli(), redactor.Text(answer.Reason)
	if err := recording.AppendReview(path, NoteKind, wire.Marshal(answer)); err != nil {
		return a, err
	}

	const patience = 10 * time.Second
	for deadline := time.Now().Add(patience); a.Status == Open; {
		if time.Now().After(deadline) {
			return a, fmt.Errorf("the answer is saved, but the recorder has not acted on it within %v", patience)
		}
		time.Sleep(PollInterval)
		if a, err = current(); err != nil {
			return a, err
		}
	}
	if a.Status == Expired || a.DecidedMs != answer.TimeMs || (a.Status == Approved) != answer.Approve {
		return a, closed(a)
	}
	return a, nil
}

// PollInterval is how often each side looks at the other's file while a call is held.
const PollInterval = 25 * time.Millisecond

func closed(a Approval) error {
	return fmt.Errorf("approval %s: %w (%s)", a.ID, ErrClosed, a.Describe())
}
