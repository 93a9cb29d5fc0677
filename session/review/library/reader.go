package library

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// Reader is a library as one user may see it. Every view goes through it, so
// no face has to hold anything back.
type Reader struct {
	library *Library
	user    access.User
}

// As returns the library as a user may see it.
func (l *Library) As(user access.User) Reader { return Reader{l, user} }

// Query narrows a view. A Limit of 0 means no limit.
type Query struct {
	Filter        string
	Offset, Limit int
}

func window[Item, Row any](items []Item, query Query, row func(Item) Row) []Row {
	items = items[min(max(query.Offset, 0), len(items)):]
	if query.Limit > 0 {
		items = items[:min(query.Limit, len(items))]
	}
	rows := make([]Row, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}

// Origin names the session that a row is about.
type Origin struct {
	SessionID  string `json:"sessionId"`
	File       string `json:"file"`
	Agent      string `json:"agent"`
	ServerName string `json:"serverName"`
	Owner      string `json:"owner"`
}

func (e *entry) origin() Origin { return Origin{e.SessionID, e.File, e.Agent, e.ServerName, e.Owner} }

func (r Reader) seesPayloads() bool { return r.user.Is(access.Investigator) }

func (r Reader) sees(e *entry) bool {
	return r.user.Is(access.Admin) || r.user.Is(access.Viewer) &&
		(e.Visibility == Public || e.Owner != "" && e.Owner == r.user.Name || slices.Contains(e.SharedWith, r.user.Name))
}

// await is Library.Await, with an error that the user may hear.
func (r Reader) await(ctx context.Context) error {
	err := r.library.Await(ctx)
	if err == nil || ctx.Err() != nil {
		return err
	}
	return errors.New(r.told(err.Error()))
}

// told returns the library's problem as the user may hear it.
func (r Reader) told(problem string) string {
	if problem == "" || r.user.Is(access.Admin) {
		return problem
	}
	return "the library cannot be read; an admin can see why"
}

func (r Reader) snapshot(ctx context.Context) (*snapshot, error) {
	err := r.await(ctx)
	r.library.mu.Lock()
	defer r.library.mu.Unlock()
	return r.library.snapshot, err
}

// State is where the library stands, with nothing in it that tells of sessions that the user may not see.
func (r Reader) State() State {
	r.library.mu.Lock()
	state := r.library.state
	snapshot := r.library.snapshot
	r.library.mu.Unlock()
	if r.user.Is(access.Admin) {
		return state
	}
	state.Progress = Progress{}
	state.Problem = r.told(state.Problem)
	seen := crc32.NewIEEE()
	for _, e := range snapshot.sessions {
		if r.sees(e) {
			fmt.Fprint(seen, e.SessionID, e.File, e.Live, e.file.stamp, e.file.review)
		}
	}
	state.Revision = int(seen.Sum32() >> 1)
	return state
}

// find returns a session for something that needs a role. One that the user may not see does not exist.
func (r Reader) find(ctx context.Context, id string, role access.Role) (*entry, error) {
	if err := r.user.Need(role); err != nil {
		return nil, err
	}
	snapshot, err := r.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	e := snapshot.byID[id]
	if e != nil && r.sees(e) {
		return e, nil
	}
	return nil, service.NotFound("there is no session %q", id)
}

// visible returns those of some sessions that the user sees, in a new list.
func (r Reader) visible(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !r.sees(e) })
}

// allSessions returns those that the user sees, the newest first, with the links between them counted.
func (r Reader) allSessions(ctx context.Context) ([]*entry, error) {
	snapshot, err := r.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return r.library.countLinks(ctx, snapshot, r.visible(snapshot.sessions))
}

// sessions returns those of allSessions that the filter matches.
func (r Reader) sessions(ctx context.Context, query Query) ([]*entry, error) {
	terms, subject, err := r.parseFilter(ctx, query.Filter)
	if err != nil {
		return nil, err
	}
	entries, err := r.allSessions(ctx)
	return slices.DeleteFunc(entries, func(e *entry) bool {
		subject.entry = e
		return !terms.Match(subject)
	}), err
}

// parseFilter returns a filter over sessions, and a subject for it that lacks only its entry.
func (r Reader) parseFilter(ctx context.Context, query string) (filter.Filter, *sessionSubject, error) {
	terms, err := filter.Parse(query, filter.LibraryFields)
	if err != nil {
		return terms, nil, err
	}
	if err := r.await(ctx); err != nil {
		return terms, nil, err
	}
	subject := &sessionSubject{payloads: r.seesPayloads(), holders: map[string][]postings{}}
	for _, text := range terms.Words() {
		wanted := filterTerms(text)
		if !subject.payloads || wanted == nil {
			continue
		}
		subject.holders[text], err = r.library.lookUp(ctx, wanted)
		if err != nil {
			return terms, nil, err
		}
	}
	return terms, subject, nil
}

