package schema

import (
	"time"

	"github.com/dlclark/regexp2/v2"
)

// longestMatch bounds one try of a pattern, which may backtrack without end.
const longestMatch = time.Second

// compilePattern reads a pattern as JavaScript does, which is what JSON Schema
// means by one. Go's regexp has no lookahead, and a narrower \s. It gives nil for a broken pattern.
func compilePattern(pattern string) *regexp2.Regexp {
	compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Outside its Unicode mode, JavaScript allows needless escapes such as \_.
		compiled, err = regexp2.Compile(pattern, regexp2.ECMAScript)
	}
	if err != nil {
		return nil
	}
	compiled.MatchTimeout = longestMatch
	return compiled
}

// matches tries a pattern on text. known is false if the pattern is broken, or too slow.
func (d *document) matches(pattern, text string) (matched, known bool) {
	compiled, seen := d.patterns[pattern]
	if !seen {
		compiled = compilePattern(pattern)
		d.patterns[pattern] = compiled
	}
	if compiled == nil || !d.spend(1) {
		return false, false
	}
	matched, err := compiled.MatchString(text)
	if err != nil {
		// Two such patterns use up the work that is allowed, so a schema cannot stall for a second on each of thousands.
		d.spend(d.mostSteps / 2)
		d.patterns[pattern] = nil
	}
	return matched, err == nil
}
