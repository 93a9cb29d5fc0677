package otlp

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"mcpg/target/wire"
)

const (
	// Spans gather for gatherDelay. Past mostBatches waiting, new ones are dropped.
	gatherDelay = 200 * time.Millisecond
	mostBatches = 16

	firstBackoff   = time.Second
	longestBackoff = 30 * time.Second
	// closeLimit is how long an ending recorder waits for its collector.
	closeLimit = time.Second
	// mostNotices bounds the problems that are told between two deliveries that went well.
	mostNotices = 5
)

// Sender posts spans to a collector over OTLP/HTTP, from a goroutine of its own.
type Sender struct {
	collector *collector
	payloads  bool
	notice    func(string)
	told      []string // the problems since the last delivery that went well

	mu      sync.Mutex
	waiting []*Batch
	unsent  int // spans that were added and have not been accepted

	wake, closing, done chan struct{}
	abort               context.CancelFunc
}

// NewSender starts sending to the collector at endpoint, or if that is empty to the one that
// OpenTelemetry's variables name. notice is told when spans cannot be delivered.
func NewSender(endpoint string, payloads bool, notice func(string)) (*Sender, error) {
	collector, err := newCollector(endpoint, notice)
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancel(context.Background())
	s := &Sender{
		collector: collector, payloads: payloads, notice: notice, abort: abort,
		wake: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}),
	}
	go s.run(ctx)
	return s, nil
}

func (s *Sender) add(resource, span wire.JSON) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsent++
	if len(s.waiting) == 0 || s.waiting[len(s.waiting)-1].Bytes >= BatchBytes {
		if len(s.waiting) == mostBatches {
			return
		}
		s.waiting = append(s.waiting, &Batch{})
	}
	s.waiting[len(s.waiting)-1].Add(resource, span)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// take returns the oldest batch that waits, or nil.
func (s *Sender) take() *Batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return nil
	}
	batch := s.waiting[0]
	s.waiting = slices.Delete(s.waiting, 0, 1)
	return batch
}

// sleep waits for a delay, or until stop is closed.
func sleep(delay time.Duration, stop <-chan struct{}) {
	select {
	case <-stop:
	case <-time.After(delay):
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

func (s *Sender) run(ctx context.Context) {
	defer close(s.done)
	for {
		select {
		case <-s.wake:
		case <-s.closing:
		}
		sleep(gatherDelay, s.closing)
		// This is read first, so that the last round takes every span that was added before Close.
		lastRound := s.isClosing()
		for batch := s.take(); batch != nil; batch = s.take() {
			s.deliver(ctx, batch)
		}
		if lastRound {
			return
		}
	}
}

// deliver posts a batch until the collector takes it, or another try cannot help.
func (s *Sender) deliver(ctx context.Context, batch *Batch) {
	backoff := firstBackoff
	for ctx.Err() == nil {
		lastTry := s.isClosing()
		result := s.collector.post(ctx, batch)
		s.mu.Lock()
		s.unsent -= result.accepted
		s.mu.Unlock()
		if ctx.Err() == nil {
			s.tell(result.problem)
		}
		switch {
		case !result.retry:
			return
		case result.retryAfter > 0:
			// Closing does not cut this short, as the collector has asked to be left alone.
			sleep(result.retryAfter, ctx.Done())
		case lastTry:
			return
		default:
			sleep(backoff, s.closing)
			backoff = min(2*backoff, longestBackoff)
		}
	}
}

// tell passes a problem on, unless it has been told already.
func (s *Sender) tell(problem string) {
	if problem == "" {
		s.told = nil
		return
	}
	if len(s.told) < mostNotices && !slices.Contains(s.told, problem) {
		s.told = append(s.told, problem)
		s.notice(problem + "; traffic still flows, and is recorded")
	}
}

// Close sends what waits, if that is quick, and tells of the spans that never arrived.
func (s *Sender) Close() {
	close(s.closing)
	limit := time.AfterFunc(closeLimit, s.abort)
	<-s.done
	limit.Stop()
	s.abort()
	s.collector.client.CloseIdleConnections()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unsent > 0 {
		s.notice(fmt.Sprintf("the collector missed %d of the spans; export --format otlp makes them again from the recording", s.unsent))
	}
}
