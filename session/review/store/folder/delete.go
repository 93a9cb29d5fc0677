package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"mcpg/session/review/store"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, entries []*store.Entry) error {
	defer s.showChange(ctx)
	for _, e := range entries {
		err := s.confirm(ctx, e)
		if err == nil {
			err = s.deleteFile(e.SessionID, e.File)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// confirm fails if a session's file name has since passed to another recording.
func (s *Store) confirm(ctx context.Context, e *store.Entry) error {
	log, err := s.options.Redaction.OpenMasked(ctx, s.path(e.File))
	if err != nil {
		return err
	}
	return errors.Join(e.Confirm(log), log.Close())
}

func (s *Store) deleteFile(id, name string) error {
	err := s.bury(id, func() error {
		if err := remove(s.path(name)); err != nil {
			return err
		}
		return remove(s.path(name) + recording.ReviewSuffix)
	})
	if err != nil {
		return fmt.Errorf("cannot delete %s: %w", name, fault.Cause(err))
	}
	return nil
}

// DeleteUnreadable implements store.Store. Other files may be anything, and are left alone.
func (s *Store) DeleteUnreadable(ctx context.Context, before time.Time) (ids []string, err error) {
	snapshot := s.latest()
	for _, file := range snapshot.unreadable {
		id := strings.TrimSuffix(path.Base(file.File), path.Ext(file.File))
		push, _ := s.pushOf(file.File)
		info, err := os.Stat(s.path(file.File))
		if push.Session != id || snapshot.byID[id] != nil || err != nil || !info.ModTime().Before(before) {
			continue
		}
		if err := s.deleteFile(id, file.File); err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	if ids != nil {
		s.showChange(ctx)
	}
	return ids, nil
}
