package library

import (
	"context"
	"strings"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
)

// Share is a row of the sharing matrix.
type Share struct {
	Origin
	StartedAt Moment `json:"startedAt"`
	Sharing
	MaskedCredentials int `json:"maskedCredentials"`
}

// Shares is the sharing matrix.
type Shares struct {
	Shares []Share `json:"shares"`
	Total  int     `json:"total"`
}

func shareOf(e *store.Entry) Share {
	return Share{originOf(e), momentOf(e.StartedMs), e.Sharing, e.Masked}
}

// Shares lists who may see each session, the newest first.
func (r Reader) Shares(ctx context.Context, query Query) (Shares, error) {
	entries, total, err := r.entries(ctx, query, store.Newest)
	return Shares{rowsOf(entries, shareOf), total}, err
}

// Share sets who may see a session.
func (r Reader) Share(ctx context.Context, id string, sharing Sharing) (Share, error) {
	e, err := r.find(ctx, id, access.Admin)
	if err != nil {
		return Share{}, err
	}
	if err := sharing.Validate(); err != nil {
		return Share{}, err
	}
	row := shareOf(e)
	row.Sharing = sharing.Tidied()
	detail := string(row.Visibility)
	if row.Visibility == Shared {
		detail += " with " + strings.Join(row.SharedWith, ", ")
	}
	if err := r.note(ctx, SetSharing, detail, id); err != nil {
		return Share{}, err
	}
	return row, r.store.Share(ctx, e, row.Sharing, r.user.Name)
}
