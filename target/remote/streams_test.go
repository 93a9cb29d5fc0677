package remote

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"mcpg/target/wire"
)

func TestTheStandingStreamOutlastsABusyServer(t *testing.T) {
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusTooManyRequests} {
		var gets atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodPost:
				w.WriteHeader(http.StatusAccepted)
			case gets.Add(1) == 1:
				w.WriteHeader(status)
			default:
				w.Header().Set("Content-Type", "text/event-stream")
				fmt.Fprint(w, wire.EventText(wire.NewRequest("", "notifications/tools/list_changed", "")))
			}
		}))
		t.Cleanup(server.Close)
		to, err := NewTarget(Endpoint{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}}, "test", 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = to.Close() })
		// Sending waits for its frames to be received.
		go func() {
			_ = to.Send(t.Context(), wire.Frame{Body: string(wire.NewRequest("", "notifications/initialized", ""))})
		}()
		for frame := (wire.Frame{}); !strings.Contains(frame.Body, "list_changed"); {
			frame, err = to.Receive()
			if err != nil {
				t.Fatalf("after HTTP %d: %v", status, err)
			}
		}
	}
}
