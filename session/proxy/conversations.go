package proxy

import (
	"container/list"
	"errors"
	"fmt"
	"sync"
	"time"

	"mcpg/target/wire"
)

const (
	// idleTime is how long a session or a stateless client may be silent before its file is finished.
	idleTime = 30 * time.Minute
	// A handshake waits for the session that it may lead to, for this long and up to this many frames.
	unfiledTime = 2 * time.Second
	maxUnfiled  = 64

	// maxInUse limits the conversations with a request or a stream in flight. More are refused.
	maxInUse = 2000
	// Many clients never end their sessions. Past maxIdleOpen the file of the one that has
	// been idle longest is closed until it is needed, and past maxIdle that file is finished.
	maxIdleOpen = 128
	maxIdle     = 4000
	// plentyOfDescriptors is enough for all of these. With fewer, the limits are lower.
	plentyOfDescriptors = 1 << 16
)

var errTooManySessions = errors.New("the proxy has reached its limit of sessions in use at once")

// conversation is the traffic that a library keeps in one file: an MCP session,
// or what one client sends outside any session.
type conversation struct {
	key     string
	client  string      // who is calling
	conn    string      // the scope of ids, if it is a session
	policed *connection // set for a session under a policy

	// conversations.mu guards the rest.
	file *recordingFile
	// unfiled holds a client's handshakes until it is known which file they belong in.
	unfiled   []wire.Frame
	exchanges int // in flight
	ended     bool
	events    *eventRelay // the stream of an HTTP+SSE session
	aliases   []string    // further keys

	// These are set while it is idle.
	expiry           *time.Timer
	inIdle, inOpened *list.Element
}

// conversations sorts an HTTP proxy's traffic into conversations, and those into files.
type conversations struct {
	proxy  *Proxy
	single *recordingFile // set if everything goes in one file

	idleTime                       time.Duration
	maxInUse, maxIdleOpen, maxIdle int
	toldOfLimit                    sync.Once

	mu    sync.Mutex
	byKey map[string]*conversation
	inUse int
	// idle lists the idle conversations, and idleOpen those whose file is open. The longest idle comes first.
	idle, idleOpen list.List

	finishing sync.WaitGroup
	finishOne sync.Mutex // finishing a closed file takes a descriptor, so files take turns
}

func newConversations(p *Proxy) *conversations {
	// A conversation in use has a file, and a socket to each side.
	const reserved, perConversation = 16, 3
	descriptors := descriptorLimit()
	idleOpen := min(maxIdleOpen, descriptors/16)
	inUse := max(1, min(maxInUse, (descriptors-idleOpen-reserved)/perConversation))
	return &conversations{
		proxy: p, byKey: map[string]*conversation{},
		idleTime: idleTime, maxInUse: inUse, maxIdleOpen: idleOpen, maxIdle: maxIdle,
	}
}

// checkRoom refuses a request at the limit, unless it is for a session that is in use already.
func (s *conversations) checkRoom(sessionKey string) error {
	s.mu.Lock()
	session := s.byKey[sessionKey]
	hasRoom := s.inUse < s.maxInUse || session != nil && session.exchanges > 0
	s.mu.Unlock()
	if hasRoom {
		return nil
	}
	err := fmt.Errorf("%w, which is %d", errTooManySessions, s.maxInUse)
	s.toldOfLimit.Do(func() {
		s.proxy.options.OnNotice(err.Error() + "; further requests get HTTP 503, and are neither forwarded nor recorded")
	})
	return err
}

// enter returns the conversation under a key, made by create if there is none,
// and keeps it in use until leave. With a nil create it may return nil.
func (s *conversations) enter(key string, create func() *conversation) *conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.byKey[key]
	if c == nil && create == nil {
		return nil
	}
	if c == nil {
		c = create()
		c.key = key
		c.file = s.single
		s.byKey[key] = c
	}
	if c.exchanges == 0 {
		s.inUse++
		s.stopIdling(c)
	}
	c.exchanges++
	return c
}

