package library

import (
	"os"
	"strings"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/target/wire"
)

// The other tests of this package say what the views of a folder of files must be. Here pushed sessions must give the same.

// reference returns a folder's library of the fixture's files, under the names that pushed ones have.
func (c *centre) reference(sessions []*Session) *Library {
	check(os.MkdirAll(c.path("pushed"), 0o700))
	for _, s := range sessions {
		check(os.Rename(c.path(s.File), c.path(store.PushedFile(s.SessionID))))
		_ = os.Rename(c.path(s.File)+".review", c.path(store.PushedFile(s.SessionID))+".review") // few have one
	}
	return c.library()
}

var comparedFilters = []string{
	"", "decision:blocked", "-tool:drop", "tool:dr*", "agent:c* verdict:watch", "-verdict:stable", "outcome:unanswered ben", "outcome:*_error",
	"server:other", "server:crm server:mail", "-server:shop", "owner:ana,cy", "run:leak", "leak", "method:resources/*", "tool:file:*",
	"inv_8f3a91c2", "inv_8f3a* -nothing", "ledger", "since:2026-03-02T15:00", "until:2026-03-02T14:00 owner:ana", "slower:5ms", "maybe",
	"visibility:shared,public", "address:https://shop.example", "-address:*", `"pay inv_8f3a91c2"`, `-"pay inv_8f3a91c2" owner:ana`, `"today pay"`,
	"areles", "DRO", "credent", "-gone", "spl",
	"since:2026-03-01T07:07 until:2026-04-11T23:59", "until:2026-04-01", "-since:2026-03-02T15:00", "since:2026-04-01 until:2026-03-01", "since:1900-01-01",
}

func viewsAreThoseOfTheFiles(c *centre) {
	c.fixture, _ = team(c.T)
	c.on("leak", "crm", "ana").Call("look", `{}`).Say("inv_8f3a91c2").End()
	c.on("leak", "mail", "ana").Call("add", `{"body":"Pay inv_8f3a91c2 today"}`).Say("sent").End()
	c.on("split", "wiki", "ana").Call("look", `{}`).Say("fine").End()
	c.sessions += 24 * 40
	s := c.on("split", "files", "cy").Block("drop", `{}`)
	s.Ask("resources/read", `{"uri":"file:///ledger"}`)
	s.Answer(`{"contents":[{"text":"hidden\u200b"}]}`).End()

	sessions := must(c.library().As(admin).Sessions(c.Context(), Query{})).Sessions
	for _, s := range sessions {
		must(c.in.Append(c.Context(), store.Piece{Session: s.SessionID, Owner: s.Owner, Data: []byte(c.read(s.File)), Live: s.Live}))
		check(c.in.Refresh(c.Context()))
		must(c.in.As(admin).Share(c.Context(), s.SessionID, s.Sharing))
	}
	files := c.reference(sessions)
	for _, user := range []access.User{admin, {Name: "ana", Role: access.Viewer}, {Name: "cy", Role: access.Investigator}} {
		for _, filter := range comparedFilters {
			c.compare(files, user, Query{Filter: filter})
		}
		c.compare(files, user, Query{Offset: 1, Limit: 2})
		c.compare(files, user, Query{Filter: sessions[0].SessionID[:9]})
		c.compare(files, user, Query{Offset: 100})
		c.compare(files, user, Query{Filter: "tool:look", BySession: true})
		c.compare(files, user, Query{Zone: time.FixedZone("Kathmandu", 5*3600+45*60)})
	}
}

func (c *centre) compare(files *Library, user access.User, query Query) {
	c.Helper()
	all := func(r Reader) map[string]string {
		texts := views(c.T, r, query)
		texts["runs"] = string(wire.Marshal(must(r.Runs(c.Context(), query))))
		if r.seesPayloads() {
			texts["search"] = string(wire.Marshal(must(r.Recollect(c.Context(), "gone inv_8f3a91c2 fine kettle saucer", query))))
		}
		return texts
	}
	got := all(c.out.As(user))
	for name, want := range all(files.As(user)) {
		if got[name] != want {
			c.Errorf("%s for %s, with %+v:\n got %s\nwant %s", name, user.Name, query, fromDifference(got[name], want), fromDifference(want, got[name]))
		}
	}
}

// fromDifference returns a text from shortly before where it differs from another.
func fromDifference(text, other string) string {
	same := 0
	for same < len(text) && strings.HasPrefix(other, text[:same+1]) {
		same++
	}
	return wire.Clip(text[max(same-80, 0):], 300)
}

func liveViewsAreThoseOfTheFiles(c *centre) {
	s := c.record("live", "ana", shop)
	files := c.reference([]*Session{{SessionID: s.ID, File: "live"}})
	s.Path = c.path(store.PushedFile(s.ID))
	for _, next := range []func(){
		func() { s.Call("look", `{}`) },
		func() { s.Say("kettle inv_8f3a91c2") },
		func() { s.Call("add", `{"id":"inv_8f3a91c2"}`).Say("added") },
		func() { s.Hold("one", `{"id":"teapot"}`, approval.Open, "") },
		func() { s.Take(approval.Answer{By: "chloe", TimeMs: s.Now.UnixMilli()}).Refuse() },
		func() { s.Call("drop", `{"password":"hunter2-hunter2"}`) },
		func() { s.Say("gone").Block("drop", `{}`).Call("look", `{"q":"saucer"}`) },
	} {
		next()
		// Each piece goes to the other replica.
		c.in, c.out = c.out, c.in
		c.push(s, "ana", true)
		check(c.in.Refresh(c.Context()))
		check(files.Refresh(c.Context()))
		c.compare(files, admin, Query{})
	}
	c.pushWhole(s, "ana")
	check(files.Refresh(c.Context()))
	c.compare(files, admin, Query{})
}
