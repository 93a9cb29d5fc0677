package redact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	markerPrefix  = "[redacted"
	maxKindLength = 40
)

// A Marker is the place of a masked credential: text[Start:End]. The bare
// [redacted] of other tools has no Kind, and its N is 0.
type Marker struct {
	Start, End int
	Kind       string
	N          int
}

// Markers returns the markers in text, in order.
func Markers(text string) []Marker {
	var markers []Marker
	for m, ok := nextMarker(text, 0); ok; m, ok = nextMarker(text, m.End) {
		markers = append(markers, m)
	}
	return markers
}

// IsMasked reports whether text holds a marker.
func IsMasked(text string) bool {
	_, ok := nextMarker(text, 0)
	return ok
}

func nextMarker(text string, from int) (Marker, bool) {
	for {
		i := strings.Index(text[from:], markerPrefix)
		if i < 0 {
			return Marker{}, false
		}
		if m, ok := parseMarker(text, from+i); ok {
			return m, true
		}
		from += i + len(markerPrefix)
	}
}

// parseMarker reads the rest of a marker whose prefix is at start.
func parseMarker(text string, start int) (Marker, bool) {
	i := start + len(markerPrefix)
	if at(text, i) == ']' {
		return Marker{Start: start, End: i + 1}, true
	}
	if at(text, i) != ':' {
		return Marker{}, false
	}
	kindEnd := skip(text, i+1, lower|digit|hyphen|underscore)
	if kindEnd == i+1 || at(text, kindEnd) != ':' {
		return Marker{}, false
	}
	end := skip(text, kindEnd+1, digit)
	n, err := strconv.Atoi(text[kindEnd+1 : end])
	if err != nil || at(text, end) != ']' {
		return Marker{}, false
	}
	return Marker{Start: start, End: end + 1, Kind: text[i+1 : kindEnd], N: n}, true
}

// safeKind turns a caller's kind into one that a marker can hold.
func safeKind(kind string) string {
	kind = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(kind))
	return cmp.Or(strings.Trim(kind[:min(len(kind), maxKindLength)], "-"), kindSecret)
}

// A Tally counts the distinct credentials masked in some texts. Bare markers
// cannot be told apart, so together they count as one, of the kind "unknown".
// The zero value is ready to use.
type Tally struct {
	seen map[credential]struct{}
}

type credential struct {
	kind   string
	number int
}

// Add notes the markers in text.
func (t *Tally) Add(text string) {
	for m, ok := nextMarker(text, 0); ok; m, ok = nextMarker(text, m.End) {
		if t.seen == nil {
			t.seen = map[credential]struct{}{}
		}
		// The clone keeps the tally from holding on to the whole text.
		t.seen[credential{strings.Clone(cmp.Or(m.Kind, "unknown")), m.N}] = struct{}{}
	}
}

// Total returns the number of distinct credentials.
func (t Tally) Total() int { return len(t.seen) }

// ByKind returns the number of distinct credentials of each kind.
func (t Tally) ByKind() map[string]int {
	counts := map[string]int{}
	for c := range t.seen {
		counts[c.kind]++
	}
	return counts
}

// String sums the tally up for people, the most frequent kind first. It never says that
// there are no credentials, as the rules miss some.
func (t Tally) String() string {
	counts := t.ByKind()
	settings := counts[KindSetting]
	delete(counts, KindSetting)
	credentials := t.Total() - settings
	switch {
	case t.Total() == 0:
		return "nothing was masked"
	case credentials == 0:
		return counted(settings, "value") + " masked in a URL or header"
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		parts[i] = fmt.Sprintf("%d %s", counts[kind], kind)
	}
	sentence := counted(credentials, "credential") + " masked (" + strings.Join(parts, ", ") + ")"
	if settings > 0 {
		sentence += ", and " + counted(settings, "other value") + " in a URL or header"
	}
	return sentence
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
