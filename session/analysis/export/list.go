package export

import (
	"io"

	"mcpg/target/wire"
)

// List streams a JSON object that has one long array in it.
type List struct {
	out       io.Writer
	lineEnd   string
	separator string
	err       error
}

// OpenList starts an object with the members of head, and then an array under
// key. lineEnd goes before each element: "\n", or "" to keep all on one line.
func OpenList(out io.Writer, head wire.JSON, key, lineEnd string) *List {
	l := &List{out: out, lineEnd: lineEnd}
	start := head.With(key, "[]")
	l.write(string(start[:len(start)-len("]}")]))
	return l
}

func (l *List) write(parts ...string) {
	for _, part := range parts {
		if l.err == nil {
			_, l.err = io.WriteString(l.out, part)
		}
	}
}

// Add writes an element. It returns the first error so far.
func (l *List) Add(element wire.JSON) error {
	l.write(l.separator, l.lineEnd, string(element))
	l.separator = ","
	return l.err
}

// Close ends the array, and the object after the members of tail.
func (l *List) Close(tail wire.JSON) error {
	l.write(l.lineEnd, "]")
	for key, value := range tail.Members() {
		l.write(",", string(wire.Quote(key)), ":", string(value))
	}
	l.write("}\n")
	return l.err
}
