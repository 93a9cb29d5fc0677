package rerun

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Difference is one place where an answer is not as it was. An absent side is left out.
type Difference struct {
	Path     string    `json:"path"`
	Recorded wire.JSON `json:"recorded,omitempty"`
	Actual   wire.JSON `json:"actual,omitempty"`
}

const mostDifferences = 100

// comparison finds the differences between two answers.
type comparison struct {
	texts TextPatterns
	// renewed turns recorded values into those that took their place in this run.
	renewed *renames
	// changed holds the recorded values that renewed must not excuse in this answer.
	changed []string
	found   []Difference
}

// place is where in an answer a comparison has come to.
type place struct {
	path    []string
	ignored wire.PathPatterns
	// inText says that it is in JSON that a string holds.
	inText bool
}

func (p place) below(key string) place {
	return place{path: append(p.path, key), ignored: p.ignored.Below(key), inText: p.inText}
}

func (c *comparison) compare(at place, recorded, actual wire.JSON) {
	if recorded == actual || len(c.found) == mostDifferences || at.ignored.CoverAll() {
		return
	}
	was, is := recorded.Embedded(), actual.Embedded()
	if was != "" && is != "" {
		// A pattern may span a key and its value.
		if len(c.texts) > 0 && c.alike(at, recorded, actual) {
			return
		}
		recorded, actual = was, is
		at.inText = true
	}
	pairs, haveParts := c.pair(recorded, actual)
	for _, p := range pairs {
		c.compare(at.below(p.key), p.recorded, p.actual)
	}
	if !haveParts && !c.alike(at, recorded, actual) {
		c.found = append(c.found, Difference{strings.Join(at.path, "."), recorded.Compact(), actual.Compact()})
	}
}

// pair is the parts of two values that have the same key or index.
type pair struct {
	key              string
	recorded, actual wire.JSON
}

// pair lines up the parts of two objects, or of two arrays. It reports false for any other values.
func (c *comparison) pair(recorded, actual wire.JSON) ([]pair, bool) {
	var pairs []pair
	switch {
	case recorded.IsObject() && actual.IsObject():
		unpaired := maps.Collect(actual.Members())
		for key, value := range maps.Collect(recorded.Members()) {
			actualKey := key
			if unpaired[key] == "" && !c.holdsChanged(key) {
				actualKey = c.renewed.inText(key)
			}
			pairs = append(pairs, pair{key, value, unpaired[actualKey]})
			delete(unpaired, actualKey)
		}
		for key, value := range unpaired {
			pairs = append(pairs, pair{key: key, actual: value})
		}
		slices.SortFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })
	case recorded.IsArray() && actual.IsArray():
		was := slices.Collect(recorded.Elements())
		is := slices.Collect(actual.Elements())
		length := max(len(was), len(is))
		was = append(was, make([]wire.JSON, length-len(was))...)
		is = append(is, make([]wire.JSON, length-len(is))...)
		for i := range length {
			pairs = append(pairs, pair{strconv.Itoa(i), was[i], is[i]})
		}
	default:
		return nil, false
	}
	return pairs, true
}

func (c *comparison) holdsChanged(text string) bool {
	return slices.ContainsFunc(c.changed, func(value string) bool { return strings.Contains(text, value) })
}

func (c *comparison) alike(at place, recorded, actual wire.JSON) bool {
	if recorded == "" || actual == "" {
		return false
	}
	expected := []wire.JSON{recorded}
	if !c.holdsChanged(recorded.Text()) {
		expected = append(expected, c.renewed.in(recorded))
	}
	return slices.ContainsFunc(expected, func(value wire.JSON) bool {
		return fits(value, actual) || len(c.texts) > 0 && fits(c.texts.blankValue(at, value), c.texts.blankValue(at, actual))
	})
}

// fits lets a marker on either side stand for any value.
func fits(a, b wire.JSON) bool { return replay.Fits(a, b) || replay.Fits(b, a) }
