// Package glob matches names against the patterns of filters and policies.
// path.Match will not do: its * stops at a slash, and names hold ? and [.
package glob

import "strings"

// Match reports whether text fits a pattern in which only * is special.
func Match(pattern, text string) bool {
	part, pattern, starred := strings.Cut(pattern, "*")
	rest, found := strings.CutPrefix(text, part)
	if !starred {
		return found && rest == ""
	}
	for found {
		part, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return strings.HasSuffix(rest, part)
		}
		_, rest, found = strings.Cut(rest, part)
	}
	return false
}
