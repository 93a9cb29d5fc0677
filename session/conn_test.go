package session

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// scripted is a server in memory, so that a test can run on synctest's clock.
type scripted struct {
	*wire.Queue
	// answer returns the frame that answers a request, or "" to leave it open.
	answer func(request wire.Message) wire.JSON
}

func (s scripted) Send(_ context.Context, frame wire.Frame) error {
	if err := s.Put(wire.Frame{Direction: wire.Sent, Channel: wire.Stdio, Body: frame.Body}); err != nil {
		return err
	}
	request := wire.Parse(frame.Body)[0]
	if request.Kind != wire.Request {
		return nil
	}
	answer := s.answer(request)
	if answer == "" {
		return nil
	}
	return s.Put(wire.Frame{Direction: wire.Received, Channel: wire.Stdio, Body: string(answer)})
}

func (s scripted) Close() error {
	s.End(wire.ErrClosed)
	return nil
}

func scriptedConn(t *testing.T, answer func(request wire.Message) wire.JSON) *conn {
	s, err := New(t.Context(), target.Spec{Demo: true}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := newConn(s, scripted{wire.NewQueue(), answer}, "")
	c.server.ProtocolVersion = wire.Modern
	t.Cleanup(c.close)
	return c
}

func TestAWorkingTaskIsPolledAtItsOwnPaceForAsLongAsItTakes(t *testing.T) {
	for _, interval := range []time.Duration{2 * time.Second, 45 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			const duration = 3 * time.Minute
			start := time.Now()
			polls := 0
			c := scriptedConn(t, func(request wire.Message) wire.JSON {
				if request.Method == "tools/call" {
					const handle = `{"resultType":"task","taskId":"t","status":"working","pollIntervalMs":%d}`
					return wire.NewResult(request.ID, wire.JSON(fmt.Sprintf(handle, interval.Milliseconds())))
				}
				polls++
				if time.Since(start) < duration {
					return wire.NewResult(request.ID, `{"taskId":"t","status":"working"}`)
				}
				return wire.NewResult(request.ID, `{"taskId":"t","status":"completed","result":{"done":true}}`)
			})
			result, err := c.perform(t.Context(), &operation{}, "tools/call", wire.EmptyObject)
			if err != nil || result != `{"done":true}` {
				t.Fatalf("got %s, %v", result, err)
			}
			if want := int(duration / interval); polls != want {
				t.Errorf("polled %d times at an interval of %v, want %d", polls, interval, want)
			}
		})
	}
}

func TestATaskThatIgnoresItsAnswersTimesOutAndIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var last string
		c := scriptedConn(t, func(request wire.Message) wire.JSON {
			last = request.Method
			return wire.NewResult(request.ID, `{"resultType":"task","taskId":"t","status":"input_required","inputRequests":{"q":{"method":"ping"}}}`)
		})
		_, err := c.perform(t.Context(), &operation{}, "tools/call", wire.EmptyObject)
		if !fault.Is(err, fault.Timeout) || last != "tasks/cancel" {
			t.Errorf("got %v, and the last request was %s", err, last)
		}
	})
}

func TestAnErrorWithoutAnIDReachesItsCallBesideASubscription(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scriptedConn(t, func(request wire.Message) wire.JSON {
			if request.Method == "subscriptions/listen" {
				return ""
			}
			return wire.NewError(wire.Null, &wire.RPCError{Code: wire.CodeParseError, Message: "unreadable"})
		})
		go func() { _ = c.listen(c.life, interest{Tools: true}, func() {}) }()
		synctest.Wait()
		_, err := c.request(t.Context(), &operation{}, "tools/call", wire.EmptyObject)
		if wire.RPCCode(err) != wire.CodeParseError {
			t.Errorf("got %v, want the server's error", err)
		}
	})
}

func TestAnEndlessListIsRefusedByName(t *testing.T) {
	for want, items := range map[string]string{
		"more than 67108864 bytes": `"` + strings.Repeat("x", 8<<20) + `"`,
		"more than 1000000 items":  strings.Repeat("1,", 400_000) + "1",
	} {
		c := scriptedConn(t, func(request wire.Message) wire.JSON {
			return wire.NewResult(request.ID, wire.JSON(fmt.Sprintf(`{"nextCursor":"%s","tools":[%s]}`, request.ID, items)))
		})
		_, err := c.list(t.Context(), wire.Tools)
		if !fault.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal of %s", err, want)
		}
	}
}
