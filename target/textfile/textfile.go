// Package textfile reads text as people save it: UTF-8 with or without a
// byte-order mark, or UTF-16 from a PowerShell redirect.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcpg/target/fault"
)

// NewReader returns r's text as UTF-8 without a byte-order mark.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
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
