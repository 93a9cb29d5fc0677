package pushtest

import (
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/push"
	"mcpg/session/review/store"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func (c *centre) addUser(name string, role access.Role, audience access.Audience) {
	c.tokens[name] = must(c.access.AddWithAudience(access.User{Name: name, Role: role}, audience))
}

func (c *centre) expectSeenBy(user, want string) {
	c.Helper()
	response := must(http.Get(c.url + "/api/v1/review/sessions?token=" + c.tokens[user]))
	body := wire.JSON(must(io.ReadAll(response.Body)))
	check(response.Body.Close())
	var ids []string
	for row := range body.Get("sessions").Elements() {
		ids = append(ids, row.Get("sessionId").Str())
	}
	slices.Sort(ids)
	if response.StatusCode != http.StatusOK || strings.Join(ids, " ") != want {
		c.Errorf("%s sees %v, want %s: %s", user, ids, want, response.Status)
	}
}

func TestARecordersAudienceSeesItsSessions(t *testing.T) {
	onBothStores(t, func(t *testing.T, c *centre) {
		c.addUser("ci", access.Recorder, access.Audience{With: []string{"ana"}})
		c.addUser("demo", access.Recorder, access.Audience{Public: true})
		c.addUser("ana", access.Approver, access.Audience{})
		for _, user := range []string{"bot", "ci", "demo"} {
			c.push(user, finished(t, localFile(t), "of-"+user, "marmalade"))
		}
		c.expectSeenBy("ana", "of-ci of-demo")
		c.expectSeenBy("val", "of-demo")
	})
}

func TestARemovedUsersSharesDoNotPassOn(t *testing.T) {
	onBothStores(t, func(t *testing.T, c *centre) {
		share := func(id string, names ...string) {
			c.push("bot", finished(t, localFile(t), id, "marmalade"))
			must(c.admin().Share(t.Context(), id, store.Sharing{Visibility: store.Shared, SharedWith: names}))
		}
		share("old", "ana", "ben", "val")
		share("only", "ana")
		for _, name := range []string{"ana", "ben"} {
			c.addUser(name, access.Viewer, access.Audience{})
			must(c.access.Remove(name))
			c.addUser(name, access.Viewer, access.Audience{})
		}
		removed := must(c.access.Removals())["ben"]
		testkit.Eventually(t, "the clock has moved on", func() bool { return time.Since(removed) > time.Millisecond })
		share("new", "ana")
		c.expectSeenBy("ana", "new")
		c.expectSeenBy("ben", "")
		c.expectSeenBy("val", "old")
	})
}

func TestACentresFolderMovesWithTheOwnersThatItKnew(t *testing.T) {
	onBothStores(t, func(t *testing.T, c *centre) {
		earlier := newCentre(t, "")
		earlier.push("bot", finished(t, localFile(t), "a", "marmalade"))
		finished(t, filepath.Join(earlier.dir, "b.jsonl"), "b", "quince")
		report := must(c.client("root").Push(t.Context(), []string{earlier.dir}, push.Options{KeepOwners: true}))
		expectReport(t, report, "2 pushed, 0 unchanged, 0 failed")
		for row := range c.sessions().Get("sessions").Elements() {
			expectIn(t, "a:bot b:ana", row.Get("sessionId").Str()+":"+row.Get("owner").Str())
		}
	})
}
