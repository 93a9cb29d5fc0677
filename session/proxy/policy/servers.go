package policy

import "slices"

// UnknownServers returns the names and globs of servers in the rules that fit none of some names.
func (p *Policy) UnknownServers(names []string) []string {
	var patterns []string
	for _, r := range p.rules {
		patterns = append(patterns, r.servers...)
	}
	for _, from := range p.sources {
		patterns = append(patterns, from.servers...)
	}
	slices.Sort(patterns)
	return slices.DeleteFunc(slices.Compact(patterns), func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return globs{pattern}.fit(name, false) })
	})
}
