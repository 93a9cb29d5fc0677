package showcase

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// thinkingTime goes before each step, as a script takes none and a model would.
const thinkingTime = 1300 * time.Millisecond

// pastClock says how far each moment of a run is moved.
type pastClock struct {
	ago time.Duration
	// stepStarts are in order.
	stepStarts []time.Time
}

func (c pastClock) shiftAt(moment time.Time) time.Duration {
	begun, exactly := slices.BinarySearchFunc(c.stepStarts, moment, time.Time.Compare)
	if exactly {
		begun++
	}
	return time.Duration(begun)*thinkingTime - c.ago
}

// backdate writes a recording again, with nothing changed but its times.
func (c pastClock) backdate(ctx context.Context, log *recording.Log, path string) error {
	if err := log.Index(ctx); err != nil {
		return err
	}
	redactor, err := recording.Redaction{}.NewRedactor()
	if err != nil {
		return err
	}
	file, err := recording.Create(path)
	if err != nil {
		return err
	}
	header := log.Header()
	header.RecordedAtMs -= c.ago.Milliseconds()
	writer := recording.NewWriter(file, header, redactor, recording.Hooks{})
	return errors.Join(c.copyLines(log, writer), writer.Close(nil))
}

// copyLines leaves out the end note, which the writer makes anew. Every frame stands before that one.
func (c pastClock) copyLines(log *recording.Log, writer *recording.Writer) error {
	copied := 0
	shift := -c.ago
	for note, err := range log.NotesBetween(recording.Extent{}, log.Extent()) {
		if err != nil {
			return err
		}
		for ; copied < note.After; copied++ {
			frame, err := log.Frame(copied + 1)
			if err != nil {
				return err
			}
			shift = c.shiftAt(frame.Time)
			frame.Time = frame.Time.Add(shift)
			writer.Append(frame)
		}
		if note.Text.Get("note").Str() != "end" {
			writer.Note(shifted(note.Text, shift))
		}
	}
	return nil
}

func shifted(note wire.JSON, shift time.Duration) wire.JSON {
	for key, value := range note.Members() {
		if strings.HasSuffix(key, "_ms") {
			note = note.With(key, wire.JSON(strconv.FormatInt(value.Int()+shift.Milliseconds(), 10)))
		}
	}
	return note
}
