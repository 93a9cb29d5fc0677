package proxy

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"mcpg/session"
	"mcpg/session/proxy/guard"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// front serves a rig's proxy, and returns its URL and what finishes its files.
func (r *rig) front(adjust ...func(*Handler)) (url string, stop func()) {
	handler := must(r.NewHandler())
	for _, change := range adjust {
		change(handler)
	}
	server := httptest.NewServer(handler)
	stop = sync.OnceFunc(func() {
		server.CloseClientConnections()
		server.Close()
		handler.Close()
	})
	r.t.Cleanup(stop)
	return server.URL + handler.Path(), stop
}

func upstream(t *testing.T, handler http.HandlerFunc) target.Spec {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return target.Spec{URL: server.URL + "/mcp"}
}

func post(t *testing.T, url, body string, headers ...string) *http.Response {
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response := must((&http.Transport{DisableCompression: true, DisableKeepAlives: true}).RoundTrip(request))
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func connect(t *testing.T, spec target.Spec) *session.Session {
	t.Helper()
	s := must(session.New(t.Context(), spec, session.Options{}))
	t.Cleanup(func() { _ = s.Close() })
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

func inLibrary(o *Options) { o.Library, o.Output = filepath.Dir(o.Output), "" }

func (r *rig) files() []string {
	return must(filepath.Glob(filepath.Join(filepath.Dir(r.path), "*.jsonl")))
}

func TestStatusHeadersAndUnknownMethodsPassThrough(t *testing.T) {
	r := newRig(t, upstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Seen", fmt.Sprint(r.URL, " ", r.Header["Mcp-Param-Region"], r.Header["X-Forwarded-For"], r.Header["Accept-Encoding"], r.Header["Authorization"]))
		w.Header().Set("Location", "http://"+r.Host+"/mcp/")
		w.WriteHeader(http.StatusTeapot)
		must(io.Copy(w, r.Body))
	}), "", nil)
	url, stop := r.front()
	const body = `{ "method": "future/method", "echo": "opensesame-4711" } trailing`
	response := post(t, url+"?v=9", body, "Mcp-Param-Region", "eu", "Authorization", "Bearer opensesame-4711")
	expect(t, "status", response.StatusCode, http.StatusTeapot)
	expect(t, "what the server saw", response.Header.Get("X-Seen"), "/mcp?v=9 [eu] [] [] [Bearer opensesame-4711]")
	expect(t, "redirect", response.Header.Get("Location"), "/mcp/")
	expect(t, "body", string(must(io.ReadAll(response.Body))), body)
	stop()
	expect(t, "the credential is in the file", strings.Contains(string(must(os.ReadFile(r.path))), "opensesame"), false)
}

func TestACompressedStreamIsForwardedAsItIsAndRecordedInTheClear(t *testing.T) {
	type flusher interface {
		io.WriteCloser
		Flush() error
	}
	for encoding, compress := range map[string]func(io.Writer) flusher{
		"gzip": func(w io.Writer) flusher { return gzip.NewWriter(w) },
		"br":   func(w io.Writer) flusher { return brotli.NewWriter(w) },
		"zstd": func(w io.Writer) flusher { return must(zstd.NewWriter(w)) },
	} {
		t.Run(encoding, func(t *testing.T) {
			seen := make(chan struct{})
			r := newRig(t, upstream(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				w.Header().Set("Content-Encoding", encoding)
				out := compress(w)
				fmt.Fprint(out, "data: {\"jsonrpc\":\"2.0\",\"method\":\"first\"}\n\n")
				_ = out.Flush()
				w.(http.Flusher).Flush()
				<-seen
				fmt.Fprint(out, "data: {\"jsonrpc\":\"2.0\",\"id\":1,\r\ndata: \"result\":{}}\r\n\r\n")
				_ = out.Close()
			}), "", nil)
			url, stop := r.front()
			response := post(t, url, toolCall("1", "packed", "{}"), "Accept-Encoding", encoding)
			events := bufio.NewReader(must(decoded(response.Header.Get("Content-Encoding"), response.Body)))
			expectIn(t, must(events.ReadString('\n')), "first")
			close(seen)
			expectIn(t, string(must(io.ReadAll(events))), "\r\ndata: \"result\"")
			stop()
			expect(t, "steps", story(t, r.path), "packed allowed ok")
		})
	}
}

