package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	ignored wire.PathPatterns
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
		params = params.With("arguments", withoutIgnored(params.Get("arguments"), c.ignored))
	}
	return calls.Essence(params)
}

// withoutIgnored returns a value without the members and elements that the patterns name.
func withoutIgnored(value wire.JSON, ignored wire.PathPatterns) wire.JSON {
	return wire.JSON(appendWithoutIgnored(nil, value.Tree(), ignored))
}

func appendWithoutIgnored(out []byte, value wire.Node, ignored wire.PathPatterns) []byte {
	inner := value.Embedded()
	if inner != "" && len(ignored) > 0 {
		return wire.AppendQuoted(out, string(withoutIgnored(inner, ignored)))
	}
	if !value.IsObject() && !value.IsArray() {
		return append(out, value.JSON...)
	}
	// Embedded JSON is compared as text, so its members must come in one order.
	slices.SortStableFunc(value.Children, func(a, b wire.Node) int { return strings.Compare(a.Key, b.Key) })
	out = append(out, value.JSON[0])
	separator := ""
	for i, child := range value.Children {
		key := child.Key
		if value.IsArray() {
			key = strconv.Itoa(i)
		}
		below := ignored.Below(key)
		if below.CoverAll() {
			continue
		}
		out = append(out, separator...)
		separator = ","
		if value.IsObject() {
			out = append(wire.AppendQuoted(out, key), ':')
		}
		out = appendWithoutIgnored(out, child, below)
	}
	return append(out, value.JSON[len(value.JSON)-1])
}
