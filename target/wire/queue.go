package wire

import (
	"context"
	"errors"
	"time"
)

// ErrClosed is what a target gives once it has been closed on purpose.
var ErrClosed = errors.New("the connection is closed")

// Queue hands frames from a target's goroutines to its one receiver. It holds
// none, so a frame that Put has accepted is ahead of everything that follows
// from it, and a slow receiver slows the sender.
type Queue struct {
	frames chan Frame
	ended  context.Context
	end    context.CancelCauseFunc
}

// NewQueue returns an open queue.
func NewQueue() *Queue {
	ended, end := context.WithCancelCause(context.Background())
	return &Queue{frames: make(chan Frame), ended: ended, end: end}
}

// Put stamps a frame and waits until it is received. It fails once the queue has ended.
func (q *Queue) Put(frame Frame) error {
	frame.Time = time.Now()
	select {
	case q.frames <- frame:
		return nil
	case <-q.ended.Done():
		return context.Cause(q.ended)
	}
}

// Receive returns the next frame, or why there are no more.
func (q *Queue) Receive() (Frame, error) {
	select {
	case frame := <-q.frames:
		return frame, nil
	case <-q.ended.Done():
		return Frame{}, context.Cause(q.ended)
	}
}

// End makes Put and Receive fail with cause. The first cause stands.
func (q *Queue) End(cause error) { q.end(cause) }

// Context is done once the queue has ended.
func (q *Queue) Context() context.Context { return q.ended }
