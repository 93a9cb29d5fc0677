package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/session/proxy/guard"
	"mcpg/session/service"
	"mcpg/target/wire"
)

const testToken = "the-token"

// client talks to a server of its own, which has a connected target named demo.
type client struct {
	*testing.T
	origin, token string
}

func start(t *testing.T) client { return startWith(t, Options{Token: testToken}, testToken) }

// startWith takes an admin's token.
func startWith(t *testing.T, options Options, token string) client {
	listener, err := guard.Listen("0")
	if err != nil {
		t.Fatal(err)
	}
	hub := service.NewHub(session.Options{})
	options.Hub = hub
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- guard.Serve(ctx, listener, nil, New(ctx, options)) }()
	t.Cleanup(func() {
		stop()
		served, closed := <-served, hub.Close()
		if served != nil || closed != nil {
			t.Error(served, closed)
		}
	})
	c := client{t, guard.URL(listener), token}
	if !options.TargetsOff {
		c.ok("POST", "/api/v1/targets", `{"name":"demo","demo":true}`)
		c.ok("POST", "/api/v1/targets/demo/connect", "")
	}
	return c
}

// send makes a request with the token, and then with headers given as name, value, ….
func (c client) send(method, path, body string, headers ...string) (int, wire.JSON) {
	c.Helper()
	request, err := http.NewRequestWithContext(c.Context(), method, c.origin+path, strings.NewReader(body))
	if err != nil {
		c.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.Error(err)
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		c.Error(err)
	}
	return response.StatusCode, wire.JSON(text)
}

func (c client) ok(method, path, body string) wire.JSON {
	c.Helper()
	status, answer := c.send(method, path, body)
	if status != http.StatusOK {
		c.Errorf("%s %s: %d %s", method, path, status, answer)
	}
	return answer
}

// column joins one member of each element of a list.
func column(list wire.JSON, key string) string {
	var values []string
	for element := range list.Elements() {
		values = append(values, element.Get(key).Text())
	}
	return strings.Join(values, " ")
}

func TestEveryRouteIsGuarded(t *testing.T) {
	c := start(t)
	for _, route := range new(server).routes() {
		path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route.pattern, "demo")
		for _, bad := range []struct{ header, value, want string }{
			{"Authorization", "", "401 unauthorized"},
			{"Authorization", "Bearer " + testToken + "x", "401 unauthorized"},
			{"Origin", "http://elsewhere.invalid", "403 forbidden"},
			{"Host", "elsewhere.invalid", "403 forbidden"},
		} {
			status, answer := c.send(route.method, path, "", bad.header, bad.value)
			got := fmt.Sprint(status, " ", answer.Get("error", "code").Str())
			if got != bad.want {
				t.Errorf("%s %s with %s %q: got %s, want %s", route.method, path, bad.header, bad.value, got, bad.want)
			}
		}
	}
	for _, path := range []string{"/", "/app.js", "/healthz", "/api/v1/meta?token=" + testToken} {
		status, body := c.send("GET", path, "", "Authorization", "")
		if status != http.StatusOK || strings.Contains(string(body), testToken) {
			t.Errorf("GET %s: %d, or it holds the token", path, status)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	c := start(t)
	for _, test := range []struct{ method, path, body, want string }{
		{"GET", "/nowhere", "", "404 not_found: there is no route /api/v1/nowhere"},
		{"GET", "/targets/other", "", `404 not_found: there is no target "other"`},
		{"GET", "/targets/demo/connect", "", "405 method_not_allowed: /api/v1/targets/demo/connect takes POST"},
		{"POST", "/targets", `{"name":"demo","demo":true}`, "400 usage: there is already"},
		{"POST", "/targets", `{"uri":"x"}`, `400 usage: the target has an unknown field "uri"`},
		{"POST", "/targets", `{"name":"..","demo":true}`, "400 usage: a target cannot be named"},
		{"POST", "/targets/demo/ops/tools.drop", "", `404 not_found: there is no operation "tools.drop"`},
		{"POST", "/targets/demo/ops/tools.call", `{"name":`, "400 usage: the body is"},
		{"POST", "/targets/demo/ops/tools.call", `[]`, "400 usage: the body must be a JSON object"},
		{"POST", "/targets/demo/ops/tools.call", `{}`, `400 usage: tools/call needs a "name"`},
		{"POST", "/targets/demo/ops/resources.read", `{"uri":"shop://none"}`, "502 jsonrpc: "},
		{"POST", "/targets/demo/pending/9", `{"result":{}}`, "404 not_found: there is no open question 9"},
		{"POST", "/targets/demo/ops/tools.call", `{"name":"a","args":{"b":1}}`, `400 usage: tools/call has no field "args"`},
		{"GET", "/targets/demo/frames?limit=-1", "", "400 usage: limit must be"},
		{"GET", "/targets/demo/steps?filter=outcome:fine", "", "400 usage: "},
		{"GET", "/ws", "", "400 usage: "},
	} {
		status, answer := c.send(test.method, "/api/v1"+test.path, test.body)
		got := fmt.Sprintf("%d %s: %s", status, answer.Get("error", "code").Str(), answer.Get("error", "message").Str())
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s %s: got %s, want %s…", test.method, test.path, got, test.want)
		}
	}
}

func search(query string) string {
	return `{"name":"search_products","arguments":{"query":"` + query + `"}}`
}

func TestExportReplaysAndLists(t *testing.T) {
	c := start(t)
	var live wire.JSON
	for _, query := range []string{"kettle", "scale", "grinder"} {
		live = c.ok("POST", "/api/v1/targets/demo/ops/tools.call", search(query))
	}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(path, []byte(c.ok("GET", "/api/v1/targets/demo/export", "")), 0o600); err != nil {
		t.Fatal(err)
	}
	c.ok("DELETE", "/api/v1/targets/demo", "")
	c.ok("POST", "/api/v1/targets", `{"name":"a/b c","path":`+string(wire.Quote(path))+`}`)
	tape := "/api/v1/targets/" + url.PathEscape("a/b c")
	c.ok("POST", tape+"/connect", "")
	replayed := c.ok("POST", tape+"/ops/tools.call", search("grinder"))
	if replayed != live {
		t.Errorf("replayed %s, want %s", replayed, live)
	}
	for _, test := range []struct{ field, query, key, want string }{
		{"frames", "after=2&limit=3", "seq", "3 4 5"},
		{"frames", "filter=tool:search*+scale+dir:sent", "direction", "sent"},
		{"frames", "after=999", "seq", ""},
		{"steps", "", "step", "1 2 3"},
		{"steps", "after=1&limit=1", "step", "2"},
		{"steps", "filter=grinder", "step", "3"},
	} {
		answer, err := wire.ParseJSON(string(c.ok("GET", tape+"/"+test.field+"?"+test.query, "")))
		got := column(answer.Get(test.field), test.key)
		if err != nil || got != test.want {
			t.Errorf("%s?%s: got %q (%v), want %q", test.field, test.query, got, err, test.want)
		}
	}
}
