package service

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"mcpg/session"
	"mcpg/target/wire"
)

// Pending is a server's question that waits for a person.
type Pending struct {
	ID int `json:"id"`
	wire.Question
}

// Reply answers a question with a result, or refuses it with an error.
type Reply struct {
	Result wire.JSON      `json:"result,omitempty"`
	Error  *wire.RPCError `json:"error,omitempty"`
}

type pending struct {
	Pending
	reply   chan Reply
	claimed atomic.Bool // a program has been given it by ClaimPending
}

// rootsWait is how long a request for roots waits for someone to turn up.
// Servers ask for them by themselves, and hold up calls meanwhile.
const rootsWait = time.Second

func (t *Target) ask(ctx context.Context, question wire.Question) (wire.JSON, error) {
	waiting := &pending{Pending: Pending{Question: question}, reply: make(chan Reply, 1)}
	t.change(func() {
		t.asked++
		waiting.ID = t.asked
		t.pending = append(t.pending, waiting)
	})
	var recheck <-chan time.Time
	if question.Method == wire.Roots {
		recheck = time.Tick(rootsWait)
	}
	for {
		select {
		case reply := <-waiting.reply:
			if reply.Error != nil {
				return "", reply.Error
			}
			return reply.Result, nil
		case <-recheck:
			attended := t.hub.attendants.Load() > 0 || waiting.claimed.Load()
			// If it cannot be taken, its answer is on the way.
			if !attended && t.take(waiting.ID) != nil {
				return "", session.ErrNobodyToAsk
			}
		case <-ctx.Done():
			t.take(waiting.ID)
			return "", ctx.Err()
		}
	}
}

func (t *Target) take(id int) (taken *pending) {
	t.change(func() {
		at := slices.IndexFunc(t.pending, func(p *pending) bool { return p.ID == id })
		if at >= 0 {
			taken = t.pending[at]
			t.pending = slices.Delete(t.pending, at, at+1)
		}
	})
	return taken
}

// Pending returns the questions that wait, oldest first.
func (t *Target) Pending() []Pending {
	t.mu.Lock()
	defer t.mu.Unlock()
	questions := []Pending{}
	for _, waiting := range t.pending {
		questions = append(questions, waiting.Pending)
	}
	return questions
}

// ClaimPending is Pending for a program that polls for questions to answer: each then waits for its answer.
func (t *Target) ClaimPending() []Pending {
	t.mu.Lock()
	for _, waiting := range t.pending {
		waiting.claimed.Store(true)
	}
	t.mu.Unlock()
	return t.Pending()
}

// Answer replies to a question, once.
func (t *Target) Answer(id int, reply Reply) error {
	if reply.Result.IsObject() == (reply.Error != nil) {
		return errors.New(`an answer needs either a "result" object or an "error"`)
	}
	waiting := t.take(id)
	if waiting == nil {
		return noQuestion(id)
	}
	waiting.reply <- reply
	return nil
}

func noQuestion(id int) error {
	return NotFound("there is no open question %d; it may have been answered or withdrawn", id)
}
