package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
func ReadReview(path, kind string) (entries []wire.JSON, err error) {
	text, err := textfile.Read(path + ReviewSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for i, line := range strings.Split(text, "\n") {
		entry, _ := wire.ParseJSON(line)
		if !entry.IsObject() && strings.Contains(line, string(wire.Quote(kind))) && !endsEarly(line) {
			err = fmt.Errorf("line %d of %s is not a JSON object", i+1, path+ReviewSuffix)
		}
		if version := entry.Get("version"); version.Int() > reviewVersion {
			return nil, fmt.Errorf("%s has an entry of version %s, and this mcpg reads up to version %d; upgrade mcpg", path+ReviewSuffix, version, reviewVersion)
		}
		if entry.Get("note").Str() == kind {
			entries, err = append(entries, entry), nil
		}
	}
	return entries, err
}

func endsEarly(line string) bool {
	return errors.Is(json.NewDecoder(strings.NewReader(strings.TrimSpace(line))).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// IsBeingWritten reports whether a recorder holds the file at path.
func IsBeingWritten(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only probed
	return locked(file)
}
