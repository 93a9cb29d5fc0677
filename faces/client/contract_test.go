package client_test

import (
	"bytes"
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/faces/api"
	"mcpg/faces/client"
	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

const (
	slowCall     = `{"name":"count_stock","arguments":{"seconds":25}}`
	askingCall   = `{"name":"refund_order","arguments":{"id":"ord_7f3a91c2"}}`
	searchCall   = `{"name":"search_products","arguments":{"query":"grinder"}}`
	failureLimit = time.Minute // only bounds a test that has already failed
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		succeed(t, err)
		return value
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHub(t *testing.T) *service.Hub {
	hub := service.NewHub(session.Options{})
	t.Cleanup(func() { succeed(t, hub.Close()) })
	return hub
}

// face is one user of a service, with a target open.
type face struct {
	service.TargetClient
	t       *testing.T
	service service.Client
	id      string
}

// eachClient runs a test of the contract on the local and the HTTP client. It is given two faces on one demo target.
func eachClient(t *testing.T, test func(t *testing.T, first, second face)) {
	run := func(t *testing.T, connect func() service.Client) {
		first := open(t, connect(), "demo")
		test(t, first, faceOn(t, connect(), first.id))
	}
	t.Run("local", func(t *testing.T) {
		hub := newHub(t)
		run(t, func() service.Client { return service.Local(hub) })
	})
	t.Run("http", func(t *testing.T) {
		serve := httptest.NewServer(api.New(t.Context(), api.Options{Hub: newHub(t), Token: "t"}))
		t.Cleanup(serve.Close)
		run(t, func() service.Client { return must(client.Attach(t.Context(), serve.URL+"?token=t"))(t) })
	})
}

func open(t *testing.T, c service.Client, target string) face {
	opened := must(c.Open(t.Context(), service.Opening{Target: target}))(t)
	f := faceOn(t, c, opened[0].ID)
	f.until("the connection", func(view service.View) bool { return view.Session.State == session.Ready })
	return f
}

func faceOn(t *testing.T, c service.Client, id string) face {
	return face{must(c.Target(id))(t), t, c, id}
}

// until returns the first view of the face's target of which a condition holds.
func (f face) until(what string, holds func(service.View) bool) service.View {
	f.t.Helper()
	limit := time.After(failureLimit)
	for {
		changed := f.service.Changed()
		for _, view := range must(f.service.Views())(f.t) {
			if view.ID == f.id && holds(view) {
				return view
			}
		}
		select {
		case <-changed:
		case <-limit:
			f.t.Fatalf("never saw %s", what)
		}
	}
}

func (f face) start(params wire.JSON) string {
	return must(f.Start(f.t.Context(), service.OpCallTool, params))(f.t)
}

func (f face) call(params wire.JSON) service.Outcome {
	return must(f.Await(f.t.Context(), f.start(params)))(f.t)
}

func (f face) lastEntry(filter string) service.Entry {
	f.t.Helper()
	page := must(f.History(f.t.Context(), service.Query{Filter: filter, Offset: -1, Limit: 1}))(f.t)
	if len(page.Rows) == 0 {
		f.t.Fatalf("the history has nothing under the filter %q", filter)
	}
	return page.Rows[0]
}

func TestAnotherFaceSeesCancelsAndAwaitsACall(t *testing.T) {
	eachClient(t, func(t *testing.T, first, second face) {
		// The call outlasts the context that it was started under.
		ctx, leave := context.WithCancel(t.Context())
		id := must(first.Start(ctx, service.OpCallTool, slowCall))(t)
		leave()
		second.until("progress", func(view service.View) bool {
			return len(view.Running) == 1 && view.Running[0].ID == id && view.Running[0].Progress != nil
		})
		_, err := second.Await(ctx, id)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("waiting under an ended context gave %v", err)
		}
		entry := second.lastEntry("")
		recalled := must(second.Recall(t.Context(), entry.Call))(t)
		if entry.Status != service.StatusRunning || entry.Run != id || recalled.Run != id || recalled.Error != nil {
			t.Errorf("the history has %+v, and recalls %+v", entry, recalled)
		}

		succeed(t, second.Cancel(t.Context(), id))
		for _, f := range []face{first, second} {
			outcome := must(f.Await(t.Context(), id))(t)
			if outcome.Status != service.StatusCancelled || !fault.Is(outcome.Err(), fault.Cancelled) {
				t.Errorf("got %+v", outcome)
			}
		}
		if entry := first.lastEntry(""); entry.Status != service.StatusCancelled || entry.Run != "" {
			t.Errorf("the history has %+v", entry)
		}
		succeed(t, first.Cancel(t.Context(), id)) // too late, which is no error
	})
}

func TestACallCancelledInItsQuestionIsCancelled(t *testing.T) {
	eachClient(t, func(t *testing.T, first, second face) {
		id := first.start(askingCall)
		second.until("the question", func(view service.View) bool { return len(view.Pending) == 1 })
		succeed(t, second.Cancel(t.Context(), id))
		must(first.Await(t.Context(), id))(t)
		entry := second.lastEntry("outcome:cancelled")
		recalled := must(second.Recall(t.Context(), entry.Call))(t)
		if entry.Status != service.StatusCancelled || recalled.Status != service.StatusCancelled || recalled.Result != "" {
			t.Errorf("the history has %+v, and recalls %+v", entry, recalled)
		}
	})
}

func TestAnotherFaceAnswersAQuestion(t *testing.T) {
	eachClient(t, func(t *testing.T, first, second face) {
		id := first.start(askingCall)
		view := second.until("the question", func(view service.View) bool { return len(view.Pending) == 1 })
		succeed(t, second.Choose(t.Context(), view.Pending[0].ID, service.Choice{Action: "accept", Content: `{"confirm":true}`}))
		outcome := must(first.Await(t.Context(), id))(t)
		if outcome.Status != service.StatusOK || !strings.Contains(string(outcome.Result), "refunded") {
			t.Errorf("got %+v", outcome)
		}
	})
}

func TestAnOutcomeArrivesWhole(t *testing.T) {
	eachClient(t, func(t *testing.T, first, _ face) {
		lists := must(first.Catalog(t.Context(), service.CatalogQuery{Surfaces: []string{"tools"}}))(t)
		if len(lists) != 1 || len(service.SearchItems(lists[0].Items, "SEARCH_p")) != 1 {
			t.Fatalf("the catalog is %+v", lists)
		}
		live := first.call(searchCall)
		recalled := must(first.Recall(t.Context(), first.lastEntry("").Call))(t)
		for _, outcome := range []service.Outcome{live, recalled} {
			if outcome.Status != service.StatusOK || !outcome.Checked || outcome.DurationMs == nil || outcome.Result != live.Result {
				t.Errorf("got %+v", outcome)
			}
		}
		if live.Arguments != "" || recalled.Arguments != `{"query":"grinder"}` {
			t.Errorf("arguments should come only from the log: got %s and %s", live.Arguments, recalled.Arguments)
		}

		var file bytes.Buffer
		exported, err := first.Export(t.Context(), service.ExportRequest{}, &file)
		if err != nil || exported.Frames == 0 {
			t.Fatalf("exported %d frames: %v", exported.Frames, err)
		}
		path := filepath.Join(t.TempDir(), "demo.jsonl")
		succeed(t, os.WriteFile(path, file.Bytes(), 0o600))
		miss := open(t, first.service, "recording:"+path).call(`{"name":"search_products","arguments":{"qurey":"grinder"}}`)
		if miss.Status != service.StatusNotRecorded || miss.Nearest != `{"query":"grinder"}` || len(miss.Warnings) != 2 {
			t.Errorf("got %+v", miss)
		}
	})
}

func TestTheLogAndTimelineAreRead(t *testing.T) {
	eachClient(t, func(t *testing.T, first, _ face) {
		ctx := t.Context()
		answer := must(first.Run(ctx, service.OpCallTool, searchCall))(t)
		rows := must(first.Wire(ctx, service.Query{Filter: "tool:search* dir:received", Limit: 5}))(t).Rows
		if len(rows) != 1 {
			t.Fatalf("the wire has %+v", rows)
		}
		frame := must(first.Frame(ctx, rows[0].Position))(t)
		if wire.JSON(frame.Body).Get("result") != answer.Get("result") {
			t.Errorf("the frame is %s, and the answer %s", frame.Body, answer)
		}
		var steps bytes.Buffer
		must(first.Export(ctx, service.ExportRequest{Steps: true, Filter: "tool:search*"}, &steps))(t)
		step := must(first.Step(ctx, 1))(t)
		if step.Tool != "search_products" || !strings.Contains(steps.String(), "grinder") {
			t.Errorf("got %+v and %s", step, &steps)
		}
		command := must(first.Command(ctx, service.OpCallTool, searchCall))(t)
		if !strings.HasPrefix(command, "mcpg inspector call demo search_products") {
			t.Errorf("the command is %s", command)
		}
	})
}

func TestErrorsKeepTheirKind(t *testing.T) {
	eachClient(t, func(t *testing.T, first, _ face) {
		ctx := t.Context()
		_, noRun := first.Await(ctx, "nothing")
		_, noCall := first.Recall(ctx, 999)
		_, noFrame := first.Frame(ctx, 999)
		_, noOp := first.Run(ctx, "tools.dance", "")
		noQuestion := first.Choose(ctx, 999, service.Choice{Action: "decline"})
		_, notACall := first.Start(ctx, "tools.list", "")
		_, noName := first.Start(ctx, service.OpCallTool, "{}")
		_, badFilter := first.History(ctx, service.Query{Filter: "outcome:fine"})
		_, refused := first.Run(ctx, service.OpCallTool, `{"name":"nothing"}`)
		if !fault.Is(refused, fault.JSONRPC) {
			t.Errorf("got %v, want a JSON-RPC error", refused)
		}
		for _, err := range []error{notACall, noName, badFilter} {
			if !fault.Is(err, fault.Usage) {
				t.Errorf("got %v, want a usage error", err)
			}
		}

		succeed(t, first.Disconnect(ctx))
		view := must(first.View(ctx))(t)
		if view.Session.State != session.Idle {
			t.Errorf("after disconnecting, the state is %s", view.Session.State)
		}
		succeed(t, first.Connect(ctx))
		first.start(slowCall) // removing a target does not wait for its calls to finish
		succeed(t, first.service.Remove(ctx, first.id))
		_, noTarget := first.service.Target(first.id)
		for _, err := range []error{noRun, noCall, noFrame, noOp, noQuestion, noTarget} {
			if !errors.Is(err, service.ErrNotFound) {
				t.Errorf("got %v, want ErrNotFound", err)
			}
		}
	})
}
