// Package foreign reads the captures of other MCP tools as frames. Every format
// streams. What a format lacks stays unknown: such a time is the Unix epoch.
package foreign

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpg/target/wire"
)

// ErrUnknown reports a file in none of the formats.
var ErrUnknown = errors.New("not a recording in a known format; those are the recordings of mcpg and the Rust mcpg-inspector, " +
	"Toolscore MCP traces, mcpsnoop sessions, mcporter recordings and MCP Inspector 2 message exports")

// Sink takes what a capture holds, not yet redacted.
type Sink struct {
	// Command gets the server's command line, if the capture has it.
	Command func(argv []string)
	Frame   func(wire.Frame) error
}

// Report is what a capture says beside its frames.
type Report struct {
	Tool    string
	Servers []string // the names of those that were read
	Untimed bool
	// Each of the Warnings is worded to follow the file's name: "lacks 3 frames".
	Warnings []string
}

// adapter turns the records of one format into frames.
type adapter interface {
	add(record wire.JSON) error
	finish() error
}

// capture is what the adapters share.
type capture struct {
	Sink
	Report
	only    string
	skipped []string // the servers that were not asked for
	// unknown counts the records of a kind that no adapter knows, of which firstUnknown was the first.
	unknown      int
	firstUnknown string
}

// Import reads the capture into sink: all of it, or only the server of that name.
func (s *Source) Import(only string, sink Sink) (Report, error) {
	c := &capture{Sink: sink, only: only}
	format := c.adapterFor(s)
	if format == nil {
		return Report{}, ErrUnknown
	}
	cut, err := s.Each(format.add)
	if err == nil {
		err = format.finish()
	}
	if cut {
		c.warn("is cut short; its last entry was dropped")
	}
	if c.unknown > 0 {
		c.warn("has entries of an unknown kind, such as %q, which may tell of a failure; %d were left out", c.firstUnknown, c.unknown)
	}
	switch {
	case err != nil:
	case only != "" && len(c.Servers)+len(c.skipped) == 0:
		err = fmt.Errorf("it does not name its servers; leave out #%s", only)
	case only != "" && len(c.Servers) == 0:
		err = fmt.Errorf("it has no server %q, only %s", only, strings.Join(c.skipped, ", "))
	case len(c.Servers) > 1:
		c.warn("mixes the servers %s; add #NAME to its path to read just one", strings.Join(c.Servers, ", "))
	}
	return c.Report, err
}

func (c *capture) adapterFor(s *Source) adapter {
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return s.First.Get(key) == "" })
	}
	switch {
	case s.layout == document:
		return newToolscore(c, s)
	case has("session_id", "direction", "ts"):
		return newMcpsnoop(c)
	case s.First.Get("_meta", "dir") != "":
		return newMcporter(c)
	case s.layout == array && has("direction", "message"):
		return newInspector(c)
	}
	return nil
}

func (c *capture) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

func (c *capture) leaveOutUnknown(kind string) {
	if c.unknown == 0 {
		c.firstUnknown = strings.Clone(wire.Clip(kind, 100))
	}
	c.unknown++
}

// wants notes a server's name, and reports whether its records are to be read.
func (c *capture) wants(server string) bool {
	wanted := c.only == "" || c.only == server
	names := &c.skipped
	if wanted {
		names = &c.Servers
	}
	if server != "" && !slices.Contains(*names, server) {
		*names = append(*names, strings.Clone(server))
	}
	return wanted
}

func (c *capture) command(words wire.JSON) {
	var argv []string
	for word := range words.Elements() {
		argv = append(argv, word.Text())
	}
	if len(argv) > 0 {
		c.Command(argv)
	}
}

func unknownTime() time.Time { return time.Unix(0, 0) }

// timeOf reads an RFC 3339 time, or Unix milliseconds.
func timeOf(value wire.JSON) time.Time {
	parsed, err := time.Parse(time.RFC3339Nano, value.Str())
	if err == nil && parsed.Unix() > 0 {
		return parsed
	}
	return time.UnixMilli(value.Int())
}

// timeAfter returns the time that a duration, a number of units, leads to.
func timeAfter(start time.Time, duration wire.JSON, unit time.Duration) time.Time {
	if !duration.IsNumber() || duration.Float() < 0 {
		return unknownTime()
	}
	return start.Add(time.Duration(duration.Float() * float64(unit)).Round(time.Microsecond))
}

// frameOf makes a frame of a message whose transport the capture does not name.
func frameOf(message wire.JSON, sent bool, at time.Time) wire.Frame {
	frame := wire.Frame{Time: at, Direction: wire.Received, Channel: wire.Stdio, Body: string(message.Compact())}
	if sent {
		frame.Direction = wire.Sent
	}
	return frame
}
