package api

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/store/postgres/postgrestest"
	"mcpg/target/wire"
)

func TestTheAuditLogHasWhatTheRoutesDid(t *testing.T) {
	team := startTeam(t)
	id := team.publish("agent:refund-desk")[0]
	session := "/api/v1/review/sessions/" + id
	team.as(access.Viewer).ok("GET", session+"/steps", "")
	team.as(access.Investigator).ok("GET", session+"/export?format=steps", "")
	team.ok("DELETE", session, "")
	status, _ := team.send("GET", session, "")
	events := team.ok("GET", "/api/v1/review/audit?session="+id, "").Get("events")
	got := fmt.Sprint(status, strings.Fields(column(events, "action")), strings.Fields(column(events, "user")))
	if want := "404 [delete export view share] [admin investigator investigator admin]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithTargetsOffNoRouteReachesOne(t *testing.T) {
	c := startWith(t, Options{Token: testToken, TargetsOff: true}, testToken)
	for _, route := range new(server).routes() {
		if !regexp.MustCompile(`/(targets|recordings|configs)`).MatchString(route.pattern) {
			continue
		}
		status, answer := c.send(route.method, strings.NewReplacer("{id}", "demo", "{", "", "}", "").Replace(route.pattern), "")
		if status != http.StatusForbidden || !strings.Contains(string(answer), "--allow-targets") {
			t.Errorf("%s %s: %d %s", route.method, route.pattern, status, answer)
		}
	}
}

func TestADatabaseThatIsDownGives503(t *testing.T) {
	cluster := postgrestest.Start(t)
	lib, err := library.Connect(t.Context(), cluster.URL, library.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var watching sync.WaitGroup
	watching.Go(func() { lib.Watch(t.Context()) })
	t.Cleanup(func() {
		watching.Wait()
		_ = lib.Close() // it holds only copies
	})
	c := startWith(t, Options{Library: lib, Token: testToken}, testToken)
	await := c.listen("")
	expect := func(ready bool, want string) {
		t.Helper()
		await(func(message wire.JSON) bool {
			return message.Get("type").Str() == "review" && message.Get("ready").Bool() == ready
		})
		readiness, _ := c.send("GET", "/readyz", "")
		status, answer := c.send("GET", "/api/v1/review/summary", "")
		if got := fmt.Sprintf("%d %d %s", readiness, status, answer.Get("error", "code").Str()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect(true, "200 200 ")
	if err := cluster.Crash(); err != nil {
		t.Fatal(err)
	}
	expect(false, "503 503 unavailable")
	if err := cluster.Resume(); err != nil {
		t.Fatal(err)
	}
	expect(true, "200 200 ")
}
