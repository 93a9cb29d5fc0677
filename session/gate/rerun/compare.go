package rerun

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpg/target/base/glob"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Difference is one place where an answer is not as it was. An absent side is left out.
type Difference struct {
	Path     string    `json:"path"`
	Recorded wire.JSON `json:"recorded,omitempty"`
	Actual   wire.JSON `json:"actual,omitempty"`
}

// pattern is an ignored path, by its steps. It covers all that lies below.
type pattern []string

func parsePattern(text string) (pattern, error) {
	dotted := strings.NewReplacer("[]", ".*", "[", ".", "]", "").Replace(strings.TrimPrefix(text, "$"))
	if strings.HasPrefix(dotted, "..") {
		dotted = "**" + dotted[1:]
	}
	steps := strings.Split(strings.ReplaceAll(strings.TrimPrefix(dotted, "."), "..", ".**."), ".")
	if slices.Contains(steps, "") {
		return nil, fmt.Errorf("--ignore takes a path such as structuredContent.items.*.id or **.updated_at, not %q", text)
	}
	if steps[0] == "result" && len(steps) > 1 {
		steps = steps[1:]
	}
	return steps, nil
}

func (p pattern) covers(path []string) bool {
	switch {
	case len(p) == 0:
		return true
	case p[0] == "**":
		return p[1:].covers(path) || len(path) > 0 && p.covers(path[1:])
	}
	return len(path) > 0 && glob.Match(p[0], path[0]) && p[1:].covers(path[1:])
}

// held returns the object or array that a string holds as JSON, if it does.
func held(value wire.JSON) wire.JSON {
	if inner, err := wire.ParseJSON(value.Str()); err == nil && (inner.IsObject() || inner.IsArray()) {
		return inner
	}
	return ""
}

// comparison finds the differences between two answers.
type comparison struct {
	ignore []pattern
	// renew turns recorded values into those that took their place in this run.
	renew *strings.Replacer
	found []Difference
}

const mostDifferences = 100

func (c *comparison) compare(path []string, recorded, actual wire.JSON) {
	if recorded == actual || len(c.found) == mostDifferences {
		return
	}
	// A key with a dot in it is written as it is, so it is matched as it reads.
	steps := strings.Split(strings.Join(path, "."), ".")
	if slices.ContainsFunc(c.ignore, func(p pattern) bool { return p.covers(steps) }) {
		return
	}
	if was, is := held(recorded), held(actual); was != "" && is != "" {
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
