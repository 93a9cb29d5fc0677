package push

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"mcpg/redact"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/session/review/store/folder"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// source is a file that the push verb sends.
type source struct {
	path     string
	log      *recording.Log
	redactor *redact.Redactor
	// session and owner are those that a library in the file's folder knows it by.
	session, owner string
	// copied is set if a redacted copy is sent in the file's place.
	copied *os.File
}

func openSource(path string) (*source, error) {
	redactor, err := recording.Redaction{}.NewRedactor()
	if err != nil {
		return nil, err
	}
	// In a folder that was a centre, the header of a pushed file is only its recorder's claim.
	session, owner, err := folder.PushedAs(path)
	if err != nil {
		return nil, fmt.Errorf("its review file cannot be read: %w", err)
	}
	log, err := recording.Open(path, redactor)
	if err != nil {
		return nil, err
	}
	if session == "" {
		session = idOf(path, log.Header())
		owner = log.Header().Owner
	}
	return &source{path: path, log: log, redactor: redactor, session: session, owner: owner}, nil
}

func (s *source) close() {
	_ = s.log.Close() // it was only read
	if s.copied != nil {
		_ = s.copied.Close()
		_ = os.Remove(s.copied.Name()) // it is redacted, and among the temporary files
	}
}

// idOf returns a session's id. A file without one gets one that stays the same while it grows.
func idOf(path string, header recording.Header) string {
	if store.PlainID(header.ID) {
		return header.ID
	}
	sum := sha256.Sum256([]byte(filepath.Base(path) + string(wire.Marshal(header))))
	return hex.EncodeToString(sum[:8])
}

// text returns the lines to send. Those of another tool are converted, and nothing leaves unredacted.
func (s *source) text(ctx context.Context) (*io.SectionReader, error) {
	if err := s.log.Index(ctx); err != nil {
		return nil, err
	}
	verbatim, err := s.log.Verbatim(ctx)
	if verbatim != nil || err != nil {
		return verbatim, err
	}
	if err := s.log.MaskThroughout(ctx, s.redactor); err != nil {
		return nil, err
	}
	s.copied, err = os.CreateTemp("", "mcpg-push-")
	if err != nil {
		return nil, err
	}
	if _, err := s.log.Copy(ctx, s.copied); err != nil {
		return nil, err
	}
	size, err := s.copied.Seek(0, io.SeekCurrent)
	return io.NewSectionReader(s.copied, 0, size), err
}

// checkNoCallIsHeld keeps a centre from offering a call that only this machine can answer.
func (s *source) checkNoCallIsHeld() error {
	approvals, err := approval.Read(s.log)
	for _, held := range approvals {
		if held.Status == approval.Open && held.Centre == "" {
			return fmt.Errorf("its recorder is holding a call for approval %s; push it once that is answered", held.ID)
		}
	}
	return err
}

// outcome is what became of a file that did not fail.
type outcome struct{ grew, deleted, unshared bool }

func (b *batch) pushFile(ctx context.Context, s *source) (outcome, error) {
	text, err := s.text(ctx)
	if err == nil {
		err = s.checkNoCallIsHeld()
	}
	if err != nil {
		return outcome{}, err
	}
	u := &upload{client: b.client, session: s.session}
	if b.options.KeepOwners {
		u.owner = s.owner
	}
	var result outcome
	result.grew, err = sendRest(ctx, u, s, text)
	result.deleted = errors.Is(err, store.ErrDeleted)
	if err != nil && !result.deleted {
		return outcome{}, err
	}
	if !s.log.Status().Growing {
		markOf(b.client.URL(), s.path, u.session).clear()
	}
	if result.deleted {
		return result, nil
	}
	result.unshared, err = b.sendSharing(ctx, s)
	return result, err
}

// sendRest sends what the centre lacks of a file, and reports whether that was anything.
func sendRest(ctx context.Context, u *upload, s *source, text *io.SectionReader) (grew bool, err error) {
	if s.copied != nil {
		// Two copies differ in their salts and in the time of their end notes, but not in size.
		theirs, err := u.client.Position(ctx, u.session, u.owner)
		if err != nil || theirs.Size == text.Size() {
			return false, err
		}
	}
	live := s.log.Status().Growing
	err = u.resume(ctx, text)
	if live && errors.Is(err, errDiverged) {
		// Its own recorder may be pushing it, and be ahead.
		theirs, err := u.client.Position(ctx, u.session, u.owner)
		if err != nil || theirs.Size > text.Size() {
			return false, err
		}
	}
	if err != nil {
		return false, err
	}
	before := u.at
	for {
		err = u.send(ctx, text, text.Size(), live)
		if !errors.Is(err, ErrBusy) {
			return u.at != before, err
		}
		time.Sleep(sendInterval)
	}
}

// sendSharing sends who may see a file, if that has been set. It reports whether the user may not.
func (b *batch) sendSharing(ctx context.Context, s *source) (unshared bool, err error) {
	path, _ := recording.SplitPath(s.path)
	if _, err := os.Stat(path + recording.ReviewSuffix); err != nil {
		return false, nil
	}
	sharing, err := folder.ReadSharing(path, s.log.Header().ID)
	if !b.user.Is(access.Admin) {
		return sharing.Visibility != store.Private, nil
	}
	if err != nil {
		return false, fmt.Errorf("its lines are pushed, but not its sharing: %w", err)
	}
	return false, b.client.share(ctx, s.session, sharing)
}
