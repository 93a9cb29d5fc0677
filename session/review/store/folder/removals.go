package folder

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"mcpg/target/log/recording"
)

// SharedUntil implements store.Store.
func (s *Store) SharedUntil(ctx context.Context, name string, until time.Time) ([]string, error) {
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	var ids []string
	for _, e := range s.latest().sessions {
		if slices.Contains(e.SharedWith, name) && lastSharedMs(s.path(e.File)) <= until.UnixMilli() {
			ids = append(ids, e.SessionID)
		}
	}
	return ids, nil
}

// lastSharedMs is 0 if the review file does not say, so that the share counts as an old one.
func lastSharedMs(path string) int64 {
	entries, err := recording.ReadReview(path, shareKind)
	var last shareEntry
	if err != nil || len(entries) == 0 || json.Unmarshal([]byte(entries[len(entries)-1]), &last) != nil {
		return 0
	}
	return last.TimeMs
}
