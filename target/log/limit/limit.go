// Package limit bounds what reading a recording, or another tool's capture, may cost.
package limit

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strconv"

	"mcpg/target/base/fault"
)

// lineVariable raises the limit on a line. It is no flag, since every verb and face reads recordings.
const lineVariable = "MCPG_INSPECTOR_MAX_LINE_MIB"

const (
	// usualLineMiB holds a frame of the usual limit, with room for its escapes.
	usualLineMiB = 256
	// HighestLine is as far as the limit on a line goes: an index keeps lengths in 32 bits.
	HighestLine = 2047 << 20
)

// Line is the most bytes that one line of a recording, or one entry of a capture, may have.
func Line() (int, error) {
	setting := os.Getenv(lineVariable)
	if setting == "" {
		return usualLineMiB << 20, nil
	}
	mib, err := strconv.Atoi(setting)
	if err != nil || mib < 1 || mib > HighestLine>>20 {
		return 0, fmt.Errorf("%s must be a number from 1 to %d, not %q", lineVariable, HighestLine>>20, setting)
	}
	return mib << 20, nil
}

// LineTooLong is the error for a line or entry of more than limit bytes.
func LineTooLong(limit int) error {
	return fault.New(fault.TooLarge, "it is longer than the limit of %d MiB; raise that with %s", limit>>20, lineVariable)
}

// A gzip file may expand to the larger of these. Real recordings shrink by 5 to 50 times.
const (
	freeExpansion  = 256 << 20
	expansionRatio = 200
)

// Gunzip returns the text of a gzip stream, which ends in an error if it expands past the limit.
func Gunzip(packed io.Reader) (io.Reader, error) {
	counted := &counter{Reader: packed}
	unpacked, err := gzip.NewReader(counted)
	if err != nil {
		return nil, err
	}
	return &expansion{packed: counted, unpacked: counter{Reader: unpacked}}, nil
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

type expansion struct {
	packed   *counter
	unpacked counter
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.unpacked.bytes > max(freeExpansion, expansionRatio*e.packed.bytes) {
		return 0, fault.New(fault.TooLarge, "it expands to over %d MiB and %d times its size, which is the limit for gzip; unpack it first if you trust it",
			freeExpansion>>20, expansionRatio)
	}
	return e.unpacked.Read(p)
}

// Entries is a reader that fails once a single entry has taken more than Limit bytes.
// Its user calls Next between entries. What a buffer reads ahead counts for the entry before.
type Entries struct {
	Reader io.Reader
	Limit  int
	taken  int
}

// Next starts the count afresh.
func (e *Entries) Next() { e.taken = 0 }

func (e *Entries) Read(p []byte) (int, error) {
	if e.taken > e.Limit {
		return 0, LineTooLong(e.Limit)
	}
	const mostAhead = 1 << 20
	n, err := e.Reader.Read(p[:min(len(p), mostAhead)])
	e.taken += n
	return n, err
}
