package check

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/demo"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// checked returns each rule's outcome, and the ids of those that fail.
func checked(t *testing.T, spec target.Spec, record string) (outcomes map[string]Outcome, failed string) {
	t.Helper()
	s, err := session.New(t.Context(), spec, session.Options{Browse: true, Record: record})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), s, Options{})
	if err != nil {
		t.Fatal(err)
	}
	outcomes = map[string]Outcome{}
	for _, c := range report.Checks {
		outcomes[c.ID] = c.Outcome
		if c.Outcome == Fail {
			failed += c.ID + ";"
		}
		if c.Outcome == Fail || c.Outcome == Warn {
			t.Log(c.Detail)
		}
	}
	return outcomes, failed
}

func TestReferenceServers(t *testing.T) {
	specs := map[string]func(*testing.T) target.Spec{}
	for _, revision := range wire.Revisions {
		specs["go "+revision] = func(t *testing.T) target.Spec {
			return target.Spec{Command: testkit.GoServer(t), ProtocolVersion: revision}
		}
	}
	for _, name := range []string{"everything", "filesystem"} {
		specs[name] = func(t *testing.T) target.Spec {
			argv := testkit.NodeServer(t, name)
			if name == "filesystem" {
				argv = append(argv, t.TempDir())
			}
			return target.Spec{Command: argv[0], Args: argv[1:]}
		}
	}
	for name, spec := range specs {
		t.Run(name, func(t *testing.T) {
			outcomes, failed := checked(t, spec(t), "")
			if failed != "" || outcomes["input-schema"] != Pass {
				t.Errorf("got %v", outcomes)
			}
		})
	}
}

func TestProbesOverHTTP(t *testing.T) {
	const token = "the-test-servers-token"
	for _, stateless := range []bool{false, true} {
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return demo.NewServer() }, &mcp.StreamableHTTPOptions{Stateless: stateless})
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			switch {
			case strings.Contains(string(body), "tools/call"):
				t.Error("a tool was called")
			case r.URL.Path == "/metadata":
				fmt.Fprint(w, `{"authorization_servers":["https://issuer.invalid"]}`)
			case r.Header.Get("Authorization") != "Bearer "+token:
				w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/metadata"`)
				w.WriteHeader(http.StatusUnauthorized)
			case r.Header.Get("Origin") != "":
				w.WriteHeader(http.StatusForbidden)
			default:
				handler.ServeHTTP(w, r)
			}
		}))
		t.Cleanup(web.Close)
		path := filepath.Join(t.TempDir(), "check.jsonl")
		live, failed := checked(t, target.Spec{URL: web.URL, Bearer: token}, path)
		want := "origin authorization version-header http-responses ping get-stream session-ids ended-session"
		if stateless {
			want = "origin authorization version-header required-meta unsupported-version mirrored-headers unknown-method stable-lists"
		}
		for id := range strings.FieldsSeq(want) {
			if live[id] != Pass || failed != "" {
				t.Errorf("stateless %v: %s is %s, and these fail: %s", stateless, id, live[id], failed)
			}
		}
		replayed, _ := checked(t, target.Spec{Path: path}, "")
		if !maps.Equal(replayed, live) {
			t.Errorf("the recording gives %v, not %v", replayed, live)
		}
	}
}

func TestTheDemoHasNoFindings(t *testing.T) {
	for _, revision := range wire.Revisions {
		outcomes, _ := checked(t, target.Spec{Demo: true, ProtocolVersion: revision}, "")
		for id, outcome := range outcomes {
			if outcome == Warn || outcome == Fail {
				t.Errorf("%s: %s is %s", revision, id, outcome)
			}
		}
		if outcomes["invalid-params"] != Pass || outcomes["missing-resource"] != Pass {
			t.Errorf("%s: got %v", revision, outcomes)
		}
	}
}

func TestProbesOverHTTPWithSSE(t *testing.T) {
	for _, c := range []struct {
		guardsOrigin bool
		failed       string
	}{{true, ""}, {false, "origin;"}} {
		handler := mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return demo.NewServer() }, nil)
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if c.guardsOrigin && r.Header.Get("Origin") != "" {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			handler.ServeHTTP(w, r)
		}))
		t.Cleanup(web.Close)
		for _, revision := range []string{"", first} {
			path := filepath.Join(t.TempDir(), "check.jsonl")
			live, failed := checked(t, target.Spec{URL: web.URL, ProtocolVersion: revision}, path)
			if failed != c.failed || live["origin"] == Skip || live["initialize-version"] != Pass || live["ping"] != Pass || live["invalid-params"] != Pass || live["http-responses"] != Skip {
				t.Errorf("%+v, revision %q: got %v", c, revision, live)
			}
			replayed, _ := checked(t, target.Spec{Path: path}, "")
			if !maps.Equal(replayed, live) {
				t.Errorf("the recording gives %v, not %v", replayed, live)
			}
		}
	}
}

func TestTheManualHasEveryRule(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "ci.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range IDs() {
		if !strings.Contains(string(manual), "| `"+id+"` |") {
			t.Errorf("docs/ci.md lacks %s", id)
		}
	}
}
