package wire

import (
	"fmt"
	"slices"
	"strings"

	"mcpg/target/base/glob"
)

// PathPattern names places in a JSON value, by its steps: keys and array
// indexes, in which * is any text, or ** for any number of steps.
type PathPattern []string

var bracketsToDots = strings.NewReplacer("[]", ".*", "[", ".", "]", "")

// ParsePathPattern reads a path such as items.*.id, $.items[0].id or **.updated_at.
func ParsePathPattern(text string) (PathPattern, error) {
	dotted := bracketsToDots.Replace(strings.TrimPrefix(text, "$"))
	if strings.HasPrefix(dotted, "..") {
		dotted = "**" + dotted[1:]
	}
	dotted = strings.ReplaceAll(strings.TrimPrefix(dotted, "."), "..", ".**.")
	steps := strings.Split(dotted, ".")
	if slices.Contains(steps, "") {
		return nil, fmt.Errorf("--ignore takes a path such as items.*.id or **.updated_at, not %q", text)
	}
	return steps, nil
}

// PathPatterns is some patterns as they apply from one place in a value downwards.
type PathPatterns []PathPattern

// CoverAll reports whether a pattern names this place, and so covers all that is below it.
func (patterns PathPatterns) CoverAll() bool {
	return slices.ContainsFunc(patterns, func(pattern PathPattern) bool {
		return !slices.ContainsFunc(pattern, func(step string) bool { return step != "**" })
	})
}

// Below returns what is left of the patterns under a key or an index. A key with
// a dot in it is written as it is, so it is matched as it reads.
func (patterns PathPatterns) Below(key string) PathPatterns {
	for step := range strings.SplitSeq(key, ".") {
		var left PathPatterns
		for _, pattern := range patterns {
			left = left.withRestOf(pattern, step)
		}
		patterns = left
	}
	return patterns
}

// withRestOf adds each way in which a pattern can go on after one step.
func (patterns PathPatterns) withRestOf(pattern PathPattern, step string) PathPatterns {
	switch {
	case len(pattern) == 0:
		return patterns.with(pattern)
	case pattern[0] == "**":
		return patterns.with(pattern).withRestOf(pattern[1:], step)
	case glob.Match(pattern[0], step):
		return patterns.with(pattern[1:])
	}
	return patterns
}

func (patterns PathPatterns) with(added PathPattern) PathPatterns {
	if slices.ContainsFunc(patterns, func(pattern PathPattern) bool { return slices.Equal(pattern, added) }) {
		return patterns
	}
	return append(patterns, added)
}

// Cover reports whether a path is at or below a place that a pattern names.
func (patterns PathPatterns) Cover(path []string) bool {
	for _, key := range path {
		patterns = patterns.Below(key)
	}
	return patterns.CoverAll()
}

// Embedded returns the object or array that a string holds as JSON, if it does.
// A path leads into such a string as if it were that value.
func (j JSON) Embedded() JSON {
	inner, err := ParseJSON(j.Str())
	if err != nil || !inner.IsObject() && !inner.IsArray() {
		return ""
	}
	return inner
}
