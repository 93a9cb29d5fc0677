package store

import (
	"cmp"
	"slices"
	"strings"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/target/wire"
)

// Entry is a session in a catalog. Once a store has handed it out, it never changes.
type Entry struct {
	SessionID, RunID, File, Owner string
	// Pushed says that its recorder runs elsewhere.
	Pushed bool
	Stamp  Stamp
	Sharing
	*digest.Facts
	// Linked counts the changes that trace only to another session of the run.
	Linked int
	// Risk is set by Assess.
	digest.Risk
}

// Stamp tells one state of a recording from another.
type Stamp struct{ Size, Modified int64 }

// Counts returns the session's tallies, with the links to other sessions among them.
func (e *Entry) Counts() digest.Tallies {
	counts := e.Tallies
	counts.Cited = min(counts.Cited+e.Linked, counts.Changing)
	return counts
}

// Assess works out the risk from the rest.
func (e *Entry) Assess() { e.Risk = e.Counts().Risk() }

// Priority orders sessions by verdict and then by risk. The greatest is to be looked at first.
func (e *Entry) Priority() int { return e.Verdict.Urgency()*1000 + e.RiskScore }

// NewestFirst is the order Newest.
func NewestFirst(a, b *Entry) int {
	return cmp.Or(cmp.Compare(b.StartedMs, a.StartedMs), strings.Compare(a.File, b.File))
}

// ContinuesAs reports whether a log that was opened on a session still shows it. One that was being written is followed.
func (e *Entry) ContinuesAs(now *Entry) bool {
	same := e.SessionID == now.SessionID && e.File == now.File && e.HeaderID == now.HeaderID && e.Owner == now.Owner
	return same && (e.Stamp == now.Stamp || e.Live && e.Stamp.Size <= now.Stamp.Size)
}

// Audience names those who see a session without being admins. The empty name stands for everyone.
func (e *Entry) Audience() []string {
	names := slices.Clone(e.SharedWith)
	if e.Owner != "" {
		names = append(names, e.Owner)
	}
	if e.Visibility == Public {
		names = append(names, "")
	}
	return names
}

// SeenBy reports whether a user is an admin, or in the session's audience.
func (e *Entry) SeenBy(user access.User) bool {
	if user.Is(access.Admin) {
		return true
	}
	owns := e.Owner != "" && e.Owner == user.Name
	return user.Is(access.Viewer) && (owns || e.Visibility == Public || slices.Contains(e.SharedWith, user.Name))
}

// Values returns what a filter finds in a field: each distinct value among the
// steps. To those who see payloads, the Resources count as tools too.
func (e *Entry) Values(field filter.Field) []string {
	switch field {
	case filter.Tool:
		return e.Tools
	case filter.Method:
		return e.Methods
	case filter.Outcome:
		return e.Outcomes
	case filter.Decision:
		return e.Decisions
	case filter.Dir:
		return []string{string(wire.Sent)}
	case filter.ID:
		return []string{e.SessionID}
	case filter.Agent:
		return []string{e.Agent}
	case filter.Verdict:
		return []string{string(e.Verdict)}
	case filter.Visibility:
		return []string{string(e.Visibility)}
	case filter.Address:
		if e.Link.Address == "" {
			return nil
		}
		return []string{e.Link.Address}
	default:
		return filter.Origin{Server: e.Server, Run: e.RunID, Owner: e.Owner}.Values(field)
	}
}

// A filter's text is looked for in a session's Names and its Subjects, and for those who see payloads, in its
// ResourceNames and its words. Each of these texts has a line end after every item.

// Names returns what the session is known by.
func (e *Entry) Names() string { return lines(e.SessionID, e.File, e.Agent, e.Server, e.Owner) }

// Subjects returns its tools, and the reasons for which steps were marked.
func (e *Entry) Subjects() string { return lines(e.Tools...) + lines(e.Reasons...) }

// ResourceNames returns the resources that it read.
func (e *Entry) ResourceNames() string { return lines(e.Resources...) }

func lines(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}

// RunCounts sums up the sessions of a run.
func RunCounts(members []*Entry) (counts digest.Tallies) {
	for _, e := range members {
		counts.Add(e.Counts())
	}
	return counts
}
