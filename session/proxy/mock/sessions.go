package mock

import (
	"container/list"
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// idleLimit is how long a silent client keeps its place.
	idleLimit = 30 * time.Minute
	// maxSessions bounds the clients that are remembered. Many never end their
	// sessions, so a new one takes the place of the one that has been silent longest.
	maxSessions = 10_000
)

// A session is a client that is known over HTTP.
type session struct {
	*client
	key      string
	lastSeen time.Time
	// life ends when the session is forgotten, and takes its open streams with it.
	life context.Context
	end  context.CancelFunc
}

// sessionTable holds the sessions by key. It is safe for concurrent use.
type sessionTable struct {
	server *Server
	limit  int

	mu            sync.Mutex
	byKey         map[string]*list.Element
	byLastSeen    list.List // of *session, the longest silent first
	limitReported bool
}

// find returns the session under a key, or nil.
func (t *sessionTable) find(key string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.touch(key)
}

func (t *sessionTable) touch(key string) *session {
	element, ok := t.byKey[key]
	if !ok {
		return nil
	}
	t.byLastSeen.MoveToBack(element)
	found := element.Value.(*session)
	found.lastSeen = time.Now()
	return found
}

// findOrAdd returns the session under a key, which it makes if need be.
func (t *sessionTable) findOrAdd(key string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.touch(key)
	if found != nil {
		return found
	}
	t.makeRoom()
	added := &session{client: t.server.newClient(true), key: key, lastSeen: time.Now()}
	added.life, added.end = context.WithCancel(context.Background())
	t.byKey[key] = t.byLastSeen.PushBack(added)
	return added
}

// makeRoom forgets the idle sessions, and one more if the table is still full.
func (t *sessionTable) makeRoom() {
	for t.byLastSeen.Len() > 0 {
		oldest := t.byLastSeen.Front().Value.(*session)
		isIdle := time.Since(oldest.lastSeen) > idleLimit
		if !isIdle && t.byLastSeen.Len() < t.limit {
			return
		}
		if !isIdle && !t.limitReported {
			t.limitReported = true
			t.server.Report(fmt.Sprintf("%d sessions are open, which is the limit; each new one ends the one that has been silent longest", t.limit))
		}
		t.forget(oldest.key)
	}
}

// remove ends the session under a key.
func (t *sessionTable) remove(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forget(key)
}

func (t *sessionTable) forget(key string) {
	if element, ok := t.byKey[key]; ok {
		t.byLastSeen.Remove(element).(*session).end()
		delete(t.byKey, key)
	}
}
