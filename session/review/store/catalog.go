package store

import (
	"context"
	"math"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/search"
)

// Catalog answers the few questions that every view is made from. A method
// that returns a page also returns how many there are in all.
type Catalog interface {
	// Entry returns nil unless the user sees a session with that id.
	Entry(ctx context.Context, user access.User, id string) (*Entry, error)
	// Run returns the sessions of a run that the user sees, the oldest first.
	Run(ctx context.Context, user access.User, id string) ([]*Entry, error)
	// WithLinks takes what Run returned, and counts the links between those sessions if that is still to be done.
	WithLinks(ctx context.Context, run []*Entry) ([]*Entry, error)

	Entries(ctx context.Context, selection Selection, order Order, page Page) ([]*Entry, int, error)
	// Runs lists runs as Run does, the one that started last first. A term of the filter holds if
	// it does for any session of a run, but the verdict and the start are the run's own.
	Runs(ctx context.Context, selection Selection, page Page) ([][]*Entry, int, error)
	// Marks lists marked steps in the order of their kind. They may hold payloads, whoever the user is.
	Marks(ctx context.Context, selection MarkSelection, page Page) ([]Marked, int, error)
	// Groups sums up the sessions, in any order.
	Groups(ctx context.Context, selection Selection) ([]Group, error)
	// Activity counts the sessions that started in each of some periods. Given the times at which the
	// first and last sessions started, periods returns where each begins, the earliest first.
	Activity(ctx context.Context, selection Selection, periods func(firstMs, lastMs int64) []int64) ([]Period, error)
	// Rank lists the sessions that answer a question, the best first.
	Rank(ctx context.Context, selection Selection, question search.Question, page Page) (Ranking, error)
	// Unreadable lists the files that are no recordings, by name.
	Unreadable(ctx context.Context) ([]Unreadable, error)
}

// Selection is the sessions that a user sees and a filter matches.
type Selection struct {
	User   access.User
	Filter filter.Filter
	// Waiting keeps only those with a call that is held.
	Waiting bool
}

// SeesPayloads reports whether the filter may look at payloads.
func (s Selection) SeesPayloads() bool { return s.User.Is(access.Investigator) }

// Order is how sessions are listed.
type Order int

// The orders.
const (
	Newest  Order = iota // by start, and then by file
	Gravest              // by Entry.Priority, and then the newest first
)

// Page is a part of a list. A Limit of 0 asks for as much as the store gives at once.
type Page struct{ Offset, Limit int }

// CountOnly is the page for a caller that wants only the total.
var CountOnly = Page{Offset: math.MaxInt}

// Window returns the items that are on a page.
func Window[Item any](items []Item, page Page) []Item {
	items = items[min(max(page.Offset, 0), len(items)):]
	if page.Limit > 0 {
		items = items[:min(page.Limit, len(items))]
	}
	return items
}

// Period counts the sessions that started in it, by verdict.
type Period struct {
	StartMs               int64
	Review, Watch, Stable int
}

// Ranking is a page of the sessions that answer a question.
type Ranking struct {
	Entries []*Entry
	Total   int
	// Partial says that more sessions have the words than were ranked.
	Partial bool
}

// Unreadable is a file or folder that could not be read as a recording.
type Unreadable struct {
	File  string `json:"file"`
	Error string `json:"error"`
}
