package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"nhooyr.io/websocket" //nolint:staticcheck // a second implementation, to check the server's against

	"mcpg/faces/showcase"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/target/wire"
)

// payloads matches something of every argument, result, URI and reason in the showcase.
var payloads = regexp.MustCompile(`(?i)ord_|shop://|Harbour|Northside|grinder|espresso|backordered|erp\.example|damaged|ships today|redacted`)

var quotedID = regexp.MustCompile(`\\"[\w-]+\\"`)

// team serves the showcase, with a user named after each role.
type team struct {
	client // the admin
	users  access.File
	tokens map[access.Role]string
}

func startTeam(t *testing.T) team {
	check := func(err error) {
		if err != nil {
			t.Helper()
			t.Fatal(err)
		}
	}
	show, err := showcase.Start(context.Background())
	check(err)
	lib, err := library.Open(show.Dir, library.Options{})
	check(err)
	var watching sync.WaitGroup
	watching.Go(func() { lib.Watch(t.Context()) })
	t.Cleanup(func() {
		watching.Wait()
		check(lib.Close())
		check(show.Close())
	})
	users := access.File(filepath.Join(t.TempDir(), "users.yaml"))
	tokens := map[access.Role]string{}
	for _, role := range access.Roles {
		tokens[role], err = users.Add(access.User{Name: string(role), Role: role})
		check(err)
	}
	return team{startWith(t, Options{Library: lib, Access: users, Token: testToken}, tokens[access.Admin]), users, tokens}
}

func (t team) as(role access.Role) client { return client{t.T, t.origin, t.tokens[role]} }

// publish makes the matching sessions public, and returns their ids.
func (t team) publish(filter string) []string {
	ids := strings.Fields(column(t.ok("GET", "/api/v1/review/sessions?filter="+filter, "").Get("sessions"), "sessionId"))
	for _, id := range ids {
		t.ok("PUT", "/api/v1/review/sessions/"+id+"/share", `{"visibility":"public"}`)
	}
	return ids
}

func (t team) pathOf(r route, session string) string {
	_, row := t.send("GET", "/api/v1/review/sessions/"+session, "")
	run := cmp.Or(row.Get("runId").Str(), session)
	return strings.NewReplacer("{session}", session, "{agentRun}", run, "{id}", "none", "{n}", "1", "{op}", "tools.list", "{run}", "none").Replace(r.pattern)
}

func namesSessions(r route) bool {
	return strings.Contains(r.pattern, "{session}") || strings.Contains(r.pattern, "{agentRun}")
}

func deletesSession(r route) bool {
	return r.method == "DELETE" && strings.HasSuffix(r.pattern, "{session}")
}

// leastRole restates the roles' definitions, to check the table against.
func leastRole(r route) access.Role {
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(r.method + " " + r.pattern) }
	switch {
	case matches(`/review/audit$`):
		return access.Admin
	case matches(`^GET /api/v1/(meta|ws|review/[\w-]+|review/(sessions|runs)/\{\w+\}(/steps)?)$`):
		return access.Viewer
	case matches(`^POST /api/v1/review/approvals/`):
		return access.Approver
	case matches(`^\w+ /api/(ui/file-name$|ui/review/(sessions|runs)/|v1/review/(recollect|.*/(export|export-summary|mask))$)`):
		return access.Investigator
	}
	return access.Admin
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	team := startTeam(t)
	private := strings.Fields(column(team.ok("GET", "/api/v1/review/sessions?filter=agent:nightly-sync", "").Get("sessions"), "sessionId"))[0]
	public := team.publish("agent:refund-desk")[0]
	for _, route := range new(server).routes() {
		status, _ := team.send(route.method, team.pathOf(route, public), "", "Authorization", "Bearer "+testToken)
		if status != http.StatusUnauthorized {
			t.Errorf("%s %s takes the session token beside an access file", route.method, route.pattern)
		}
		for _, role := range access.Roles {
			allowed := access.User{Role: role}.Is(leastRole(route))
			if allowed && deletesSession(route) {
				continue // the routes after it need the session
			}
			status, answer := team.as(role).send(route.method, team.pathOf(route, public), "")
			if allowed == (status == http.StatusForbidden) || status == http.StatusUnauthorized {
				t.Errorf("%s %s as %s: %d %s", route.method, route.pattern, role, status, answer)
			}
			if !allowed || role == access.Admin || !namesSessions(route) {
				continue
			}
			// A session that is not theirs is as one that does not exist.
			status, answer = team.as(role).send(route.method, team.pathOf(route, private), "")
			_, missing := team.as(role).send(route.method, team.pathOf(route, "none"), "")
			if status != http.StatusNotFound || quotedID.ReplaceAllString(string(answer), `\"none\"`) != string(missing) {
				t.Errorf("%s %s as %s, of a private session: %d %s", route.method, route.pattern, role, status, answer)
			}
		}
	}
}

func hasApprovals(count int) func(wire.JSON) bool {
	return func(message wire.JSON) bool {
		return message.Get("ready").Bool() && len(strings.Fields(column(message.Get("approvals"), "id"))) == count
	}
}

