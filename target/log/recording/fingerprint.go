package recording

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"time"

	"mcpg/redact"
	"mcpg/target/wire"
)

// FingerprintNote is the kind of note that lets a reader who has a masked value
// tell which marker stands for it. Only a value too long to guess gets one.
const FingerprintNote = "fingerprint"

const (
	saltBytes = 16
	// A note names a marker without these, so that it is not counted as a masked value itself.
	markerStart, markerEnd = "[redacted:", "]"
)

type fingerprintNote struct {
	Note   string `json:"note"`
	TimeMs int64  `json:"ts_ms"`
	Marker string `json:"marker"`
	Length int    `json:"length"`
	Salt   string `json:"salt"`
	Hash   string `json:"hash"`
}

// nameInNote returns a marker as a note names it, such as token:1.
func nameInNote(marker string) string {
	return strings.TrimSuffix(strings.TrimPrefix(marker, markerStart), markerEnd)
}

// markerOfNote returns the marker that a note names, if it is one.
func markerOfNote(note wire.JSON) (string, bool) {
	marker := markerStart + note.Get("marker").Str() + markerEnd
	isWhole := func(m redact.Marker) bool { return m.End-m.Start == len(marker) }
	return marker, slices.ContainsFunc(redact.Markers(marker), isWhole)
}

func newSalt() string {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // it never fails
	return hex.EncodeToString(salt)
}

func saltedHash(salt, value string) string {
	hash := sha256.New()
	_, _ = io.WriteString(hash, salt) // a hash takes every write
	_, _ = io.WriteString(hash, value)
	return hex.EncodeToString(hash.Sum(nil))
}

// fingerprinter makes the fingerprint notes of one file.
type fingerprinter struct {
	redactor *redact.Redactor // nil if nothing is being masked
	salt     string           // made when it is first needed, unless the file has one
	done     int              // how many of the redactor's values have their notes
	// copied holds the notes that are being copied from another file, which need not be made again.
	copied *Fingerprints
}

// newNotes returns the notes for the values that have been masked since the last call.
func (f *fingerprinter) newNotes() []wire.JSON {
	if f.redactor == nil {
		return nil
	}
	var notes []wire.JSON
	for _, masked := range f.redactor.Unguessable(f.done) {
		f.done++
		if f.copied != nil && f.copied.Length(masked.Marker) > 0 {
			continue
		}
		if f.salt == "" {
			f.salt = newSalt()
		}
		notes = append(notes, wire.Marshal(fingerprintNote{
			Note:   FingerprintNote,
			TimeMs: time.Now().UnixMilli(),
			Marker: nameInNote(masked.Marker),
			Length: len(masked.Value),
			Salt:   f.salt,
			Hash:   saltedHash(f.salt, masked.Value),
		}))
	}
	return notes
}

// Fingerprints tells which marker of a log stands for a value. It is not safe
// for concurrent use.
type Fingerprints struct {
	log       *Log
	notesRead int
	// asRead covers the values that the log masks as it reads, which have no notes in its file.
	asRead fingerprinter

	salt    string
	markers map[string]string // by hash
	lengths map[string]int    // of the values, by marker
	present map[int]bool      // every length that a value has
}

// Fingerprints reads the fingerprint notes that have been indexed so far.
func (l *Log) Fingerprints() (*Fingerprints, error) {
	f := &Fingerprints{
		log:     l,
		asRead:  fingerprinter{redactor: l.redactor},
		markers: map[string]string{},
		lengths: map[string]int{},
		present: map[int]bool{},
	}
	return f, f.Update()
}

// Update takes in the fingerprints that the log has gained.
func (f *Fingerprints) Update() error {
	_, entries := f.log.view()
	for _, entry := range entries[f.notesRead:] {
		if entry.kind == FingerprintNote {
			line, err := f.log.read(entry.span)
			if err != nil {
				return err
			}
			f.add(wire.JSON(strings.TrimSpace(line)))
		}
		f.notesRead++
	}
	f.asRead.salt = f.salt
	for _, note := range f.asRead.newNotes() {
		f.add(note)
	}
	return nil
}

// add passes over a note that is damaged, or has another salt than the first.
// Its marker is then like any other that has no fingerprint.
func (f *Fingerprints) add(note wire.JSON) {
	marker, isMarker := markerOfNote(note)
	salt := note.Get("salt").Str()
	hash := note.Get("hash").Str()
	length := int(note.Get("length").Int())
	if !isMarker || !isHex(salt, saltBytes) || !isHex(hash, sha256.Size) || length <= 0 {
		return
	}
	if f.salt == "" {
		f.salt = salt
	}
	if salt == f.salt {
		f.markers[hash] = marker
		f.lengths[marker] = length
		f.present[length] = true
	}
}

func isHex(text string, bytes int) bool {
	decoded, err := hex.DecodeString(text)
	return err == nil && len(decoded) == bytes
}

// MarkerOf returns the marker that stands for a value. It hashes only a value
// whose length some fingerprint has.
func (f *Fingerprints) MarkerOf(value string) (marker string, ok bool) {
	if !f.present[len(value)] {
		return "", false
	}
	marker, ok = f.markers[saltedHash(f.salt, value)]
	return marker, ok
}

// Length returns the length in bytes of the value behind a marker, or 0 if it has no fingerprint.
func (f *Fingerprints) Length(marker string) int { return f.lengths[marker] }

// Len is the number of markers that have a fingerprint.
func (f *Fingerprints) Len() int { return len(f.lengths) }
