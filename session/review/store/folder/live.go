package folder

import (
	"os"
	"path/filepath"
	"time"

	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// A pushed session is live while its file is locked. A lock goes with its process, so
// each live session also has an empty file, its mark, from which the next process knows it.

func (p *pushes) marksFolder() string { return filepath.Join(p.dir, stateFolder, "live") }

// ResumePushes gives the sessions that were live when the last serve ended their usual time to
// be heard from, as no recorder could be meanwhile. Call it before the folder is first read.
func (p *pushes) ResumePushes() {
	marks, _ := os.ReadDir(p.marksFolder()) // most folders have none
	for _, mark := range marks {
		if store.PlainID(mark.Name()) {
			p.resume(mark.Name())
		}
	}
}

// resume leaves a session that it cannot take up to its recorder's next piece.
func (p *pushes) resume(id string) {
	f := p.lock(id)
	defer f.mu.Unlock()
	if recording.IsBeingWritten(f.path) {
		return // another serve still has it
	}
	if p.load(f) != nil || f.position.Size == 0 {
		_ = remove(f.mark)
		return
	}
	f.heard = time.Now()
	_ = f.write(store.Piece{Live: true})
}

// hold makes the session live, and lets its file be written.
func (f *pushedFile) hold(piece store.Piece) (err error) {
	f.held, err = recording.Hold(f.path)
	if err != nil || !piece.Live {
		return err
	}
	// Without a mark, a restart only shows the session as ended until its next piece.
	_ = os.MkdirAll(filepath.Dir(f.mark), 0o700)
	_ = os.WriteFile(f.mark, nil, 0o600)
	if len(piece.Data) > 0 {
		return nil
	}
	// The session is live again, with any call that it holds. The views look only at files that have changed.
	return os.Chtimes(f.path, time.Time{}, time.Now())
}

// end makes the session no longer live, for the next process too.
func (f *pushedFile) end() {
	if f.held != nil {
		_ = remove(f.mark) // one that stays makes the session live for a moment after a restart
	}
	f.release()
}

// expire ends a session whose recorder has fallen silent.
func (p *pushes) expire(f *pushedFile) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	left := p.liveFor - time.Since(f.heard)
	switch {
	case f.forgotten:
	case left > 0:
		f.expiry.Reset(left)
	default:
		f.end()
		f.forgotten = true
		delete(p.sessions, f.id)
	}
}

func (f *pushedFile) release() {
	if f.held != nil {
		_ = f.held.Close() // what was written has been synced
		f.held = nil
	}
}

// closePushes lets go of the live sessions. Their marks stay, for ResumePushes.
func (p *pushes) closePushes() {
	p.mu.Lock()
	sessions := p.sessions
	p.sessions = map[string]*pushedFile{}
	p.mu.Unlock()
	for _, f := range sessions {
		f.mu.Lock()
		f.release()
		f.forgotten = true
		f.mu.Unlock()
	}
}
