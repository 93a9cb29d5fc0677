package push

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/session/proxy"
	"mcpg/target"
)

const (
	// mostSending and mostKeptOpen bound the memory and the descriptors that pushing takes from a proxy with many files.
	mostSending  = 8
	mostKeptOpen = 32
	// closeTimeout is how long a recorder's end may wait for its last lines.
	closeTimeout = 5 * time.Second
	firstRetry   = 100 * time.Millisecond
	longestRetry = 3 * time.Second
)

// Sender pushes a proxy's files in the background. The files are its only queue, so
// an outage costs no memory, and nothing that it does can hold traffic up.
type Sender struct {
	client *Client
	folder string
	notice func(string)

	life    context.Context
	cut     context.CancelFunc
	closing chan struct{}
	streams sync.WaitGroup
	// sending and keptOpen hold a token for each piece in flight, and for each file that is kept open.
	sending, keptOpen chan struct{}
	failing           atomic.Bool
	leftOver          atomic.Int32
}

var _ proxy.Centre = (*Sender)(nil)

// NewSender starts a sender for the recordings in a folder. It also sends what earlier ones have left over there.
func NewSender(client *Client, folder string, notice func(string)) *Sender {
	s := &Sender{
		client: client, folder: folder, notice: notice, closing: make(chan struct{}),
		sending: make(chan struct{}, mostSending), keptOpen: make(chan struct{}, mostKeptOpen),
	}
	s.life, s.cut = context.WithCancel(context.Background())
	s.streams.Go(s.sendLeftovers)
	return s
}

// URL returns the centre's address.
func (s *Sender) URL() string { return s.client.URL() }

// Follow returns the sender's part in a new recording.
func (s *Sender) Follow() proxy.Follower { return &follower{sender: s} }

// Close sends the last lines of the recordings, which must have ended, and says if some could not be sent.
func (s *Sender) Close() {
	close(s.closing)
	timer := time.AfterFunc(closeTimeout, s.cut)
	s.streams.Wait()
	timer.Stop()
	s.cut()
	if s.leftOver.Load() > 0 {
		command := target.ShellJoin([]string{"mcpg", "inspector", "push", s.folder, s.URL()})
		s.notice("some lines have not reached " + s.URL() + "; they go with the next recorder in this folder, or with: " + command)
	}
}

func (s *Sender) isClosing() bool {
	select {
	case <-s.closing:
		return true
	default:
		return false
	}
}

// report tells of the start and the end of an outage.
func (s *Sender) report(err error) {
	wasFailing := s.failing.Swap(err != nil)
	switch {
	case err != nil && !wasFailing:
		s.notice(fmt.Sprintf("cannot push: %v. Recording goes on, and its lines will follow; held calls cannot be approved meanwhile", err))
	case err == nil && wasFailing:
		s.notice("pushing to " + s.URL() + " again")
	}
}

// retryDelay grows with the failures in a row. It varies, so that recorders do not all come back at once.
func retryDelay(failures int) time.Duration {
	delay := min(firstRetry<<min(failures, 10), longestRetry)
	return delay/2 + rand.N(delay/2)
}
