// Package textfile reads text as people save it: UTF-8 with or without a
// byte-order mark, or UTF-16 from a PowerShell redirect. It writes files atomically.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcpg/target/base/fault"
)

// NewReader returns r's text as UTF-8 without a byte-order mark.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

var utf16Marks = map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}

// Append writes text to an open file, in one write and in the encoding that the file has.
func Append(file *os.File, text string) (err error) {
	var mark [2]byte
	_, _ = file.ReadAt(mark[:], 0) // a shorter file is UTF-8
	if order, ok := utf16Marks[string(mark[:])]; ok {
		text, err = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
	}
	if err == nil {
		_, err = file.WriteString(text)
	}
	return err
}

// maxBytes is the most text that is read into memory, as of a config, a policy or arguments.
const maxBytes = 256 << 20

// Read returns the text of the file at path.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, fault.Cause(err))
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err == nil && info.Size() > maxBytes {
		return "", tooLarge(path)
	}
	return ReadAll(path, file)
}

// ReadAll returns all of r's text. name stands for r in errors.
func ReadAll(name string, r io.Reader) (string, error) { return ReadRaw(name, NewReader(r)) }

// ReadRaw is ReadAll for bytes that may not be text: nothing is decoded.
func ReadRaw(name string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, fault.Cause(err))
	}
	if len(data) > maxBytes {
		return "", tooLarge(name)
	}
	return string(data), nil
}

// tooLarge wraps its cause as the other errors of reading do, since callers unwrap them.
func tooLarge(name string) error {
	cause := fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	return fmt.Errorf("cannot read %s: %w", name, cause)
}
