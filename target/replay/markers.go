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
	switch {
	case !redact.IsMasked(string(recorded)):
		return recorded.Equal(asked)
	case recorded.IsObject():
		return asked.IsObject() && maps.EqualFunc(maps.Collect(recorded.Members()), maps.Collect(asked.Members()), Fits)
	case recorded.IsArray():
		return asked.IsArray() && slices.EqualFunc(slices.Collect(recorded.Elements()), slices.Collect(asked.Elements()), Fits)
	}
	text := recorded.Str()
	markers := redact.Markers(text)
	if len(markers) == 1 && markers[0].End-markers[0].Start == len(text) {
		return true
	}
	if !asked.IsString() {
		return false
	}
	// A masked number in JSON held inside a string gained quotes.
	if inner, err := wire.ParseJSON(text); err == nil && !inner.IsString() {
		if other, err := wire.ParseJSON(asked.Str()); err == nil && Fits(inner, other) {
			return true
		}
	}
	return fitsText(text, markers, asked.Str())
}

func fitsText(recorded string, markers []redact.Marker, asked string) bool {
	if len(markers) == 0 {
		return recorded == asked
	}
	rest, ok := strings.CutPrefix(asked, recorded[:markers[0].Start])
	for i := 1; ok && i < len(markers); i++ {
		_, rest, ok = strings.Cut(rest, recorded[markers[i-1].End:markers[i].Start])
	}
	return ok && strings.HasSuffix(rest, recorded[markers[len(markers)-1].End:])
}
