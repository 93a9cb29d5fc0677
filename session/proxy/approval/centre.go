package approval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"mcpg/target"
	"mcpg/target/log/recording"
)

// A recorder that pushes takes answers only from its centre. The lines get there by way
// of a file that the agent may be able to write. So an answer names the request that
// the approver saw, and the recorder compares that with the one that it holds in memory.

// ErrAnswered means that a centre has an earlier answer to a held call.
var ErrAnswered = errors.New("it has been answered already")

// ErrUnheard means that a centre cannot tell whether a call is still held.
var ErrUnheard = errors.New("its recorder is out of touch")

// Digest identifies the redacted body of a held request.
func Digest(body string) string {
	sum := sha256.Sum256([]byte(body))
	return hex.EncodeToString(sum[:])
}

// DenyUnlessSeen turns an approval into a denial if the approver was shown a request with another Digest.
func (a Answer) DenyUnlessSeen(digest string) Answer {
	if !a.Approve || a.Seen == digest {
		return a
	}
	return Answer{ID: a.ID, TimeMs: a.TimeMs, Reason: "the call that " + a.By + " approved is not the one that was held; the recording was changed on its way"}
}

// DecideAtCentre is Decide for a centre's copy of a pushed recording. It hands
// the answer to save, from where the recorder has to fetch it.
func DecideAtCentre(ctx context.Context, path string, answer Answer, save func(Answer) error) (Approval, error) {
	log, err := recording.Redaction{}.OpenRecording(path)
	if err != nil {
		return Approval{}, err
	}
	defer func() { _ = log.Close() }() // it was only read
	a, err := findOpen(ctx, log, path, answer.ID)
	if a.Unknown && time.Now().UnixMilli() < a.ExpiresMs {
		return a, fmt.Errorf("approval %s cannot be answered now: %w; if that is still running, the call is held, so try again", a.ID, ErrUnheard)
	}
	if err != nil {
		return a, err
	}
	answer.Seen, err = digestOfRequest(log, a)
	if err != nil {
		return a, err
	}
	answer.TimeMs = time.Now().UnixMilli()
	prepared, err := prepare(answer, a.sealWith)
	if err != nil {
		return a, err
	}
	err = save(prepared)
	if errors.Is(err, ErrAnswered) {
		return awaitEarlierAnswer(ctx, log, path, a)
	}
	if err != nil {
		return a, err
	}
	a, err = awaitRecorder(ctx, log, path, a, answer)
	if a.Unknown {
		return a, fmt.Errorf("the answer to approval %s is saved, but %w, and may yet act on it", a.ID, ErrUnheard)
	}
	return a, err
}

// awaitEarlierAnswer always fails, and says what became of the call if its recorder soon tells.
func awaitEarlierAnswer(ctx context.Context, log *recording.Log, path string, a Approval) (Approval, error) {
	a, _ = awaitRecorder(ctx, log, path, a, Answer{ID: a.ID}) // its error would be about an answer that was saved
	if a.Status == Open || a.Unknown {
		return a, fmt.Errorf("approval %s: %w, but its recorder has not acted on that yet", a.ID, ErrAnswered)
	}
	return a, closed(a)
}

// digestOfRequest fails if the log leaves any doubt about which request an approval is for.
func digestOfRequest(log *recording.Log, a Approval) (string, error) {
	ambiguous := fmt.Errorf("approval %s cannot be answered, as its recording does not tie it to one call", a.ID)
	for note, err := range log.NotesOf(NoteKind) {
		if err != nil {
			return "", err
		}
		other, ok := Parse(note)
		if ok && other.ID == a.ID && other.Place != a.Place {
			return "", ambiguous
		}
	}
	found := 0
	for position := 1; position <= log.Len(); position++ {
		if log.Seq(position) != a.Frame {
			continue
		}
		if found != 0 {
			return "", ambiguous
		}
		found = position
	}
	if found == 0 {
		return "", ambiguous
	}
	frame, err := log.Frame(found)
	return Digest(frame.Body), err
}

func answeredElsewhere(a Approval) error {
	command := target.ShellJoin([]string{"mcpg", "inspector", "approve", a.Centre, a.ID})
	return fmt.Errorf("approval %s is answered only at %s, where its recorder pushes; use the page there, or run: %s", a.ID, a.Centre, command)
}
