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

// ParsePathPattern reads a path such as items.*.id, $.items[0].id or **.updated_at.
func ParsePathPattern(text string) (PathPattern, error) {
	dotted := strings.NewReplacer("[]", ".*", "[", ".", "]", "").Replace(strings.TrimPrefix(text, "$"))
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

// PathSteps returns the steps that a pattern sees in a path. A key with a dot in
// it is written as it is, so it is matched as it reads.
func PathSteps(keys []string) []string { return strings.Split(strings.Join(keys, "."), ".") }

// Covers reports whether a path is at or below a place that the pattern names.
func (p PathPattern) Covers(steps []string) bool {
	switch {
	case len(p) == 0:
		return true
	case p[0] == "**":
		return p[1:].Covers(steps) || len(steps) > 0 && p.Covers(steps[1:])
	}
	return len(steps) > 0 && glob.Match(p[0], steps[0]) && p[1:].Covers(steps[1:])
}

// MayCoverBelow reports whether the pattern can cover a path that starts with these steps.
func (p PathPattern) MayCoverBelow(steps []string) bool {
	if len(p) == 0 || len(steps) == 0 || p[0] == "**" {
		return true
	}
	return glob.Match(p[0], steps[0]) && p[1:].MayCoverBelow(steps[1:])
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
