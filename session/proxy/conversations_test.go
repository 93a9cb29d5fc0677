package proxy

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/remote"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// sessionServer gives each initialize a session, answers every request, and keeps each GET open.
func sessionServer(t *testing.T) target.Spec {
	var sessions atomic.Int64
	return upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(remote.Flushing(w), ":\n")
			<-r.Context().Done()
			return
		}
		request := wire.Parse(string(must(io.ReadAll(r.Body))))[0]
		if request.Method == "initialize" {
			w.Header().Set(remote.SessionHeader, fmt.Sprint(sessions.Add(1)))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, string(wire.NewResult(request.ID, wire.EmptyObject)))
	})
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}`

func TestSessionsThatAreNeverEndedKeepFewFilesOpen(t *testing.T) {
	r := newRig(t, sessionServer(t), "", inLibrary)
	url, stop := r.front(func(h *Handler) {
		h.conversations.maxIdleOpen = 2
		h.conversations.maxIdle = 8
	})
	for range 12 {
		must(io.ReadAll(post(t, url, initialize).Body))
	}
	testkit.Eventually(t, "only two files are open", func() bool {
		open := 0
		for _, path := range r.files() {
			if recording.IsBeingWritten(path) {
				open++
			}
		}
		return open == 2
	})
	// The first session's file has been finished, and the eighth's only closed.
	must(io.ReadAll(post(t, url, toolCall("1", "eighth", "{}"), remote.SessionHeader, "8").Body))
	must(io.ReadAll(post(t, url, toolCall("1", "first", "{}"), remote.SessionHeader, "1").Body))
	stop()

	frames := map[string]int{}
	for _, path := range r.files() {
		log := openLog(t, path)
		expect(t, "integrity", must(log.Integrity()), recording.Whole)
		frames[story(t, path)] += log.Len()
	}
	expect(t, "frames by story", fmt.Sprint(frames), "map[:22 eighth allowed ok:4 first allowed ok:2]")
}

func TestASessionPastTheLimitIsRefusedByName(t *testing.T) {
	r := newRig(t, sessionServer(t), "", inLibrary)
	url, _ := r.front(func(h *Handler) { h.conversations.maxInUse = 1 })
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))
	request.Header.Set(remote.SessionHeader, "listening")
	stream := must(http.DefaultClient.Do(request))
	defer func() { _ = stream.Body.Close() }()

	refused := post(t, url, initialize)
	expect(t, "status", refused.StatusCode, http.StatusServiceUnavailable)
	expectIn(t, string(must(io.ReadAll(refused.Body))), "limit of sessions in use at once, which is 1")
	expectIn(t, <-r.notices, "HTTP 503")
	expect(t, "the session in use", post(t, url, toolCall("1", "fine", "{}"), remote.SessionHeader, "listening").StatusCode, http.StatusOK)
}
