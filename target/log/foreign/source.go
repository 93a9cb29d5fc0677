package foreign

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"mcpg/target/log/limit"
	"mcpg/target/wire"
)

// layout is how a file arranges its records.
type layout uint8

const (
	lines    layout = iota // one to a line
	spread                 // one after another, each over many lines
	array                  // the elements of an array
	document               // the elements of an object's "messages"
)

// Source is a file of JSON records, of which only the first has been read.
type Source struct {
	// First is the first record. A document has none.
	First  wire.JSON
	layout layout
	text   io.Reader
	// member gets the other members of a document.
	member func(key string, value wire.JSON)
}

// Sniff reads just enough of UTF-8 text to tell its format.
func Sniff(text io.Reader) (*Source, error) {
	var seen bytes.Buffer
	decoder := json.NewDecoder(&probe{text: io.LimitReader(text, 2*wire.DefaultMaxFrameBytes), seen: &seen})
	s := &Source{text: io.MultiReader(&seen, text)}
	opening, err := decoder.Token()
	start := decoder.InputOffset() - 1
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case opening == json.Delim('['):
		s.layout = array
		err = decoder.Decode(&s.First)
	case opening == json.Delim('{'):
		var found bool
		found, err = seekMessages(decoder, func(string, wire.JSON) {})
		if found {
			s.layout = document
		} else if err == nil {
			s.First = wire.JSON(seen.Bytes()[start:decoder.InputOffset()])
			if strings.Contains(string(s.First), "\n") {
				s.layout = spread
			}
		}
	case err == nil:
		err = ErrUnknown
	}
	_, syntax := errors.AsType[*json.SyntaxError](err)
	if syntax || endedEarly(err) {
		err = ErrUnknown
	}
	return s, err
}

// Lines returns the whole text, if that has a record to a line.
func (s *Source) Lines() (io.Reader, bool) { return s.text, s.layout == lines }

func endedEarly(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// seekMessages reads an object's members up to the value of "messages", or else to its end.
func seekMessages(decoder *json.Decoder, member func(string, wire.JSON)) (found bool, err error) {
	for decoder.More() {
		token, err := decoder.Token()
		key, _ := token.(string)
		if err != nil || key == "messages" {
			return err == nil, err
		}
		var value wire.JSON
		if err := decoder.Decode(&value); err != nil {
			return false, err
		}
		member(key, value)
	}
	_, err = decoder.Token()
	return false, err
}

// Each hands over every record. It reports whether the file ends in the middle of one.
func (s *Source) Each(visit func(wire.JSON) error) (cut bool, err error) {
	longest, err := limit.Line()
	if err != nil {
		return false, err
	}
	text := &limit.Entries{Reader: s.text, Limit: longest}
	visitAndGoOn := func(record wire.JSON) error {
		text.Next()
		return visit(record)
	}
	if s.layout == lines {
		return eachLine(text, visitAndGoOn)
	}
	err = s.eachValue(json.NewDecoder(text), visitAndGoOn)
	if endedEarly(err) {
		return true, nil
	}
	return false, err
}

func eachLine(text io.Reader, visit func(wire.JSON) error) (cut bool, err error) {
	reader := bufio.NewReaderSize(text, 256<<10)
	var broken error // a line that is not JSON, which is forgiven only if it is the last of several
	for number, records := 1, 0; ; number++ {
		line, readErr := reader.ReadString('\n')
		if readErr != nil && !endedEarly(readErr) {
			return false, fmt.Errorf("line %d: %w", number, readErr)
		}
		if strings.TrimSpace(line) != "" {
			if broken != nil {
				return false, broken
			}
			record, err := wire.ParseJSON(line)
			if err != nil {
				broken = fmt.Errorf("line %d: %w", number, err)
				if records == 0 {
					return false, broken
				}
			} else if err := visit(record); err != nil {
				return false, fmt.Errorf("line %d: %w", number, err)
			}
			records++
		}
		if endedEarly(readErr) {
			return broken != nil || errors.Is(readErr, io.ErrUnexpectedEOF), nil
		}
	}
}

func (s *Source) eachValue(decoder *json.Decoder, visit func(wire.JSON) error) error {
	if s.layout == document {
		if _, err := decoder.Token(); err != nil {
			return err
		}
		if _, err := seekMessages(decoder, s.member); err != nil {
			return err
		}
	}
	if s.layout != spread {
		opening, err := decoder.Token()
		if err != nil || opening != json.Delim('[') {
			return ErrUnknown
		}
	}
	for number := 1; decoder.More(); number++ {
		var record wire.JSON
		err := decoder.Decode(&record)
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return fmt.Errorf("entry %d: %w", number, err)
		}
	}
	var err error
	if s.layout != spread {
		_, err = decoder.Token()
	}
	if s.layout == document && err == nil {
		_, err = seekMessages(decoder, s.member)
	}
	if err != nil {
		return err
	}
	_, err = decoder.Token()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil {
		return errors.New("more follows the end of its JSON")
	}
	return err
}