// sessionSubject is a session to a filter: a term holds if it does for any of its steps.
type sessionSubject struct {
	*entry
	payloads bool
	// holders has, for each of the filter's texts, the postings of its words.
	holders map[string][]postings
}

func (s *sessionSubject) Values(field filter.Field) []string {
	switch field {
	case filter.Tool:
		if s.payloads {
			return slices.Concat(s.file.Tools, s.file.Resources)
		}
		return s.file.Tools
	case filter.Method:
		return s.file.Methods
	case filter.Outcome:
		return s.file.Outcomes
	case filter.Decision:
		return s.file.Decisions
	case filter.Dir:
		return []string{string(wire.Sent)}
	case filter.ID:
		return []string{s.SessionID}
	case filter.Agent:
		return []string{s.Agent}
	case filter.Verdict:
		return []string{string(s.Verdict)}
	default:
		return filter.Origin{Server: s.ServerName, Run: s.RunID, Owner: s.Owner}.Values(field)
	}
}

func (s *sessionSubject) Duration() time.Duration { return milliseconds(s.file.SlowestMs) }

func (s *sessionSubject) Time() time.Time { return time.UnixMilli(s.file.StartedMs) }

func (s *sessionSubject) Text() string {
	texts := slices.Concat(s.names(), s.Values(filter.Tool), s.file.Reasons)
	for text, found := range s.holders {
		if !slices.ContainsFunc(found, func(rows postings) bool { return rows[s.file.row] == 0 }) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (e *entry) names() []string {
	return []string{e.SessionID, e.File, e.Agent, e.ServerName, e.Owner}
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

// marked is a marked step, as the user may see it, in its session.
type marked struct {
	*entry
	mark *mark
}

// shown returns a mark as the user may see it.
func (r Reader) shown(m *mark) *mark {
	if r.seesPayloads() {
		return m
	}
	return &mark{
		Step: m.Step, Method: m.Method, Tool: bareTool(m.Method, m.Tool), Decision: m.Decision, Outcome: m.Outcome, TimeMs: m.TimeMs,
		DurationMs: m.DurationMs, Enforced: m.Enforced, NotObserved: m.NotObserved, Reasons: m.Reasons, Approval: bareApproval(m.Approval),
		Exit: m.Exit, Unmarked: m.Unmarked,
	}
}

// marks returns the wanted steps that the filter matches, the newest first.
func (r Reader) marks(ctx context.Context, query Query, wanted func(*mark) bool) ([]marked, error) {
	terms, err := filter.Parse(query.Filter, filter.LibraryFields)
	if err != nil {
		return nil, err
	}
	snapshot, err := r.snapshot(ctx)
	entries := r.visible(snapshot.sessions)
	// Links count only towards a verdict, and a held call should not wait for them.
	if terms.Uses(filter.Verdict) {
		entries, err = r.allSessions(ctx)
	}
	var found []marked
	for _, e := range entries {
		for _, m := range slices.Backward(e.file.Marks) {
			if !wanted(m) {
				continue
			}
			shown := marked{e, r.shown(m)}
			if terms.Empty() || terms.Match(shown) {
				found = append(found, shown)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b marked) int { return b.Time().Compare(a.Time()) })
	return found, err
}

func (m marked) Values(field filter.Field) []string {
	switch field {
	case filter.Tool:
		return []string{m.mark.Tool}
	case filter.Method:
		return []string{m.mark.Method}
	case filter.Outcome:
		return []string{m.mark.Outcome}
	case filter.Decision:
		return []string{m.mark.Decision}
	case filter.ID:
		return []string{m.SessionID, strconv.Itoa(m.mark.Step)}
	default:
		return (&sessionSubject{entry: m.entry}).Values(field)
	}
}

func (m marked) Duration() time.Duration { return milliseconds(m.mark.DurationMs) }

func (m marked) Time() time.Time {
	if m.mark.TimeMs == 0 {
		return time.UnixMilli(m.file.StartedMs)
	}
	return time.UnixMilli(m.mark.TimeMs)
}

func (m marked) Text() string {
	texts := slices.Concat(m.names(), []string{m.mark.Tool, string(m.mark.arguments)}, m.mark.Reasons, m.mark.Why)
	if held := m.mark.Approval; held != nil {
		texts = append(texts, held.ID, held.By, string(held.Status))
	}
	return strings.Join(texts, "\n")
}
