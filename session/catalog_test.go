package session

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func opened(t *testing.T, spec target.Spec) *Session {
	s, err := New(t.Context(), spec, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestAListThatChangedOnTheWayIsNotKept(t *testing.T) {
	var lists atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := wire.JSON(body)
		w.Header().Set("Content-Type", "text/event-stream")
		switch request.Get("method").Str() {
		case "initialize":
			fmt.Fprint(w, wire.EventText(wire.NewResult(request.Get("id"), `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}`)))
		case "tools/list":
			n := lists.Add(1)
			if n == 1 {
				fmt.Fprint(w, wire.EventText(wire.NewRequest("", "notifications/tools/list_changed", "")))
			}
			fmt.Fprint(w, wire.EventText(wire.NewResult(request.Get("id"), wire.JSON(fmt.Sprintf(`{"tools":[{"name":"v%d"}]}`, n)))))
		}
	}))
	t.Cleanup(server.Close)
	s := opened(t, target.Spec{URL: server.URL, ProtocolVersion: "2025-11-25"})
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"v1", "v2", "v2"} {
		if tools, err := s.Known(t.Context(), wire.Tools); err != nil || tools[0].Get("name").Str() != want {
			t.Fatalf("got %s, %v; want %s", tools, err, want)
		}
	}
}

func TestAnOperationCanBeCancelledWhileConnecting(t *testing.T) {
	s := opened(t, target.Spec{Command: testkit.Quirky(t), Args: []string{"silent=initialize"}})
	s.ConnectSoon(t.Context())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.List(cancelled, wire.Tools); !fault.Is(err, fault.Cancelled) || s.Status().State != Connecting {
		t.Errorf("got %v, and the session is %s", err, s.Status().State)
	}
}
