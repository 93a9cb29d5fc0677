package schema

import (
	"strconv"

	"mcpg/redact"
	"mcpg/target/wire"
)

// MaskedValues reports each string that holds a marker. It is for arguments that were read
// from a log: sent as they are, they would give the server the marker in place of the value.
func MaskedValues(arguments wire.JSON) []Problem {
	var r verdict
	findMasked(&r, newNode(arguments), "")
	return r.problems
}

func findMasked(r *verdict, value *node, path string) {
	if !redact.IsMasked(string(value.raw)) {
		return
	}
	for _, name := range value.keys() {
		findMasked(r, value.get(name), childPath(path, name))
	}
	for i, item := range value.list() {
		findMasked(r, item, childPath(path, strconv.Itoa(i)))
	}
	text := value.raw.Str()
	markers := redact.Markers(text)
	if len(markers) > 0 {
		r.fail(path, "was masked in the log; enter the value again in place of %s", text[markers[0].Start:markers[0].End])
	}
}
