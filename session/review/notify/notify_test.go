package notify

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/library"
	"mcpg/session/review/reviewtest"
	"mcpg/session/review/store"
	"mcpg/target"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// rig is a watched library and a webhook.
type rig struct {
	*testing.T
	dir      string
	library  *library.Library
	webhook  Webhook
	failing  atomic.Bool
	posts    chan string
	warnings chan string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, dir: t.TempDir(), posts: make(chan string, 100), warnings: make(chan string, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.failing.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(request.Body)
		if strings.Contains(string(body), "unwelcome") {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		r.posts <- wire.JSON(body).Get("text").Str()
	}))
	t.Cleanup(server.Close)
	var err error
	r.webhook, err = ParseWebhook(server.URL + "/secret-path")
	if err == nil {
		r.library, err = library.Open(r.dir, library.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.library.Close() })
	r.run(r.library.Watch)
	return r
}

func (r *rig) run(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(stop)
	return stop
}

func (r *rig) startReplica() (stop func()) {
	notifier := &Notifier{Library: r.library, Webhook: r.webhook, Page: "https://team.example/", Warn: func(text string) { r.warnings <- text }}
	stop = r.run(notifier.Run)
	testkit.Eventually(r, "it has started", func() bool {
		started, _ := r.library.Get(r.Context(), startedKey)
		return started != nil
	})
	return stop
}

func (r *rig) record(id string, age time.Duration) *reviewtest.Script {
	header := target.NewHeader("shop", target.Description{})
	header.ID = id
	header.Agent = "<!channel>"
	header.RecordedAtMs = time.Now().Add(-age).UnixMilli()
	return reviewtest.Record(r, filepath.Join(r.dir, id+".jsonl"), header)
}

func (r *rig) expectPost(parts ...string) {
	r.Helper()
	post := <-r.posts
	for _, part := range parts {
		if !strings.Contains(post, part) {
			r.Errorf("%s lacks %q", post, part)
		}
	}
	if strings.Contains(post, "payload") || strings.Contains(post, "<!") {
		r.Errorf("%s has a payload or a mention", post)
	}
}

const arguments = `{"text":"payload"}`

func TestEachCallIsToldOnceByAnyNumberOfReplicas(t *testing.T) {
	r := newRig(t)
	r.record("past", time.Hour).Block("drop", arguments).End()
	if err := r.library.Refresh(t.Context()); err != nil {
		t.Fatal(err)
	}
	stops := []func(){r.startReplica(), r.startReplica(), r.startReplica()}
	script := r.record("a", 0).Block("drop", arguments)
	r.expectPost("Blocked: a call to `drop`", "<https://team.example/#/library/sessions/a/timeline/1|")
	script.Hold("h1", arguments, approval.Open, "")
	r.expectPost("Held for approval", "`h1`", "<https://team.example/#/library/approvals|")
	script.End()

	for _, stop := range stops {
		stop()
	}
	r.record("b", 0).Hold("h2", arguments, approval.Denied, "payload").Refuse().End()
	r.startReplica()
	r.expectPost("no longer waiting", "sessions/b/")
	r.record("c", -time.Second).Block("drop", arguments).End()
	r.expectPost("sessions/c/")
}

func TestAPostIsRetried(t *testing.T) {
	r := newRig(t)
	r.failing.Store(true)
	r.startReplica()
	r.record("a", 0).Block("drop", arguments).End()
	warning := <-r.warnings
	if !strings.Contains(warning, "HTTP 503") || strings.Contains(warning, "secret-path") {
		t.Errorf("the warning is %q", warning)
	}
	r.failing.Store(false)
	r.expectPost("sessions/a/")
}

func TestAMessageThatIsNeverTakenHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	r.startReplica()
	r.record("a", 0).Block("unwelcome", arguments).Block("drop", arguments).End()
	r.expectPost("`drop`")
	warning := <-r.warnings
	if !strings.Contains(warning, "HTTP 400; this message is dropped") || !strings.Contains(warning, "unwelcome") {
		t.Errorf("the warning is %q", warning)
	}
}

func TestACallWhoseEndIsUnknownIsNotSaidToBeOver(t *testing.T) {
	r := newRig(t)
	stop := r.startReplica()
	stop()
	r.record("a", 0).Hold("h1", arguments, approval.Open, "").End()
	if err := r.library.Refresh(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.startReplica()
	r.expectPost("Held when its recorder was last heard from")
}

func TestABacklogGivesWayToALookForNewCalls(t *testing.T) {
	r := newRig(t)
	notifier := &Notifier{Library: r.library, Webhook: r.webhook}
	backlog := []call{{key: "1", text: "first"}, {key: "2", text: "second"}}
	late := time.Now().Add(-time.Second)
	for _, calls := range [][]call{backlog, append([]call{{key: "3", text: "held", waiting: true}}, backlog...), backlog} {
		if err := notifier.tellAll(t.Context(), calls, late); !errors.Is(err, errMore) {
			t.Fatalf("got %v", err)
		}
	}
	r.expectPost("first")
	r.expectPost("held")
	r.expectPost("second")
}

// flakyLibrary has a store that is down for its first few claims.
type flakyLibrary struct {
	Library
	failures int
}

func (l *flakyLibrary) Claim(ctx context.Context, key string, value []byte, until time.Time) (bool, error) {
	if l.failures > 0 {
		l.failures--
		return false, store.ErrUnavailable
	}
	return l.Library.Claim(ctx, key, value, until)
}

func TestAnOutageOfTheStoreIsNotTakenForOneOfTheWebhook(t *testing.T) {
	r := newRig(t)
	warn := func(text string) { t.Errorf("it warns, and so backs off: %s", text) }
	notifier := &Notifier{Library: &flakyLibrary{r.library, 1}, Webhook: r.webhook, Warn: warn}
	r.run(notifier.Run)
	script := r.record("a", 0).Hold("h1", arguments, approval.Open, "")
	r.expectPost("Held for approval")
	script.End()
}

func TestAnErrorKeepsTheWebhooksPathSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	webhook, _ := ParseWebhook(server.URL + "/secret-path")
	err := webhook.post(t.Context(), "hello")
	if err == nil || strings.Contains(err.Error(), "secret-path") {
		t.Errorf("got %v", err)
	}
}
