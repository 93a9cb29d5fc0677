package push

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

const (
	// sendInterval lets lines gather between pieces, unless a call is held.
	sendInterval      = 400 * time.Millisecond
	heartbeatInterval = store.LiveFor / 3
	// heldHeartbeatInterval is short, so that a centre that has lost a held call, as in a failover, soon has it again.
	heldHeartbeatInterval = time.Second
)

// stream sends one file. It has a goroutine for as long as the file is open, or has lines to send.
type stream struct {
	sender *Sender
	upload upload // for that goroutine alone
	// grown and hurried each hold one signal for it.
	grown, hurried chan struct{}

	mu      sync.Mutex
	growth  recording.Growth
	running bool // it stays set once the stream has given up
}

func (s *Sender) newStream(id string) *stream {
	return &stream{sender: s, upload: upload{client: s.client, session: id}, grown: make(chan struct{}, 1), hurried: make(chan struct{}, 1)}
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (s *stream) grew(growth recording.Growth) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if growth == s.growth {
		return
	}
	s.growth = growth
	if s.running {
		signal(s.grown)
		return
	}
	s.running = true
	file, release := s.keepOpen()
	s.sender.streams.Go(func() {
		defer release()
		s.run(file)
	})
}

// keepOpen opens the file now, so that its lines are sent even if it is deleted.
// It returns nil if too many are open; the file is then opened for each send.
func (s *stream) keepOpen() (file *os.File, release func()) {
	select {
	case s.sender.keptOpen <- struct{}{}:
	default:
		return nil, func() {}
	}
	file, _ = recording.OpenByID(s.growth.Path, s.growth.ID) // the first send tries again, and tells why not
	return file, func() {
		_ = file.Close() // it was only read
		<-s.sender.keptOpen
	}
}

func (s *stream) latest() recording.Growth {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.growth
}

func (s *stream) run(file *os.File) {
	mark := markOf(s.sender.URL(), s.latest().Path, s.upload.session)
	mark.set()
	for failures := 0; ; {
		closing := s.sender.isClosing()
		growth := s.latest()
		err := s.send(file, growth)
		switch {
		case isFinal(err):
			s.sender.notice(fmt.Sprintf("%s is not pushed any further: %v", growth.Path, err))
			mark.clear()
			return
		case err == nil:
			failures = 0
			s.sender.report(nil)
			if s.finish(growth, mark) {
				return
			}
			s.awaitLines()
			continue
		case s.sender.life.Err() != nil:
		case errors.Is(err, ErrBusy):
			time.Sleep(sendInterval)
			continue
		default:
			s.sender.report(err)
		}
		if closing {
			s.sender.leftOver.Add(1)
			return
		}
		failures++
		select {
		case <-time.After(retryDelay(failures)):
		case <-s.sender.closing:
		}
	}
}

func (s *stream) send(file *os.File, growth recording.Growth) error {
	s.sender.sending <- struct{}{}
	defer func() { <-s.sender.sending }()
	if file == nil {
		opened, err := recording.OpenByID(growth.Path, growth.ID)
		if errors.Is(err, recording.ErrGone) {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		if err != nil {
			return err
		}
		defer func() { _ = opened.Close() }() // it was only read
		file = opened
	}
	return s.upload.send(s.sender.life, file, growth.Size, growth.Open)
}

// finish reports whether all has been sent of a file that is not open. It may be opened again later.
func (s *stream) finish(sent recording.Growth, mark mark) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sent != s.growth || sent.Open && !s.sender.isClosing() {
		return false
	}
	mark.clear()
	s.running = false
	return true
}

// awaitLines returns when the next piece or heartbeat is due.
func (s *stream) awaitLines() {
	heartbeat := heartbeatInterval
	select {
	case <-time.After(sendInterval):
	case <-s.hurried:
		heartbeat = heldHeartbeatInterval
	case <-s.sender.closing:
	}
	select {
	case <-s.grown:
	case <-time.After(heartbeat):
	case <-s.sender.closing:
	}
}
