package pushtest

import (
	"errors"
	"sync"
	"testing"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/library"
	"mcpg/session/review/store"
)

func TestAHeldCallOutlastsARestartOfTheCentre(t *testing.T) {
	onBothStores(t, func(t *testing.T, c *centre) {
		c.startAgent(localFile(t), "").end()
		a := c.startAgent(localFile(t), holdCount)
		a.send("tools/call", `{"name":"count"}`)
		held := c.awaitHeld()

		// The recorder is not heard from, so the centre has only what it stored.
		c.use(down)
		c.restart(func() {})
		check(c.library.DeleteOlder(t.Context(), time.Now().Add(time.Hour)))
		left := must(c.admin().Sessions(t.Context(), library.Query{})).Sessions
		if len(left) != 1 || left[0].SessionID != held.SessionID {
			t.Fatalf("retention has left %v, and should have left only the live session", left)
		}
		open := must(c.admin().OpenApprovals(t.Context()))
		if len(open) != 1 {
			t.Fatalf("the open approvals are %v", open)
		}

		c.use(sound)
		must(c.admin().Decide(t.Context(), held.ID, true, ""))
		expectIn(t, a.answer(), `"text":"1"`)
	})
}

func TestOfAnswersGivenTogetherOneCountsAndIsLogged(t *testing.T) {
	onBothStores(t, func(t *testing.T, c *centre) {
		a := c.startAgent(localFile(t), holdCount)
		a.send("tools/call", `{"name":"count"}`)
		held := c.awaitHeld()
		taken := make(chan library.Action, 4)
		var answering sync.WaitGroup
		for _, action := range []library.Action{library.Approved, library.Denied, library.Approved, library.Denied} {
			answering.Go(func() {
				_, err := c.admin().Audited().Decide(t.Context(), held.ID, action == library.Approved, "")
				if err == nil {
					taken <- action
				} else if !errors.Is(err, approval.ErrClosed) {
					t.Error(err)
				}
			})
		}
		answering.Wait()
		events := must(c.admin().Audit(t.Context(), store.EventMatch{}, library.Query{})).Events
		if len(taken) != 1 || len(events) != 1 || events[0].Action != <-taken {
			t.Errorf("the audit log has %v, and should have just the answer that was taken", events)
		}
	})
}

func TestACallIsNotSaidToBeOverWhileItsRecorderIsOutOfTouch(t *testing.T) {
	c := startCentre(t)
	a := c.startAgent(localFile(t), holdCount)
	a.send("tools/call", `{"name":"count"}`)
	held := c.awaitHeld()

	silent := newCentre(t, "")
	must(silent.library.Append(t.Context(), store.Piece{Session: held.SessionID, Owner: "bot", Data: []byte(read(c.copyPath(a.path)))}))
	_, err := silent.admin().Decide(t.Context(), held.ID, true, "")
	if !errors.Is(err, approval.ErrUnheard) {
		t.Errorf("got %v", err)
	}
}
