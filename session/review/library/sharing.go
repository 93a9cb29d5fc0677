package library

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpg/session/review/access"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const shareKind = "share"

// Visibility says who, beside its owner and the admins, sees a session.
type Visibility string

// The visibilities.
const (
	Private Visibility = "private"
	Shared  Visibility = "shared" // with the users named
	Public  Visibility = "public" // to everyone signed in
)

// Sharing is who may see a session.
type Sharing struct {
	Visibility Visibility `json:"visibility"`
	SharedWith []string   `json:"sharedWith"`
}

func (s Sharing) orPrivate() Sharing {
	if s.Visibility == "" {
		s.Visibility = Private
	}
	if s.Visibility != Shared {
		s.SharedWith = []string{}
	}
	return s
}

func (s Sharing) validate() error {
	switch {
	case !slices.Contains([]Visibility{Private, Shared, Public}, s.Visibility):
		return fmt.Errorf("the visibility must be private, shared or public, not %q", s.Visibility)
	case s.Visibility == Shared && len(s.SharedWith) == 0:
		return errors.New("name at least one user to share with")
	}
	for _, name := range s.SharedWith {
		if err := access.ValidateName(name); err != nil {
			return err
		}
	}
	return nil
}

// shareEntry is a line of a review file. The last one stands.
type shareEntry struct {
	// Recording is the header's id, so that a later recording under the same name is not shared with it.
	Recording  string     `json:"recording,omitempty"`
	Visibility Visibility `json:"visibility"`
	With       []string   `json:"shared_with,omitempty"`
	By         string     `json:"by"`
	TimeMs     int64      `json:"ts_ms"`
}

// readSharing returns who may see the recording with an id at path. With an error, it is private.
func readSharing(path, id string) (Sharing, error) {
	entries, err := recording.ReadReview(path, shareKind)
	last := shareEntry{Visibility: Private}
	if err == nil && len(entries) > 0 {
		err = json.Unmarshal([]byte(entries[len(entries)-1]), &last)
	}
	if err == nil && last.Recording != "" && last.Recording != id {
		last = shareEntry{Visibility: Private}
	}
	sharing := Sharing{last.Visibility, last.With}
	err = errors.Join(err, sharing.validate())
	if err != nil {
		sharing = Sharing{}
	}
	return sharing.orPrivate(), err
}

// WriteSharing sets who may see the recording at path, and returns that as it was stored.
func WriteSharing(path string, sharing Sharing, by string) (Sharing, error) {
	log, err := recording.Redaction{}.OpenRecording(path)
	if err != nil {
		return Sharing{}, err
	}
	defer func() { _ = log.Close() }() // only its header was read
	path, _ = recording.SplitPath(path)
	return writeSharing(path, log.Header().ID, sharing, by)
}

func writeSharing(path, id string, sharing Sharing, by string) (Sharing, error) {
	if err := sharing.validate(); err != nil {
		return Sharing{}, err
	}
	sharing.SharedWith = slices.Compact(slices.Sorted(slices.Values(sharing.SharedWith)))
	sharing = sharing.orPrivate()
	return sharing, recording.AppendReview(path, shareKind, wire.Marshal(shareEntry{id, sharing.Visibility, sharing.SharedWith, by, time.Now().UnixMilli()}))
}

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

func shareOf(e *entry) Share {
	return Share{e.origin(), e.StartedAt, e.Sharing, e.MaskedCredentials}
}

// Shares lists who may see each session, the newest first.
func (r Reader) Shares(ctx context.Context, query Query) (Shares, error) {
	entries, err := r.sessions(ctx, query)
	return Shares{window(entries, query, shareOf), len(entries)}, err
}

// Share sets who may see a session.
func (r Reader) Share(ctx context.Context, id string, sharing Sharing) (Share, error) {
	e, err := r.find(ctx, id, access.Admin)
	if err != nil {
		return Share{}, err
	}
	row := shareOf(e)
	row.Sharing, err = writeSharing(r.library.path(e.File), e.file.ID, sharing, r.user.Name)
	if err != nil {
		return Share{}, err
	}
	r.library.showChange(ctx)
	return row, nil
}
