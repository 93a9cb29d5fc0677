package folder

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/store"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const pushKind = "push"

// pushEntry is the line of a review file that says whose a pushed session is. Its header may claim otherwise.
type pushEntry struct {
	Session string `json:"session"`
	Owner   string `json:"owner"`
}

// readPush returns the zero entry for a recording that was not pushed.
func readPush(path string) (entry pushEntry, err error) {
	entries, err := recording.ReadReview(path, pushKind)
	if err == nil && len(entries) > 0 {
		err = json.Unmarshal([]byte(entries[0]), &entry)
	}
	return entry, err
}

// PushedAs returns the id and the owner that a folder gave a recording when it was pushed there, or "" for each.
func PushedAs(path string) (session, owner string, err error) {
	entry, err := readPush(path)
	return entry.Session, entry.Owner, err
}

// pushOf returns the zero entry for a file that was not pushed.
func (s *Store) pushOf(name string) (pushEntry, error) {
	if path.Base(path.Dir(name)) != path.Dir(store.PushedFile("")) {
		return pushEntry{}, nil
	}
	return readPush(s.path(name))
}

// pushes is store.Pushes with a file for each session, below pushed/. While a
// session is live, its file is locked as a recorder's is.
type pushes struct {
	dir     string
	liveFor time.Duration
	// taken reports whether a session that was not pushed has an id.
	taken func(session string) bool

	mu       sync.Mutex
	sessions map[string]*pushedFile // those that are in use, or were lately
}

// pushedFile is a session that is being pushed. Its mutex guards it and its files.
type pushedFile struct {
	mu        sync.Mutex
	id, path  string
	mark      string // the path of the file that says that it is live
	forgotten bool   // it has left pushes.sessions
	expiry    *time.Timer

	owner    *string // nil until it has been read, or the first piece has come
	position store.Position
	held     *os.File // set while it is live
	heard    time.Time
}

// lock returns a session with its mutex held.
func (p *pushes) lock(id string) *pushedFile {
	for {
		p.mu.Lock()
		f := p.sessions[id]
		if f == nil {
			f = &pushedFile{id: id, path: filepath.Join(p.dir, filepath.FromSlash(store.PushedFile(id)))}
			f.mark = filepath.Join(p.marksFolder(), id)
			f.expiry = time.AfterFunc(p.liveFor, func() { p.expire(f) })
			p.sessions[id] = f
		}
		p.mu.Unlock()
		f.mu.Lock()
		if !f.forgotten {
			return f
		}
		f.mu.Unlock()
	}
}

// tombstone is the path of the empty file that keeps a deleted session from being pushed again.
func (p *pushes) tombstone(id string) string { return filepath.Join(p.dir, stateFolder, "deleted", id) }

// open returns an owner's session, as its files have it, with its mutex held.
func (p *pushes) open(id, owner string) (*pushedFile, error) {
	if err := (store.Piece{Session: id}).Validate(); err != nil {
		return nil, err
	}
	f := p.lock(id)
	err := p.load(f)
	if err == nil && f.owner != nil && *f.owner != owner {
		err = store.ErrTaken
	}
	if err != nil {
		f.mu.Unlock()
		return nil, err
	}
	return f, nil
}

func (p *pushes) load(f *pushedFile) error {
	info, err := os.Stat(f.path)
	exists := err == nil
	if exists && f.owner != nil && info.Size() == f.position.Size {
		return nil
	}
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.release()
	f.owner = nil
	f.position = store.Position{}
	if _, err := os.Stat(p.tombstone(f.id)); err == nil {
		return store.ErrDeleted
	}
	entry, err := readPush(f.path)
	switch {
	case err != nil:
		return err
	case entry.Session == "" && !exists && !p.taken(f.id):
		return nil
	case entry.Session != f.id: // it may also differ in case, where file names ignore that
		return store.ErrTaken
	case exists:
		f.position, err = positionOf(f.path)
	}
	if err == nil {
		f.owner = &entry.Owner
	}
	return err
}

func positionOf(path string) (position store.Position, err error) {
	file, err := os.Open(path)
	if err != nil {
		return position, err
	}
	defer func() { _ = file.Close() }() // it was only read
	_, err = io.Copy(&position, file)
	return position, err
}

// Append implements store.Pushes.
func (p *pushes) Append(_ context.Context, piece store.Piece) (store.Position, error) {
	f, err := p.open(piece.Session, piece.Owner)
	if err != nil {
		return store.Position{}, err
	}
	defer f.mu.Unlock()
	if piece.At != f.position {
		return f.position, store.ErrPosition
	}
	if f.position.Size == 0 && len(piece.Data) == 0 {
		return f.position, nil
	}
	f.heard = time.Now()
	err = f.write(piece)
	if err != nil || !piece.Live {
		f.end()
	}
	return f.position, err
}

func (f *pushedFile) write(piece store.Piece) (err error) {
	if f.owner == nil {
		if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
			return err
		}
		// This comes first, so that no view ever has the owner that the header claims.
		if err := recording.AppendReview(f.path, pushKind, wire.Marshal(pushEntry{f.id, piece.Owner})); err != nil {
			return err
		}
		f.owner = &piece.Owner
	}
	if f.position.Size == 0 && piece.Sharing.Visibility != "" {
		if _, err := writeSharing(f.path, "", piece.Sharing, piece.Owner); err != nil {
			return err
		}
	}
	if f.held == nil {
		err = f.hold(piece)
	}
	if err != nil || len(piece.Data) == 0 {
		return err
	}
	_, err = f.held.Write(piece.Data)
	if err == nil {
		err = f.held.Sync()
	}
	if err != nil {
		return errors.Join(err, os.Truncate(f.path, f.position.Size))
	}
	f.position = f.position.After(piece.Data)
	return nil
}

// Position implements store.Pushes.
func (p *pushes) Position(_ context.Context, session, owner string) (store.Position, error) {
	f, err := p.open(session, owner)
	if err != nil {
		return store.Position{}, err
	}
	defer f.mu.Unlock()
	return f.position, nil
}

// Answers implements store.Pushes.
func (p *pushes) Answers(_ context.Context, session, owner string) ([]approval.Answer, error) {
	f, err := p.open(session, owner)
	if err != nil {
		return nil, err
	}
	defer f.mu.Unlock()
	return new(approval.Inbox).Next(f.path), nil
}

// bury keeps a session from being pushed again, and has remove delete its files while no piece can come.
func (p *pushes) bury(id string, remove func() error) error {
	f := p.lock(id)
	defer f.mu.Unlock()
	tombstone := p.tombstone(id)
	if err := os.MkdirAll(filepath.Dir(tombstone), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(tombstone, nil, 0o600); err != nil {
		return err
	}
	f.end()
	f.owner = nil
	return remove()
}
