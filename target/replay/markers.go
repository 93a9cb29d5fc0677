package replay

import (
	"maps"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target/wire"
)

// Fits reports whether asked equals recorded, where a redaction marker in
// recorded stands for any value in its place.
func Fits(recorded, asked wire.JSON) bool {
	if !redact.IsMasked(string(recorded)) {
		return recorded.Equal(asked)
	}
	return align(recorded.Tree(), asked.Tree(), func(redact.Marker, string) {})
}

// align is Fits that also tells which text of asked stands in the place of each marker.
func align(recorded, asked wire.Node, found func(marker redact.Marker, text string)) bool {
	alignPart := func(recorded, asked wire.Node) bool { return align(recorded, asked, found) }
	switch {
	case recorded.IsObject():
		return asked.IsObject() && maps.EqualFunc(recorded.ByKey(), asked.ByKey(), alignPart)
	case recorded.IsArray():
		return asked.IsArray() && slices.EqualFunc(recorded.Children, asked.Children, alignPart)
	case !redact.IsMasked(string(recorded.JSON)):
		return recorded.Equal(asked.JSON)
	}
	text := recorded.Str()
	markers := redact.Markers(text)
	if len(markers) == 1 && markers[0].End-markers[0].Start == len(text) {
		found(markers[0], asked.Text())
		return true
	}
	if !asked.IsString() {
		return false
	}
	// In JSON held inside a string, a masked number gained quotes, so the texts differ.
	inner := recorded.Embedded()
	if inner != "" && alignPart(inner.Tree(), asked.Embedded().Tree()) {
		return true
	}
	return alignText(text, markers, asked.Str(), found)
}

func alignText(recorded string, markers []redact.Marker, asked string, found func(redact.Marker, string)) bool {
	if len(markers) == 0 {
		return recorded == asked
	}
	last := markers[len(markers)-1]
	rest, hasPrefix := strings.CutPrefix(asked, recorded[:markers[0].Start])
	rest, hasSuffix := strings.CutSuffix(rest, recorded[last.End:])
	if !hasPrefix || !hasSuffix {
		return false
	}
	for i, marker := range markers[:len(markers)-1] {
		between := recorded[marker.End:markers[i+1].Start]
		// asked may have a marker here too, and what lies between may occur inside that.
		skipped := leadingMarkerLength(rest)
		length := strings.Index(rest[skipped:], between)
		if length < 0 {
			return false
		}
		found(marker, rest[:skipped+length])
		rest = rest[skipped+length+len(between):]
	}
	found(last, rest)
	return true
}

// leadingMarkerLength returns the length of the marker that text starts with, or 0.
func leadingMarkerLength(text string) int {
	const longestMarker = 80
	markers := redact.Markers(text[:min(len(text), longestMarker)])
	if len(markers) == 0 || markers[0].Start != 0 {
		return 0
	}
	return markers[0].End
}

// replaceMarkers returns a value with each marker replaced, counting them from 0.
func replaceMarkers(value wire.JSON, replacement func(n int) string) wire.JSON {
	var out strings.Builder
	copied := 0
	for n, marker := range redact.Markers(string(value)) {
		out.WriteString(string(value[copied:marker.Start]))
		out.WriteString(replacement(n))
		copied = marker.End
	}
	out.WriteString(string(value[copied:]))
	return wire.JSON(out.String())
}
