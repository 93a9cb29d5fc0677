package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"mcpg/session"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// line sends probes on a connection of their own. What comes back is for the
// judge to read from the log; the line only waits for it.
type line struct {
	side *session.ProbeConn
	http *remote.Target // nil on stdio
	life context.Context

	declining errgroup.Group

	mu      sync.Mutex
	count   int
	waiting map[string]chan wire.Message
}

func dial(s *session.Session) (*line, error) {
	side, err := s.DialProbe()
	if err != nil {
		return nil, err
	}
	life, end := context.WithCancelCause(context.Background())
	l := &line{side: side, life: life, waiting: map[string]chan wire.Message{}}
	l.declining.SetLimit(100)
	l.http, _ = side.Target.(*remote.Target)
	go func() { end(l.pump()) }()
	return l, nil
}

func (l *line) close() {
	_ = l.side.Target.Close() // no kind of target has anything to save
	<-l.life.Done()
}

func (l *line) pump() error {
	for {
		frame, err := l.side.Receive()
		if err != nil {
			return err
		}
		if frame.Direction == wire.Sent {
			continue
		}
		for _, m := range frame.Messages() {
			switch {
			case m.Kind == wire.Request:
				l.declining.TryGo(func() error { return l.decline(m) }) // a flood goes unanswered
			case m.Kind == wire.Notification:
				l.deliver(m.Params.Get("_meta", wire.MetaSubscriptionID), m)
			case m.ID.Present():
				l.deliver(m.ID, m)
			case m.Error.Get("code").Int() == wire.CodeInvalidRequest, m.Error.Get("code").Int() == wire.CodeParseError:
				l.deliver(anyID, m)
			}
		}
	}
}

// anyID is waited on for an error that has no id.
const anyID = wire.Null

func (l *line) deliver(id wire.JSON, m wire.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case l.waiting[wire.IDKey(id)] <- m:
	default:
	}
}

// decline answers a request of the server's. The log shows a failure.
func (l *line) decline(request wire.Message) error {
	answer := wire.NewError(request.ID, &wire.RPCError{Code: wire.CodeMethodNotFound, Message: "this connection only probes"})
	if request.Method == "ping" {
		answer = wire.NewResult(request.ID, wire.EmptyObject)
	}
	return l.side.Target.Send(l.life, wire.Frame{Body: string(answer)})
}

// newID returns a request id from which the judge can read a probe's name.
func (l *line) newID(name string) wire.JSON {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	return wire.Quote(fmt.Sprintf("%s#%d", name, l.count))
}

// await runs send, and waits for a message about each id, or for a refusal of
// them all. It returns the last such message.
func (l *line) await(ctx context.Context, timeLimit time.Duration, send func(context.Context) error, ids ...wire.JSON) (last wire.Message, err error) {
	heard := make(chan wire.Message, len(ids))
	l.mu.Lock()
	l.waiting = map[string]chan wire.Message{string(anyID): heard}
	for _, id := range ids {
		l.waiting[wire.IDKey(id)] = heard
	}
	l.mu.Unlock()

	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("no answer within %v", timeLimit))
	var sending sync.WaitGroup
	defer sending.Wait()
	defer cancel()
	failed := make(chan error, 1)
	sending.Go(func() {
		if err := send(ctx); err != nil {
			failed <- err
		}
	})
	defer func() {
		// There the answer may overtake the head of the POST's response, which is judged too.
		if err == nil && l.http != nil && l.http.SpeaksSSE() {
			sending.Wait()
		}
	}()
	for range ids {
		select {
		case last = <-heard:
			if last.Kind == wire.Response && !last.ID.Present() {
				return last, nil
			}
		case err := <-failed:
			return last, cmp.Or(context.Cause(ctx), err)
		case <-l.life.Done():
			return last, context.Cause(l.life)
		case <-ctx.Done():
			return last, context.Cause(ctx)
		}
	}
	return last, nil
}

var errNoMore = errors.New("the HTTP exchange is over")

// post sends a body once, over HTTP with other headers. head, if not nil, gets the head of the response.
func (l *line) post(body wire.JSON, headers map[string]string, head *wire.HTTP) func(context.Context) error {
	return func(ctx context.Context) error {
		if l.http == nil {
			return l.side.Target.Send(ctx, wire.Frame{Body: string(body)})
		}
		frame, err := l.http.Probe(ctx, remote.Probe{Body: string(body), Headers: headers})
		if err != nil {
			return err
		}
		if head != nil {
			*head = *frame.HTTP
		}
		if frame.Failed() {
			return errNoMore
		}
		return nil
	}
}
