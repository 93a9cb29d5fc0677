package folder

import (
	"context"
	"slices"
	"strings"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
)

// sessionSubject is a session to a filter: a term holds if it does for any of its steps.
type sessionSubject struct {
	entry    *store.Entry
	snapshot *snapshot
	payloads bool
	// holders has, for each of the filter's texts, the postings of its words.
	holders map[string][]postings
}

// newSubject returns a subject that lacks only its entry.
func (s *Store) newSubject(ctx context.Context, selection store.Selection) (_ *sessionSubject, err error) {
	subject := &sessionSubject{payloads: selection.SeesPayloads(), holders: map[string][]postings{}}
	for _, text := range selection.Filter.Words() {
		wanted := search.FilterTerms(text)
		if !subject.payloads || wanted == nil {
			continue
		}
		subject.holders[text], err = s.lookUp(ctx, wanted)
		if err != nil {
			return nil, err
		}
	}
	// A damaged index has been rebuilt by now, and the files have their new rows.
	subject.snapshot = s.latest()
	return subject, nil
}

func (s *sessionSubject) Values(field filter.Field) []string {
	if field == filter.Tool && s.payloads {
		return slices.Concat(s.entry.Tools, s.entry.Resources)
	}
	return s.entry.Values(field)
}

func (s *sessionSubject) Duration() time.Duration { return milliseconds(s.entry.SlowestMs) }

func (s *sessionSubject) Time() time.Time { return time.UnixMilli(s.entry.StartedMs) }

func (s *sessionSubject) Text() string {
	text := s.entry.Names() + s.entry.Subjects()
	if s.payloads {
		text += s.entry.ResourceNames()
	}
	row := s.snapshot.byID[s.entry.SessionID].file.row
	for words, found := range s.holders {
		if !slices.ContainsFunc(found, func(rows postings) bool { return rows[row] == 0 }) {
			text += words + "\n"
		}
	}
	return text
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

// runSubject is a run to a filter: a term holds if it does for any of its sessions. The verdict and the start are its own.
type runSubject struct {
	members []*store.Entry
	session *sessionSubject
}

func (s runSubject) Values(field filter.Field) (values []string) {
	if field == filter.Verdict {
		return []string{string(store.RunCounts(s.members).Risk().Verdict)}
	}
	for _, e := range s.members {
		s.session.entry = e
		values = append(values, s.session.Values(field)...)
	}
	return values
}

func (s runSubject) Duration() (slowest time.Duration) {
	for _, e := range s.members {
		slowest = max(slowest, milliseconds(e.SlowestMs))
	}
	return slowest
}

func (s runSubject) Time() time.Time { return time.UnixMilli(s.members[0].StartedMs) }

func (s runSubject) Text() string {
	texts := []string{s.members[0].RunID}
	for _, e := range s.members {
		s.session.entry = e
		texts = append(texts, s.session.Text())
	}
	return strings.Join(texts, "\n")
}

// markSubject is a marked step, as the user may see it, to a filter.
type markSubject struct{ store.Marked }

func newMarkSubject(at store.Marked, payloads bool) markSubject {
	if !payloads {
		at.Mark = at.Mark.Bare()
	}
	return markSubject{at}
}

func (m markSubject) Duration() time.Duration { return milliseconds(m.Mark.DurationMs) }

func (m markSubject) Time() time.Time { return time.UnixMilli(m.TimeMs()) }

func (m markSubject) Text() string { return m.Entry.Names() + store.MarkText(m.Mark) }
