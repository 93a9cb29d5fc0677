package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/pretty"
)

// JSON is the text of one JSON value. The empty string is an absent value, and
// every method reads an absent value or one of the wrong type as empty, so
// lookups chain without checks.
type JSON string

// Values that are often needed.
const (
	Null        JSON = "null"
	EmptyObject JSON = "{}"
)

// ParseJSON checks that text is one JSON value, and trims the space around it.
func ParseJSON(text string) (JSON, error) {
	return Scan(text, func(string, JSON) {})
}

// Scan is ParseJSON that also hands over the members of an object, or the
// elements of an array, in the same pass.
func Scan(text string, visit func(key string, value JSON)) (JSON, error) {
	s := scanner{text: text}
	first := s.peek()
	start := s.pos
	var err error
	if first == '{' || first == '[' {
		err = s.container(func(key JSON) error {
			value, err := s.value()
			if err == nil {
				visit(key.Str(), value)
			}
			return err
		})
	} else {
		_, err = s.value()
	}
	whole := JSON(text[start:s.pos])
	if err == nil {
		err = s.end()
	}
	if err != nil {
		return "", err
	}
	return whole, nil
}

// Marshal encodes a value that cannot fail to encode: plain data, and JSON
// fields that are known to be valid.
func Marshal[T any](value T) JSON {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return JSON(bytes.TrimSuffix(out.Bytes(), []byte("\n")))
}

// Array joins values into a JSON array.
func Array(values []JSON) JSON {
	out := []byte{'['}
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, value...)
	}
	return JSON(append(out, ']'))
}

// Object builds a JSON object in time linear in its size, where each With would copy all of it.
// The zero value is empty.
type Object struct{ members []byte }

// Add appends a member, unless its value is absent. It does not look for an earlier one with that key.
func (o *Object) Add(key string, value JSON) {
	if value == "" {
		return
	}
	if len(o.members) > 0 {
		o.members = append(o.members, ',')
	}
	o.members = AppendQuoted(o.members, key)
	o.members = append(o.members, ':')
	o.members = append(o.members, value...)
}

// JSON returns the object so far.
func (o *Object) JSON() JSON { return JSON("{" + string(o.members) + "}") }

// IsObject reports whether j is an object.
func (j JSON) IsObject() bool { return j != "" && j[0] == '{' }

// IsArray reports whether j is an array.
func (j JSON) IsArray() bool { return j != "" && j[0] == '[' }

// IsString reports whether j is a string.
func (j JSON) IsString() bool { return len(j) >= 2 && j[0] == '"' }

// IsNumber reports whether j is a number.
func (j JSON) IsNumber() bool { return j != "" && (j[0] == '-' || j[0]-'0' <= 9) }

// Present reports whether j is neither absent nor null.
func (j JSON) Present() bool { return j != "" && j != Null }

// Bool reports whether j is true.
func (j JSON) Bool() bool { return j == "true" }

// Str returns the value of a string.
func (j JSON) Str() string {
	if !j.IsString() {
		return ""
	}
	return unescape(string(j[1 : len(j)-1]))
}

// Text returns the value of a string, or the JSON text of anything else.
func (j JSON) Text() string {
	if j.IsString() {
		return j.Str()
	}
	return string(j)
}

// Float returns the value of a number.
func (j JSON) Float() float64 {
	if !j.IsNumber() {
		return 0
	}
	value, _ := strconv.ParseFloat(string(j), 64) // out of range gives an infinity
	return value
}

// Int returns the whole part of a number.
func (j JSON) Int() int64 {
	if !j.IsNumber() {
		return 0
	}
	value, err := strconv.ParseInt(string(j), 10, 64)
	if err == nil {
		return value
	}
	return int64(j.Float())
}

// Get follows object keys, taken literally, down from j.
func (j JSON) Get(keys ...string) JSON {
	for _, want := range keys {
		var found JSON
		for key, value := range j.Members() {
			if key == want {
				found = value
				break
			}
		}
		j = found
	}
	return j
}

// Members yields an object's keys and values in their written order.
func (j JSON) Members() iter.Seq2[string, JSON] {
	return func(yield func(string, JSON) bool) {
		if j.IsObject() {
			j.entries(func(key, value JSON) bool { return yield(key.Str(), value) })
		}
	}
}

// Elements yields an array's values.
func (j JSON) Elements() iter.Seq[JSON] {
	return func(yield func(JSON) bool) {
		if j.IsArray() {
			j.entries(func(_, value JSON) bool { return yield(value) })
		}
	}
}

var errStop = errors.New("stop")

func (j JSON) entries(yield func(key, value JSON) bool) {
	s := scanner{text: string(j)}
	// Broken text yields the entries before the break, which is all that a
	// caller looking into a malformed frame can use.
	_ = s.container(func(key JSON) error {
		value, err := s.value()
		if err == nil && !yield(key, value) {
			return errStop
		}
		return err
	})
}

// With returns the object with one member set in place, or added last. An
// absent value removes the member.
func (j JSON) With(key string, value JSON) JSON {
	var out strings.Builder
	out.Grow(len(j) + len(key) + len(value) + 6)
	separator := "{"
	write := func(key, value JSON) {
		if value != "" {
			for _, part := range [...]string{separator, string(key), ":", string(value)} {
				out.WriteString(part)
			}
			separator = ","
		}
	}
	if j.IsObject() {
		j.entries(func(name, old JSON) bool {
			if name.Str() == key {
				old, value = value, ""
			}
			write(name, old)
			return true
		})
	}
	write(Quote(key), value)
	if out.Len() == 0 {
		return EmptyObject
	}
	out.WriteByte('}')
	return JSON(out.String())
}

// Compact returns j on one line, without insignificant space.
func (j JSON) Compact() JSON { return JSON(pretty.Ugly([]byte(j))) }

// Indent returns j spread over lines for people to read.
func (j JSON) Indent() string {
	return string(bytes.TrimSuffix(pretty.Pretty([]byte(j)), []byte("\n")))
}

// MarshalJSON embeds j as it is; an absent value becomes null.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte(Null), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON keeps the value's text.
func (j *JSON) UnmarshalJSON(text []byte) error {
	*j = JSON(text)
	return nil
}