func TestDisconnectsPassBothWays(t *testing.T) {
	hungUp := make(chan struct{})
	r := newRig(t, upstream(t, func(w http.ResponseWriter, r *http.Request) {
		body := string(must(io.ReadAll(r.Body)))
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		if strings.Contains(body, "crash") {
			panic(http.ErrAbortHandler)
		}
		<-r.Context().Done()
		close(hungUp)
	}), "", nil)
	url, stop := r.front()
	_ = post(t, url, toolCall("1", "wait", "{}")).Body.Close()
	<-hungUp
	if _, err := io.ReadAll(post(t, url, toolCall("1", "crash", "{}")).Body); err == nil {
		t.Error("a broken stream reached the client as a whole one")
	}
	stop()
	expect(t, "steps", story(t, r.path), "wait allowed cancelled; crash allowed transport_error")
}

func TestTheRecordersEndIsNotBlamedOnTheClient(t *testing.T) {
	r := newRig(t, upstream(t, func(w http.ResponseWriter, r *http.Request) {
		must(io.ReadAll(r.Body))
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}), "", nil)
	ctx, stop := context.WithCancel(t.Context())
	handler, listener := must(r.NewHandler()), must(net.Listen("tcp", "127.0.0.1:0"))
	var serving sync.WaitGroup
	serving.Go(func() { _ = guard.Serve(ctx, listener, nil, handler) })
	response := post(t, "http://"+listener.Addr().String()+"/mcp", toolCall("1", "wait", "{}"))
	stop()
	serving.Wait()
	handler.Close()
	_ = response.Body.Close()
	expect(t, "steps", story(t, r.path), "wait flagged unanswered unanswered")
}

func TestConcurrentClientsWithTheSameIdsStayApart(t *testing.T) {
	for name, habits := range map[string][]string{"sessions": {"sessions", "stream"}, "stateless": {"modern"}, "sse": {"sse"}} {
		for _, library := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " library=", library), func(t *testing.T) {
				r := newRig(t, target.Spec{URL: testkit.QuirkyHTTP(t, habits...)}, "", nil)
				if library {
					inLibrary(&r.options)
				}
				url, stop := r.front()
				const clients = 4
				var running sync.WaitGroup
				for n := range clients {
					running.Go(func() {
						s := connect(t, target.Spec{URL: url, Bearer: fmt.Sprint("credential-of-", n)})
						must(s.CallTool(t.Context(), session.Invocation{Name: "echo", Arguments: wire.JSON(fmt.Sprintf(`{"text":"client %d"}`, n))}))
						s.Disconnect()
					})
					if name == "sse" {
						running.Wait() // the test server has one stream
					}
				}
				running.Wait()
				stop()

				expect(t, "files", len(r.files()), map[bool]int{false: 1, true: clients}[library])
				steps := 0
				for _, path := range r.files() {
					log := openLog(t, path)
					expect(t, "integrity", must(log.Integrity()), recording.Whole)
					expect(t, "the handshake is in the file", log.Handshake().Version != "", true)
					for id := range log.CallCount() {
						if call := log.Call(id + 1); call.IsStep() {
							steps++
							expectIn(t, must(log.Ending(id+1)).Result, must(log.Message(call.Request)).Params.Get("arguments", "text").Str())
						}
					}
				}
				expect(t, "steps", steps, clients)
			})
		}
	}
}

