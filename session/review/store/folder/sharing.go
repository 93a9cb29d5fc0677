package folder

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"mcpg/session/review/store"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const shareKind = "share"

// shareEntry is a line of a review file. The last one stands.
type shareEntry struct {
	// Recording is the header's id, so that a later recording under the same name is not shared with it.
	Recording  string           `json:"recording,omitempty"`
	Visibility store.Visibility `json:"visibility"`
	With       []string         `json:"shared_with,omitempty"`
	By         string           `json:"by"`
	TimeMs     int64            `json:"ts_ms"`
}

// ReadSharing returns who may see the recording with an id at path. With an error, it is private.
func ReadSharing(path, id string) (store.Sharing, error) {
	entries, err := recording.ReadReview(path, shareKind)
	last := shareEntry{Visibility: store.Private}
	if err == nil && len(entries) > 0 {
		err = json.Unmarshal([]byte(entries[len(entries)-1]), &last)
	}
	if err == nil && last.Recording != "" && last.Recording != id {
		last = shareEntry{Visibility: store.Private}
	}
	sharing := store.Sharing{Visibility: last.Visibility, SharedWith: last.With}
	err = errors.Join(err, sharing.Validate())
	if err != nil {
		sharing = store.Sharing{}
	}
	return sharing.Tidied(), err
}

// WriteSharing sets who may see the recording at path, and returns that as it was stored.
func WriteSharing(path string, sharing store.Sharing, by string) (store.Sharing, error) {
	log, err := recording.Redaction{}.OpenRecording(path)
	if err != nil {
		return store.Sharing{}, err
	}
	defer func() { _ = log.Close() }() // only its header was read
	path, _ = recording.SplitPath(path)
	return writeSharing(path, log.Header().ID, sharing, by)
}

func writeSharing(path, id string, sharing store.Sharing, by string) (store.Sharing, error) {
	if err := sharing.Validate(); err != nil {
		return store.Sharing{}, err
	}
	sharing = sharing.Tidied()
	return sharing, recording.AppendReview(path, shareKind, wire.Marshal(shareEntry{id, sharing.Visibility, sharing.SharedWith, by, time.Now().UnixMilli()}))
}

// Share implements store.Store.
func (s *Store) Share(ctx context.Context, e *store.Entry, sharing store.Sharing, by string) error {
	if _, err := writeSharing(s.path(e.File), e.HeaderID, sharing, by); err != nil {
		return err
	}
	s.showChange(ctx)
	return nil
}
