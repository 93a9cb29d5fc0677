package policy

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpg/target/wire"
)

// Readable reports why a client's frame might mean one thing here and another
// to the server. A policy can judge only a frame for which it returns nil.
func Readable(frame wire.Frame) error {
	body := strings.Trim(frame.Body, " \t\r\n")
	switch {
	case frame.Truncated:
		return errors.New("it is over the frame size limit")
	case body == "":
		return nil
	case !utf8.ValidString(body):
		return errors.New("it is not UTF-8")
	case frame.Channel == wire.Stdio && strings.Contains(body, "\r"):
		return errors.New("it has a carriage return inside it, where some servers end a line")
	}
	value, err := wire.ParseDistinct(body)
	if err != nil {
		return err
	}
	if !value.IsArray() {
		return readableMessage(value)
	}
	count := 0
	for message := range value.Elements() {
		count++
		if count > wire.MaxBatch {
			return fmt.Errorf("it is a batch of more than %d messages, which is the limit", wire.MaxBatch)
		}
		if err := readableMessage(message); err != nil {
			return err
		}
	}
	return nil
}

func readableMessage(message wire.JSON) error {
	if !message.IsObject() {
		return errors.New("it is not a JSON object")
	}
	method, params, err := spelledExactly(message, "method", "params", "jsonrpc", "id")
	if err != nil {
		return err
	}
	const call = "tools/call"
	switch {
	case method == "":
		return nil
	case !method.IsString() || hasControl(method.Str()):
		return errors.New("its method is not plain text")
	case method.Str() != call && strings.EqualFold(strings.TrimSpace(method.Str()), call):
		return fmt.Errorf("its method %s is nearly, but not quite, %s", method, call)
	case method.Str() != call:
		return nil
	}
	name, arguments, err := spelledExactly(params, "name", "arguments")
	if err != nil {
		return err
	}
	if !name.IsString() || hasControl(name.Str()) {
		return errors.New("its tool's name is missing, or is not plain text")
	}
	if arguments.Present() && !arguments.IsObject() {
		return errors.New("its arguments are not an object")
	}
	return nil
}

func hasControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

// spelledExactly refuses a key that some decoders take for one of the given
// names: Go's ignores letter case, and C's stop at a NUL. It returns the values of the first two.
func spelledExactly(object wire.JSON, names ...string) (first, second wire.JSON, err error) {
	for key, value := range object.Members() {
		switch key {
		case names[0]:
			first = value
		case names[1]:
			second = value
		}
		start, _, _ := strings.Cut(key, "\x00")
		for _, name := range names {
			if key != name && strings.EqualFold(start, name) {
				return "", "", fmt.Errorf("the key %q could be read as %q", key, name)
			}
		}
	}
	return first, second, nil
}