func TestNoRouteGivesAViewerAPayload(t *testing.T) {
	team := startTeam(t)
	team.ok("POST", "/api/v1/targets/demo/ops/tools.call", search("grinder"))
	sessions := team.publish("")
	gather := func(c client) string {
		var all strings.Builder
		for _, route := range new(server).routes() {
			for _, id := range sessions {
				_, answer := c.send(route.method, team.pathOf(route, id), `{"prompt":"order"}`)
				if route.method == "GET" || c.token == team.tokens[access.Viewer] {
					all.WriteString(string(answer))
				}
				if !namesSessions(route) {
					break
				}
			}
		}
		c.listen("")(func(message wire.JSON) bool {
			all.WriteString(string(message))
			return hasApprovals(1)(message)
		})
		return all.String()
	}
	if seen := gather(team.as(access.Viewer)); payloads.MatchString(seen) || !strings.Contains(seen, "cancel_order") {
		t.Errorf("a viewer got %q", payloads.FindAllString(seen, 10))
	}
	seen := strings.ToLower(gather(team.as(access.Investigator)))
	for _, word := range strings.Split(strings.ToLower(strings.TrimPrefix(payloads.String(), "(?i)")), "|") {
		if !regexp.MustCompile(word).MatchString(seen) {
			t.Errorf("an investigator got no %s, so its absence proves nothing", word)
		}
	}
	status, _ := team.as(access.Approver).send("GET", "/api/v1/ws?target=demo", "")
	if status != http.StatusForbidden {
		t.Errorf("following a target as an approver: %d", status)
	}
}

func TestApprovingReleasesAHeldCall(t *testing.T) {
	team := startTeam(t)
	approver := team.as(access.Approver)
	await := approver.listen("")
	await(hasApprovals(0))
	held := "/api/v1/review/approvals/" + first(team.ok("GET", "/api/v1/review/approvals", "").Get("approvals")).Get("id").Str()
	expect := func(body, want string) {
		t.Helper()
		status, answer := approver.send("POST", held, body)
		got := fmt.Sprint(status, " ", answer.Get("status").Str(), answer.Get("error", "code").Str(), " ", answer.Get("decidedBy").Str())
		if got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
	expect(`{"approve":true}`, "404 not_found ")
	session := "/api/v1/review/sessions/" + team.publish("agent:support-agent")[0]
	arguments := first(await(hasApprovals(1)).Get("approvals")).Get("arguments")
	if arguments != `{"id":"ord_29c5e7a0"}` {
		t.Errorf("the socket gave the arguments %s", arguments)
	}
	expect(`{}`, "400 usage ")
	expect(`{"approve":"yes"}`, "400 usage ")
	expect(`{"approve":true}`, "200 approved approver")
	expect(`{"approve":false}`, "409 conflict ")
	await(func(wire.JSON) bool { return !approver.ok("GET", session, "").Get("live").Bool() })
	step := first(approver.ok("GET", session+"/steps?after=2&limit=1", "").Get("steps"))
	if step.Get("result", "structuredContent", "status").Str() != "cancelled" {
		t.Errorf("the released step is %s", step)
	}
}

//nolint:staticcheck // as above
func TestRemovingAUserEndsTheirAccess(t *testing.T) {
	team := startTeam(t)
	viewer := team.as(access.Viewer)
	conn, _, err := websocket.Dial(t.Context(), team.origin+"/api/v1/ws?token="+viewer.token, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	_, err = team.users.Remove("viewer")
	if err != nil {
		t.Fatal(err)
	}
	status, _ := viewer.send("GET", "/api/v1/meta", "")
	if status != http.StatusUnauthorized {
		t.Errorf("a removed user got %d", status)
	}
	for err == nil {
		_, _, err = conn.Read(t.Context())
	}
	if websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
		t.Errorf("the socket ended with %v", err)
	}

	if err := os.WriteFile(string(team.users), []byte("version: 1\nusers: private-matter"), 0o600); err != nil {
		t.Fatal(err)
	}
	if status, answer := team.send("GET", "/api/v1/meta", ""); status != http.StatusUnauthorized || strings.Contains(string(answer), "private") {
		t.Errorf("with a broken access file: %d %s", status, answer)
	}
}

func TestReviewErrorsNameTheirCause(t *testing.T) {
	team := startTeam(t)
	session := "sessions/" + team.publish("agent:refund-desk")[0]
	for _, test := range []struct {
		c                        client
		method, path, body, want string
	}{
		{start(t), "GET", "summary", "", "404 there is no library"},
		{team.client, "GET", "alerts?filter=verdict:fine", "", "400 in the filter, verdict:fine"},
		{team.client, "GET", "sessions?offset=-1", "", "400 offset must be"},
		{team.client, "GET", session + "/steps?filter=agent:x", "", "400 in the filter, agent:x"},
		{team.client, "PUT", session + "/share", `{"visibility":"all"}`, "400 the visibility must be"},
		{team.client, "PUT", session + "/share", `{"visibility":"shared"}`, "400 name at least one user"},
		{team.client, "POST", "recollect", `{"prompt":" "}`, "400 the prompt is empty"},
	} {
		status, answer := test.c.send(test.method, "/api/v1/review/"+test.path, test.body)
		got := fmt.Sprint(status, " ", answer.Get("error", "message").Str())
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s %s: got %s, want %s…", test.method, test.path, got, test.want)
		}
	}
}

func TestALiveTargetsSteps(t *testing.T) {
	c := start(t)
	c.ok("POST", "/api/v1/targets/demo/ops/tools.call", `{"name":"list_orders","arguments":{}}`)
	c.ok("POST", "/api/v1/targets/demo/ops/tools.call", `{"name":"cancel_order","arguments":{"id":"ord_b81d04e6"}}`)
	steps := c.ok("GET", "/api/v1/targets/demo/steps", "").Get("steps")
	used := first(first(c.ok("GET", "/api/v1/targets/demo/steps?after=1", "").Get("steps")).Get("uses"))
	got := column(steps, "outcome") + " " + used.Get("step").Text() + used.Get("to").Str()
	if got != "ok tool_error 1id" {
		t.Errorf("got %s in %s", got, steps)
	}
}
