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

// parsePattern reads the path of an --ignore, which may start at the response.
func parsePattern(text string) (wire.PathPattern, error) {
	pattern, err := wire.ParsePathPattern(text)
	if len(pattern) > 1 && pattern[0] == "result" {
		pattern = pattern[1:]
	}
	return pattern, err
}

// comparison finds the differences between two answers.
type comparison struct {
	ignore wire.PathPatterns
	// renew turns recorded values into those that took their place in this run.
	renew *strings.Replacer
	found []Difference
}

const mostDifferences = 100

func (c *comparison) compare(path []string, recorded, actual wire.JSON) {
	if recorded == actual || len(c.found) == mostDifferences {
		return
	}
	if c.ignore.Cover(path) {
		return
	}
	if was, is := recorded.Embedded(), actual.Embedded(); was != "" && is != "" {
		recorded, actual = was, is
	}
	switch {
	case recorded.IsObject() && actual.IsObject():
		was, is := maps.Collect(recorded.Members()), maps.Collect(actual.Members())
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))))) {
			c.compare(append(path, key), was[key], is[key])
		}
	case recorded.IsArray() && actual.IsArray():
		was, is := slices.Collect(recorded.Elements()), slices.Collect(actual.Elements())
		length := max(len(was), len(is))
		was, is = append(was, make([]wire.JSON, length-len(was))...), append(is, make([]wire.JSON, length-len(is))...)
		for i := range length {
			c.compare(append(path, strconv.Itoa(i)), was[i], is[i])
		}
	case !c.alike(recorded, actual):
		c.found = append(c.found, Difference{strings.Join(path, "."), recorded.Compact(), actual.Compact()})
	}
}

func (c *comparison) alike(recorded, actual wire.JSON) bool {
	if recorded == "" || actual == "" {
		return false
	}
	renewed := wire.JSON(c.renew.Replace(string(recorded)))
	if recorded.IsString() {
		renewed = wire.Quote(c.renew.Replace(recorded.Str()))
	}
	return renewed == actual || replay.Fits(recorded, actual) || replay.Fits(actual, recorded) || recorded.IsString() && replay.Fits(renewed, actual)
}

// substance returns an answer without what only says how it travelled, which differs between revisions.
func substance(result, failure wire.JSON) wire.JSON {
	if failure != "" {
		return wire.EmptyObject.With("error", failure)
	}
	for key, value := range result.Members() {
		switch {
		case key == "resultType", key == "ttlMs", key == "cacheScope", key == "isError" && !value.Bool():
			result = result.With(key, "")
		case key == "_meta":
			if value = value.With(wire.MetaServerInfo, "").With("io.modelcontextprotocol/related-task", ""); value == wire.EmptyObject {
				value = ""
			}
			result = result.With(key, value)
		}
	}
	return result
}
