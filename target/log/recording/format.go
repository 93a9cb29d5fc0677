// Package recording writes, indexes and follows recordings. A log is a
// recording being written: memory holds offsets into the file, never bodies.
// docs/format.md describes the file.
package recording

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mcpg/target/wire"
)

// What the header of every recording holds.
const (
	Kind    = "mcpg-inspector-recording"
	Version = 1
)

// Header is a recording's first line.
type Header struct {
	Kind              string `json:"kind"`
	Version           int    `json:"version"`
	RecordedAtMs      int64  `json:"recordedAtMs"`
	Target            Target `json:"target"`
	NegotiatedVersion string `json:"negotiatedVersion,omitempty"`
	Redacted          bool   `json:"redacted"`
	ID                string `json:"id,omitempty"`
	Agent             string `json:"agent,omitempty"`
	Owner             string `json:"owner,omitempty"`
	// Server is the name that the client's config gives the server, if the recorder was told it.
	Server string `json:"server,omitempty"`
	// Run is shared by the sessions of one agent. A session without one is a run of its own.
	Run string `json:"run,omitempty"`
	// Writer names this program. A file without it came from another tool, so
	// it is redacted again as it is read.
	Writer string `json:"writer,omitempty"`
	// Untimed marks a file imported from a format without timestamps: only the
	// time from a request to its response means anything.
	Untimed bool `json:"untimed,omitempty"`
	// ImportedFrom names the tool whose capture the frames were converted from.
	ImportedFrom string `json:"importedFrom,omitempty"`
	// Narrowed marks a copy that a filter has left frames out of.
	Narrowed bool `json:"narrowed,omitempty"`
}

// Target describes the server that was recorded, without its secrets.
type Target struct {
	ID   string    `json:"id"`
	Name string    `json:"name"`
	Spec wire.JSON `json:"spec"`
}

const writerName = "mcpg"

// NewHeader returns the header of a recording that starts now.
func NewHeader(target Target) Header {
	return Header{
		Kind: Kind, Version: Version, RecordedAtMs: time.Now().UnixMilli(), Target: target, Redacted: true,
		ID: strings.ToLower(rand.Text()[:16]), Writer: writerName,
	}
}

var errNotRecording = errors.New(`not a recording: its first line is not a header with "kind":"` + Kind + `"`)

func parseHeader(line string) (Header, error) {
	text, err := wire.ParseJSON(line)
	if err != nil && wire.JSON(line).Get("kind").Str() == Kind {
		return Header{}, fmt.Errorf("its header is damaged: %w", err)
	}
	if err != nil || text.Get("kind").Str() != Kind {
		return Header{}, errNotRecording
	}
	version := text.Get("version")
	if version.Int() > Version {
		return Header{}, fmt.Errorf("its format is version %s, and this mcpg reads up to version %d; upgrade mcpg", version, Version)
	}
	var header Header
	if err := json.Unmarshal([]byte(text), &header); err != nil {
		return Header{}, fmt.Errorf("its header is damaged: %w", err)
	}
	return header, nil
}

// AppendFrame appends a frame as a line of a recording, without the line end.
// Its text must be UTF-8.
func AppendFrame(line []byte, frame wire.Frame) []byte {
	line = strconv.AppendInt(append(line, `{"seq":`...), frame.Seq, 10)
	line = strconv.AppendInt(append(line, `,"ts_ms":`...), frame.Time.UnixMilli(), 10)
	line = strconv.AppendInt(append(line, `,"ts_us":`...), frame.Time.UnixMicro(), 10)
	line = wire.AppendQuoted(append(line, `,"direction":`...), string(frame.Direction))
	line = wire.AppendQuoted(append(line, `,"channel":`...), string(frame.Channel))
	for _, field := range [...][2]string{{`,"conn":`, frame.Conn}, {`,"client":`, frame.Client}, {`,"origin":`, frame.Origin}, {`,"rejected":`, frame.Rejected}} {
		if field[1] != "" {
			line = wire.AppendQuoted(append(line, field[0]...), field[1])
		}
	}
	if frame.HTTP != nil {
		line = append(append(line, `,"http":`...), wire.Marshal(frame.HTTP)...)
	}
	if frame.Truncated {
		line = append(line, `,"truncated":true`...)
	}
	if frame.Lossy {
		line = append(line, `,"lossy":true`...)
	}
	return append(wire.AppendQuoted(append(line, `,"body":`...), frame.Body), '}')
}

// errShape marks a line that is JSON but neither a frame nor a note.
var errShape = errors.New("not a frame")

// parseLine reads a line after the header: a frame, or else the kind of a note.
func parseLine(line string) (frame wire.Frame, note string, err error) {
	var seq, millis, micros, body, noteKind wire.JSON
	frame.Body, err = wire.ScanDecoding(line, "body", func(key string, value wire.JSON) {
		switch key {
		case "seq":
			seq = value
		case "ts_ms":
			millis = value
		case "ts_us":
			micros = value
		case "direction":
			frame.Direction = wire.Direction(value.Str())
		case "channel":
			frame.Channel = wire.Channel(value.Str())
		case "body":
			body = value
		case "conn":
			frame.Conn = value.Text()
		case "client":
			frame.Client = value.Text()
		case "origin":
			frame.Origin = value.Str()
		case "rejected":
			frame.Rejected = value.Str()
		case "http":
			frame.HTTP = parseHTTP(value)
		case "truncated":
			frame.Truncated = value.Bool()
		case "lossy":
			frame.Lossy = value.Bool()
		case "note":
			noteKind = value
		}
	})
	switch {
	case err != nil:
	case seq == "" && noteKind.Text() != "":
		return wire.Frame{}, noteKind.Text(), nil
	case !seq.IsNumber():
		err = fmt.Errorf(`%w: it has no "seq" number and no "note"`, errShape)
	case !millis.IsNumber():
		err = fmt.Errorf(`%w: it has no "ts_ms" number`, errShape)
	case frame.Direction != wire.Sent && frame.Direction != wire.Received:
		err = fmt.Errorf(`%w: "direction" must be "sent" or "received"`, errShape)
	case frame.Channel == "":
		err = fmt.Errorf(`%w: it has no "channel"`, errShape)
	case !body.IsString():
		err = fmt.Errorf(`%w: "body" must be a string`, errShape)
	}
	frame.Seq = seq.Int()
	frame.Time = time.UnixMilli(millis.Int())
	if micros.Int()/1000 == millis.Int() {
		frame.Time = time.UnixMicro(micros.Int())
	}
	return frame, "", err
}

func parseHTTP(text wire.JSON) *wire.HTTP {
	var info wire.HTTP
	for key, value := range text.Members() {
		switch key {
		case "method":
			info.Method = value.Str()
		case "url":
			info.URL = value.Str()
		case "status":
			info.Status = int(value.Int())
		case "exchange":
			info.Exchange = value.Int()
		case "event":
			info.Event = value.Str()
		case "event_id":
			info.EventID = value.Str()
		case "error":
			info.Error = value.Str()
		case "headers":
			info.Headers = map[string]string{}
			for name, header := range value.Members() {
				info.Headers[name] = header.Text()
			}
		}
	}
	return &info
}
