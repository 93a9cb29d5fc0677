package wire

import (
	"bytes"
	"strconv"
	"time"
)

// Event is one server-sent event.
type Event struct {
	Type      string // empty for the default type, "message"
	ID        string // empty unless this very event has an id field
	Data      string
	Truncated bool
}

// EventText returns a message as one server-sent event.
func EventText(message JSON) string {
	return "event: message\ndata: " + string(message.Compact()) + "\n\n"
}

// EventSplitter parses the bytes written to it as the HTML standard's
// text/event-stream. An event that the stream's end cuts short is dropped.
type EventSplitter struct {
	// Max is the largest data. An event with more is emitted as truncated as
	// soon as it passes Max, and the rest of it is skipped.
	Max int
	// Emit gets each event that has data.
	Emit func(Event)

	// LastID and Retry are what a reconnection needs.
	LastID string
	Retry  time.Duration

	line, data boundedText
	eventType  string
	nextID     *string
	started    bool
	afterCR    bool
}

// Write emits every event that p completes. It never fails.
func (s *EventSplitter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if s.afterCR {
			rest = bytes.TrimPrefix(rest, []byte("\n"))
			s.afterCR = false
			continue
		}
		end := lineEnd(rest)
		if s.line.add(rest[:end], s.Max+len("\uFEFFdata: ")) {
			s.overflow(bytes.TrimPrefix(s.line.text, []byte("data: ")))
		}
		if end == len(rest) {
			break
		}
		if !s.line.over {
			s.takeLine(s.line.text)
		}
		s.line.reset()
		s.afterCR, rest = rest[end] == '\r', rest[end+1:]
	}
	return len(p), nil
}

// Unfinished reports whether an event has begun that no blank line has ended.
func (s *EventSplitter) Unfinished() bool { return len(s.data.text) > 0 || len(s.line.text) > 0 }

// lineEnd finds the first CR or LF. Two searches for a byte beat one for a set.
func lineEnd(p []byte) int {
	end := len(p)
	lf := bytes.IndexByte(p, '\n')
	if lf >= 0 {
		end = lf
	}
	cr := bytes.IndexByte(p[:end], '\r')
	if cr >= 0 {
		end = cr
	}
	return end
}

func (s *EventSplitter) takeLine(line []byte) {
	if !s.started {
		line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		s.started = true
	}
	if len(line) == 0 {
		s.dispatch()
		return
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "event":
		s.eventType = string(value)
	case "data":
		if s.data.add(value, s.Max+1) || s.data.add([]byte("\n"), s.Max+1) {
			s.emit(s.data.text, true)
		}
	case "id":
		if bytes.IndexByte(value, 0) < 0 {
			s.nextID = new(string(value))
		}
	case "retry":
		ms, err := strconv.ParseUint(string(value), 10, 31)
		if err == nil {
			s.Retry = time.Duration(ms) * time.Millisecond
		}
	}
}

func (s *EventSplitter) overflow(start []byte) {
	if !s.data.over {
		s.data.over = true
		s.emit(append(s.data.text, start...), true)
	}
}

func (s *EventSplitter) dispatch() {
	if s.nextID != nil {
		s.LastID = *s.nextID
	}
	if len(s.data.text) > 1 && !s.data.over {
		s.emit(s.data.text[:len(s.data.text)-1], false)
	}
	s.data.reset()
	s.eventType, s.nextID = "", nil
}

func (s *EventSplitter) emit(data []byte, truncated bool) {
	event := Event{Type: s.eventType, Data: string(data), Truncated: truncated}
	if event.Type == "message" {
		event.Type = ""
	}
	if s.nextID != nil {
		event.ID = *s.nextID
	}
	s.Emit(event)
}
