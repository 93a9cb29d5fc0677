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

// Append writes text to an open file, in one write and in the encoding that the file has.
func Append(file *os.File, text string) (err error) {
	var mark [2]byte
	_, _ = file.ReadAt(mark[:], 0) // a shorter file is UTF-8
	if order, wide := map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian}[string(mark[:])]; wide {
		text, err = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
	}
	if err == nil {
		_, err = file.WriteString(text)
	}
	return err
}

// Read returns the text of the file at path.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, fault.Cause(err))
	}
	return string(data), nil
}