// leave ends an exchange's part in a conversation, and with ended the conversation too.
func (s *conversations) leave(c *conversation, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.exchanges--
	c.ended = c.ended || ended
	if c.exchanges > 0 {
		return
	}
	s.inUse--
	if c.ended {
		s.finish(c)
	} else {
		s.startIdling(c)
	}
}

// startIdling lists a conversation as idle, and keeps the idle ones within their limits. The caller holds s.mu.
func (s *conversations) startIdling(c *conversation) {
	listed := s.idle.PushBack(c)
	c.inIdle = listed
	c.expiry = time.AfterFunc(s.idleTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if c.inIdle == listed {
			s.finish(c)
		}
	})
	if s.idle.Len() > s.maxIdle {
		s.finish(s.idle.Front().Value.(*conversation))
	}
	s.countIdleFile(c)
}

// countIdleFile notes that an idle conversation has its file open, and closes
// another's if there are too many. The caller holds s.mu.
func (s *conversations) countIdleFile(c *conversation) {
	if c.inIdle == nil || c.inOpened != nil || c.file == nil || c.file == s.single {
		return
	}
	c.inOpened = s.idleOpen.PushBack(c)
	if s.idleOpen.Len() > s.maxIdleOpen {
		oldest := s.idleOpen.Remove(s.idleOpen.Front()).(*conversation)
		oldest.inOpened = nil
		oldest.file.Suspend()
	}
}

// stopIdling undoes startIdling. The caller holds s.mu.
func (s *conversations) stopIdling(c *conversation) {
	if c.inIdle != nil {
		c.expiry.Stop()
		s.idle.Remove(c.inIdle)
		c.inIdle = nil
	}
	if c.inOpened != nil {
		s.idleOpen.Remove(c.inOpened)
		c.inOpened = nil
	}
}

// alias makes a conversation answer to a further key.
func (s *conversations) alias(c *conversation, key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.aliases = append(c.aliases, key)
	s.byKey[key] = c
}

// finish forgets a conversation, and ends its file. The caller holds s.mu.
func (s *conversations) finish(c *conversation) {
	s.stopIdling(c)
	for _, key := range append(c.aliases, c.key) {
		if s.byKey[key] == c {
			delete(s.byKey, key)
		}
	}
	if len(c.unfiled) > 0 {
		s.open(c)
	}
	file := c.file
	if file == nil || file == s.single {
		return
	}
	s.finishing.Go(func() {
		s.finishOne.Lock()
		defer s.finishOne.Unlock()
		s.proxy.finish(file, nil)
	})
}

// open gives a conversation its file, and writes its unfiled frames there. The caller holds s.mu.
func (s *conversations) open(c *conversation) *recordingFile {
	if c.file == nil {
		file, err := s.proxy.newFile(c.client)
		if err != nil {
			s.proxy.notRecording(err)
		}
		c.file = file
	}
	for _, frame := range c.unfiled {
		c.file.Append(frame)
	}
	c.unfiled = nil
	s.countIdleFile(c)
	return c.file
}

// fileOf returns a conversation's file, and starts it if need be.
func (s *conversations) fileOf(c *conversation) *recordingFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open(c)
}

// keepUnfiled takes a handshake that began no session. Its client's next one may
// begin one: many clients first probe for the stateless era, or first get a 401.
func (s *conversations) keepUnfiled(client *conversation, frames []wire.Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(client.unfiled) == 0 && client.file == nil {
		time.AfterFunc(unfiledTime, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if len(client.unfiled) > 0 {
				s.open(client)
			}
		})
	}
	client.unfiled = append(client.unfiled, frames...)
	if client.file != nil || len(client.unfiled) > maxUnfiled {
		s.open(client)
	}
}

// startSessionFile starts a session's file with the handshakes that led to it.
func (s *conversations) startSessionFile(session, client *conversation, frames []wire.Frame) *recordingFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	session.unfiled = append(client.unfiled, frames...)
	client.unfiled = nil
	return s.open(session)
}

// close finishes every file.
func (s *conversations) close() {
	s.mu.Lock()
	for _, c := range s.byKey {
		s.finish(c)
	}
	s.mu.Unlock()
	s.finishing.Wait()
	if s.single != nil {
		s.proxy.finish(s.single, nil)
	}
}
