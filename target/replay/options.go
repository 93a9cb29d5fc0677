package replay

import (
	"fmt"
	"slices"
	"strconv"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Match says which recorded requests count as the same as a new one.
type Match string

// The ways to match.
const (
	MatchExact Match = "exact"
	MatchName  Match = "name" // arguments are ignored
)

// Options say how requests are matched. The zero value matches exactly.
type Options struct {
	Match Match
	// Ignore has the paths of the arguments that are left out of the match.
	Ignore []string
}

// Validate says what is wrong with the options, in the words of their flags.
func (o Options) Validate() error {
	_, err := newComparer(o)
	return err
}

// A comparer picks out the part of a request that is matched.
type comparer struct {
	byName  bool
	ignored []wire.PathPattern
}

func newComparer(options Options) (comparer, error) {
	if options.Match != "" && options.Match != MatchExact && options.Match != MatchName {
		return comparer{}, fmt.Errorf("--match must be exact or name, not %q", options.Match)
	}
	c := comparer{byName: options.Match == MatchName}
	for _, text := range options.Ignore {
		pattern, err := wire.ParsePathPattern(text)
		if err != nil {
			return comparer{}, err
		}
		c.ignored = append(c.ignored, pattern)
		// A path may also be written from the request's params, as the wire shows it.
		if len(pattern) > 1 && pattern[0] == "arguments" {
			c.ignored = append(c.ignored, pattern[1:])
		}
	}
	return c, nil
}

func takesArguments(method string) bool { return method == "tools/call" || method == "prompts/get" }

// leavesOut reports whether some arguments of a method may go uncompared.
func (c comparer) leavesOut(method string) bool {
	return takesArguments(method) && (c.byName || len(c.ignored) > 0)
}

// compared returns the params that must be equal for two requests to match.
func (c comparer) compared(method string, params wire.JSON) wire.JSON {
	switch {
	case !c.leavesOut(method):
	case c.byName:
		params = wire.EmptyObject.With("name", params.Get("name"))
	default:
		params = params.With("arguments", c.withoutIgnored(nil, params.Get("arguments")))
	}
	return calls.Essence(params)
}

// withoutIgnored returns the value at a path without its ignored parts, or
// nothing if all of it is ignored.
func (c comparer) withoutIgnored(path []string, value wire.JSON) wire.JSON {
	if len(path) > 0 {
		steps := wire.PathSteps(path)
		if slices.ContainsFunc(c.ignored, func(p wire.PathPattern) bool { return p.Covers(steps) }) {
			return ""
		}
		if !slices.ContainsFunc(c.ignored, func(p wire.PathPattern) bool { return p.MayCoverBelow(steps) }) {
			return value
		}
	}
	if inner := value.Embedded(); inner != "" {
		return wire.Quote(string(c.withoutIgnored(path, inner)))
	}
	switch {
	case value.IsObject():
		kept := map[string]wire.JSON{}
		for key, member := range value.Members() {
			if rest := c.withoutIgnored(append(path, key), member); rest != "" {
				kept[key] = rest
			}
		}
		return wire.Marshal(kept)
	case value.IsArray():
		var kept []wire.JSON
		for i, element := range slices.Collect(value.Elements()) {
			if rest := c.withoutIgnored(append(path, strconv.Itoa(i)), element); rest != "" {
				kept = append(kept, rest)
			}
		}
		return wire.Array(kept)
	}
	return value
}