func TestAnIdleClientsFileIsFinished(t *testing.T) {
	r := newRig(t, target.Spec{URL: testkit.QuirkyHTTP(t, "modern")}, "", inLibrary)
	url, _ := r.front(func(h *Handler) { h.conversations.idleTime = time.Millisecond })
	for want := 1; want <= 2; want++ {
		post(t, url, toolCall("1", "count", "{}"))
		testkit.Eventually(t, "the file is finished", func() bool {
			return len(r.files()) == want && !slices.ContainsFunc(r.files(), recording.IsBeingWritten)
		})
	}
}

func TestAnEndpointEventCannotLeadAroundTheProxy(t *testing.T) {
	for endpoint, want := range map[string]string{
		"/messages?s=1":                    "data: /messages?s=1\r\n",
		"http://127.0.0.1:1/messages?s=1":  "data: /messages?s=1\n",
		"//127.0.0.1:1/messages?s=1":       "data: /messages?s=1\n",
		"http://127.0.0.1:1//127.0.0.1:2/": "data: /127.0.0.1:2/\n",
		`/\127.0.0.1:2/`:                   "data: /%5C127.0.0.1:2/\n",
	} {
		t.Run(endpoint, func(t *testing.T) {
			url, _ := newRig(t, upstream(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				fmt.Fprintf(w, ": hello\r\n\r\nevent: endpoint\r\ndata: %s\r\n\r\n", endpoint)
			}), "", nil).front()
			response := must(http.Get(url))
			defer func() { _ = response.Body.Close() }()
			stream := string(must(io.ReadAll(response.Body)))
			expectIn(t, stream, ": hello\r\n")
			expectIn(t, stream, want)
		})
	}
}

func TestAPolicyHoldsOverEveryKindOfHTTP(t *testing.T) {
	for name, habits := range map[string][]string{"json": {"sessions"}, "stream": {"sessions", "stream"}, "stateless": {"modern"}, "sse": {"sse"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, target.Spec{URL: testkit.QuirkyHTTP(t, habits...)},
				"rules: [{name: never, tool: die, action: block}, {name: ask, tool: count, action: approve}]", inLibrary)
			url, stop := r.front()
			s := connect(t, target.Spec{URL: url})
			expectIn(t, must(s.CallTool(t.Context(), session.Invocation{Name: "die"})), `rule \"never\"`)
			for _, approve := range []bool{false, true} {
				result, progress := make(chan wire.JSON), make(chan struct{}, 1000)
				go func() {
					result <- must(s.CallTool(t.Context(), session.Invocation{Name: "count", OnProgress: func(session.Progress) { progress <- struct{}{} }}))
				}()
				<-progress
				must(s.Send(t.Context(), "tools/list", "", nil))
				must(r.decide(r.heldID(), approve))
				expectIn(t, <-result, map[bool]string{false: "denied by lead", true: `"text":"1"`}[approve])
			}
			stop()
			expect(t, "steps", story(t, r.files()[0]), "die blocked blocked never unlisted-tool; count blocked blocked ask; count flagged ok ask")
		})
	}
}

func TestARequestThatHeadersMakeAmbiguousIsRefused(t *testing.T) {
	url, _ := newRig(t, upstream(t, func(http.ResponseWriter, *http.Request) { t.Error("it was forwarded") }), rules, nil).front()
	for _, headers := range [][]string{
		{"Mcp-Name", "ship"},
		{"Content-Type", "application/json; charset=utf-7"},
		{"Content-Encoding", "compress"},
		{"Connection", "Upgrade", "Upgrade", "websocket"},
	} {
		expect(t, fmt.Sprint(headers), post(t, url, toolCall("1", "fine", "{}"), headers...).StatusCode, http.StatusBadRequest)
	}
	var packed strings.Builder
	zip := gzip.NewWriter(&packed)
	fmt.Fprint(zip, toolCall("1", "sql", `{"query":"drop table t"}`))
	_ = zip.Close()
	expectIn(t, string(must(io.ReadAll(post(t, url, packed.String(), "Content-Encoding", "gzip").Body))), "no-drops")
}
