package foreign

import (
	"encoding/json"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Tidy undoes what the Rust mcpg-inspector leaves in a body: a line's end, or a
// whole event stream on one line. Several events become a batch. A body that
// starts as JSON costs nothing.
func Tidy(frame wire.Frame) wire.Frame {
	switch frame.Channel {
	case wire.Stdio, wire.Stderr:
		frame.Body = strings.TrimSuffix(frame.Body, "\n")
	case wire.HTTPEvent, wire.HTTPResponse:
		messages := eventData(frame.Body)
		if len(messages) == 1 {
			frame.Body = string(messages[0])
		} else if len(messages) > 1 {
			frame.Body = string(wire.Array(messages))
		}
	}
	return frame
}

func startsWithEventField(text string) bool {
	fields := []string{"event:", "data:", "id:", "retry:", ":"}
	return slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(text, field) })
}

// eventData returns the messages in an event stream that has lost its line
// ends. It returns none unless all can be read, so that nothing is hidden.
func eventData(body string) (messages []wire.JSON) {
	body = strings.TrimSpace(body)
	if !startsWithEventField(body) {
		return nil
	}
	for {
		_, data, found := strings.Cut(body, "data:")
		if !found {
			return messages
		}
		body = strings.TrimSpace(data)
		if body == "" || startsWithEventField(body) {
			continue // an event may have no data, as one that only sets an id has
		}
		if !strings.HasPrefix(body, "{") && !strings.HasPrefix(body, "[") {
			return nil // it may be the text of an error
		}
		var value wire.JSON
		if json.NewDecoder(strings.NewReader(body)).Decode(&value) != nil {
			return nil
		}
		body = body[len(value):]
		if value.IsArray() {
			messages = slices.AppendSeq(messages, value.Elements())
		} else {
			messages = append(messages, value)
		}
	}
}
