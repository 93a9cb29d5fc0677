package proxy

import (
	"sync"
	"time"

	"mcpg/target/wire"
)

const (
	// idleLimit is how long a session or a stateless client may be silent before its file is finished.
	idleLimit = 30 * time.Minute
	// lobbyLimit is how long a handshake waits for the session that it may lead to.
	lobbyLimit = 2 * time.Second
)

// conversation is the traffic that a library keeps in one file: an MCP session,
// or what one client sends outside any session.
type conversation struct {
	key    string
	client string // who is calling
	conn   string // the scope of ids, if it is a session
	lane   *lane  // set for a session under a policy

	// shelf.mu guards the rest.
	tape *tape
	// lobby holds a client's handshakes until it is known which file they belong in.
	lobby   []wire.Frame
	active  int // exchanges in flight
	ended   bool
	expiry  *time.Timer
	events  *eventRelay // the stream of an HTTP+SSE session
	aliases []string    // further keys
}

// shelf sorts an HTTP proxy's traffic into conversations, and those into files.
type shelf struct {
	proxy  *Proxy
	single *tape // set if everything goes in one file
	idle   time.Duration

	mu            sync.Mutex
	conversations map[string]*conversation
	finishing     sync.WaitGroup
}

// enter returns the conversation under a key, made by create if there is none,
// and keeps it open until leave. With a nil create it may return nil.
func (s *shelf) enter(key string, create func() *conversation) *conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[key]
	if c == nil {
		if create == nil {
			return nil
		}
		c = create()
		c.key, c.tape, s.conversations[key] = key, s.single, c
	}
	if c.active++; c.expiry != nil {
		c.expiry.Stop()
	}
	return c
}

// leave ends an exchange's part in a conversation, and with ended the conversation too.
func (s *shelf) leave(c *conversation, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.active--
	if c.ended = c.ended || ended; c.active > 0 {
		return
	}
	if c.ended {
		s.retire(c)
		return
	}
	c.expiry = time.AfterFunc(s.idle, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if c.active == 0 {
			s.retire(c)
		}
	})
}

// alias makes a conversation answer to a further key.
func (s *shelf) alias(c *conversation, key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.aliases, s.conversations[key] = append(c.aliases, key), c
}

// retire finishes a conversation's file. The caller holds s.mu.
func (s *shelf) retire(c *conversation) {
	for _, key := range append(c.aliases, c.key) {
		if s.conversations[key] == c {
			delete(s.conversations, key)
		}
	}
	if len(c.lobby) > 0 {
		s.open(c)
	}
	if t := c.tape; t != nil && t != s.single {
		s.finishing.Go(func() { s.proxy.finish(t, nil) })
	}
}

// open gives a conversation its file, with the frames from its lobby. The caller holds s.mu.
func (s *shelf) open(c *conversation) *tape {
	if c.tape == nil {
		var err error
		if c.tape, err = s.proxy.newTape(c.client); err != nil {
			s.proxy.stoppedRecording(c.tape.path, err)
		}
	}
	for _, frame := range c.lobby {
		c.tape.Append(frame)
	}
	c.lobby = nil
	return c.tape
}

// tapeOf returns a conversation's file, and starts it if need be.
func (s *shelf) tapeOf(c *conversation) *tape {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open(c)
}

// park records a handshake that began no session. Its client's next one may,
// as a probe for the stateless era or a 401 comes before many.
func (s *shelf) park(client *conversation, frames ...wire.Frame) {
	const largestLobby = 64
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(client.lobby) == 0 && client.tape == nil {
		time.AfterFunc(lobbyLimit, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if len(client.lobby) > 0 {
				s.open(client)
			}
		})
	}
	if client.lobby = append(client.lobby, frames...); client.tape != nil || len(client.lobby) > largestLobby {
		s.open(client)
	}
}

// admit starts a session's file with the handshakes that led to it.
func (s *shelf) admit(session, client *conversation, frames []wire.Frame) *tape {
	s.mu.Lock()
	defer s.mu.Unlock()
	session.lobby, client.lobby = append(client.lobby, frames...), nil
	return s.open(session)
}

// close finishes every file.
func (s *shelf) close() {
	s.mu.Lock()
	for _, c := range s.conversations {
		if c.expiry != nil {
			c.expiry.Stop()
		}
		s.retire(c)
	}
	s.mu.Unlock()
	s.finishing.Wait()
	if s.single != nil {
		s.proxy.finish(s.single, nil)
	}
}
