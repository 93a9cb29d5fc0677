package recording

import (
	"cmp"
	"context"
	"strings"
	"time"

	"mcpg/redact"
	"mcpg/target/wire"
)

// A password may pass in the clear before a later frame shows what it is. It gets no
// fingerprint, as that would let anyone try guesses. So a note says where it stands
// in the clear, and an export reads it from there to mask it throughout.

const (
	unmaskedKind = "unmasked"
	// unmaskedSearchBytes is how much of the end of a file is searched for a value that has just been learnt.
	unmaskedSearchBytes = 4 << 20
	// maxUnmaskedNotes is as many values as a redactor learns. A reader follows no more.
	maxUnmaskedNotes = 2048
)

type unmaskedNote struct {
	Note   string `json:"note"`
	TimeMs int64  `json:"ts_ms"`
	Marker string `json:"marker"`
	Frame  int64  `json:"frame"`
	Offset int    `json:"offset"` // in the frame's body, in bytes
	Length int    `json:"length"`
}

// noteUnmaskedValues adds a note for each newly learnt value that a file already has in the clear.
func (w *Writer) noteUnmaskedValues() {
	values := w.redactor.Guessable(w.guessableDone)
	if len(values) == 0 {
		return
	}
	w.guessableDone += len(values)
	for _, o := range w.outputs {
		if o.file == nil {
			continue
		}
		o.flush()
		lines := o.file.tail(unmaskedSearchBytes)
		for _, value := range values {
			if note, ok := findUnmasked(lines, value); ok {
				o.line(wire.Marshal(note))
			}
		}
	}
}

// tail returns up to limit bytes from the end of the file, and nothing of a pipe or a device.
func (f *File) tail(limit int64) string {
	if f.opened == nil || !f.identity.Mode().IsRegular() {
		return ""
	}
	data := make([]byte, min(f.size, limit))
	n, _ := f.opened.ReadAt(data, f.size-int64(len(data))) // check tells of a file that has shrunk
	return string(data[:n])
}

// findUnmasked returns the note for the first frame among lines whose body has the value.
func findUnmasked(lines string, masked redact.MaskedValue) (unmaskedNote, bool) {
	if masked.Marker == "" || !strings.Contains(lines, masked.Value) {
		return unmaskedNote{}, false
	}
	for line := range strings.Lines(lines) {
		if !strings.Contains(line, masked.Value) {
			continue
		}
		frame, kind, err := parseLine(line)
		offset := strings.Index(frame.Body, masked.Value)
		if err != nil || kind != "" || offset < 0 {
			continue
		}
		return unmaskedNote{
			Note:   unmaskedKind,
			TimeMs: time.Now().UnixMilli(),
			Marker: nameInNote(masked.Marker),
			Frame:  frame.Seq,
			Offset: offset,
			Length: len(masked.Value),
		}, true
	}
	return unmaskedNote{}, false
}

// unmaskedValues returns the values that the log's notes point to, with their markers.
func (l *Log) unmaskedValues(ctx context.Context) (map[string]string, error) {
	markerByValue := map[string]string{}
	followed := 0
	_, entries := l.view()
	for _, entry := range entries {
		if entry.kind != unmaskedKind || followed == maxUnmaskedNotes {
			continue
		}
		followed++
		line, err := l.read(entry.span)
		if err != nil {
			return nil, err
		}
		note := wire.JSON(strings.TrimSpace(line))
		value, err := l.unmaskedValue(note)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		marker, isMarker := markerOfNote(note)
		if isMarker && value != "" {
			markerByValue[value] = marker
		}
	}
	return markerByValue, nil
}

// unmaskedValue reads the value that a note points to. It is empty if there is no such place.
func (l *Log) unmaskedValue(note wire.JSON) (string, error) {
	seq := note.Get("frame").Int()
	position := l.PositionAfter(seq - 1)
	if position > l.Len() {
		return "", nil
	}
	// The offset is one in the body as it was written, before any masking as it is read.
	entry := l.entry(position)
	line, err := l.read(span{entry.offset, entry.length})
	if err != nil {
		return "", err
	}
	frame, _, err := parseLine(line)
	if err != nil {
		return "", err
	}
	start := note.Get("offset").Int()
	end := start + note.Get("length").Int()
	if frame.Seq != seq || start < 0 || end < start || end > int64(len(frame.Body)) {
		return "", nil
	}
	return strings.Clone(frame.Body[start:end]), nil
}
