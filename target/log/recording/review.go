package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// ReviewSuffix, after a recording's name, names the file of what people decided about it.
const ReviewSuffix = ".review"

// reviewVersion is on every entry, as the file has many writers and so no header.
const reviewVersion = 1

// AppendReview adds an entry of a kind to the review file of the recording at path.
func AppendReview(path, kind string, entry wire.JSON) error {
	line := wire.EmptyObject.With("note", wire.Quote(kind)).With("version", wire.JSON(strconv.Itoa(reviewVersion)))
	for key, value := range entry.Members() {
		line = line.With(key, value)
	}
	file, err := os.OpenFile(path+ReviewSuffix, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		// One write keeps entries whole, and the leading line end sets this one off from any that was cut short.
		err = errors.Join(textfile.Append(file, "\n"+string(line)+"\n"), file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path+ReviewSuffix, fault.Cause(err))
	}
	return nil
}

// ReadReview returns the entries of a kind in a recording's review file, oldest
// first. A line that was cut short is no entry. One that is broken otherwise may
// have been meant to overrule them, so it is an error until an entry follows it.
func ReadReview(path, kind string) ([]wire.JSON, error) {
	text, err := textfile.Read(path + ReviewSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseReview(text, path+ReviewSuffix, kind)
}

func parseReview(text, name, kind string) (entries []wire.JSON, err error) {
	quotedKind := string(wire.Quote(kind))
	for i, line := range strings.Split(text, "\n") {
		entry, _ := wire.ParseJSON(line)
		if !entry.IsObject() && strings.Contains(line, quotedKind) && !endsEarly(line) {
			err = fmt.Errorf("line %d of %s is not a JSON object", i+1, name)
		}
		version := entry.Get("version")
		if version.Int() > reviewVersion {
			return nil, fmt.Errorf("%s has an entry of version %s, and this mcpg reads up to version %d; upgrade mcpg", name, version, reviewVersion)
		}
		if entry.Get("note").Str() == kind {
			entries = append(entries, entry)
			err = nil
		}
	}
	return entries, err
}

// ReviewTail reads what is added to a review file. While the file stays as it
// is, a look costs one stat. The zero value starts from the first line.
type ReviewTail struct {
	seen   fs.FileInfo // the file at the last read
	offset int64       // of the last line end that has been read
}

// Next returns the entries of a kind that the review file of the recording at
// path has gained. It may repeat earlier ones, and passes over what it cannot read.
func (t *ReviewTail) Next(path, kind string) []wire.JSON {
	name := path + ReviewSuffix
	info, err := os.Stat(name)
	if err != nil {
		return nil
	}
	sameFile := t.seen != nil && os.SameFile(t.seen, info)
	if sameFile && info.Size() == t.seen.Size() && info.ModTime().Equal(t.seen.ModTime()) {
		return nil
	}
	if !sameFile || info.Size() <= t.seen.Size() {
		t.offset = 0
	}
	text, err := t.readOn(name)
	if err != nil {
		return nil
	}
	t.seen = info
	entries, _ := parseReview(text, name, kind)
	return entries
}

// readOn returns the text after the last whole line that has been read.
func (t *ReviewTail) readOn(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.NewSectionReader(file, t.offset, math.MaxInt64-t.offset))
	if err != nil {
		return "", err
	}
	if t.offset > 0 && !bytes.HasPrefix(data, []byte("\n{")) && !bytes.HasPrefix(data, []byte("\n\n")) {
		// An editor has rewritten the file, or it is in UTF-16.
		t.offset = 0
		return t.readOn(name)
	}
	t.offset += int64(max(0, bytes.LastIndexByte(data, '\n')))
	text, err := io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	return string(text), err
}

func endsEarly(line string) bool {
	return errors.Is(json.NewDecoder(strings.NewReader(strings.TrimSpace(line))).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// IsBeingWritten reports whether a recorder holds the file at path.
func IsBeingWritten(path string) bool {
	file, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only probed
	return locked(file)
}
