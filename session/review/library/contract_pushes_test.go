package library

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/wire"
)

var shop = target.Description{Command: "shop"}

func aSessionCanOnlyGrow(c *centre) {
	s := c.record("a", "claimed", shop).Call("look", `{}`).Say("one")
	c.push(s, "ana", true)
	first := []byte(c.read("a"))
	at := store.Position{}.After(first)
	for _, refused := range []struct {
		piece store.Piece
		want  error
	}{
		{store.Piece{Owner: "ana", Data: first}, store.ErrPosition},
		{store.Piece{Owner: "ana", At: store.Position{Size: at.Size, Sum: at.Sum + 1}, Data: first}, store.ErrPosition},
		{store.Piece{Owner: "ana", At: at.After(first), Data: first}, store.ErrPosition},
		{store.Piece{Owner: "ben", Data: first}, store.ErrTaken},
		{store.Piece{Owner: "ben", At: at, Data: first}, store.ErrTaken},
	} {
		refused.piece.Session = s.ID
		position, err := c.out.Append(c.Context(), refused.piece)
		if !errors.Is(err, refused.want) || errors.Is(err, store.ErrPosition) && position != at {
			c.Errorf("got %v and %v, want %v", position, err, refused.want)
		}
	}
	c.await(c.rows, "[a ana 1 true]")
	c.pushWhole(s.Call("look", `{}`).Say("two"), "ana")
	c.await(c.rows, "[a ana 2 false]")
	expect(c.T, c.stored(s.ID), c.read("a"))
}

func aPieceSentTogetherGoesOnce(c *centre) {
	id := c.saying("a", "ana", "kettle")
	var at store.Position
	for line := range strings.Lines(c.read("a")) {
		var taken atomic.Int32
		var senders sync.WaitGroup
		for _, replica := range []*Library{c.in, c.out, c.in, c.out} {
			senders.Go(func() {
				_, err := replica.Append(c.Context(), store.Piece{Session: id, Owner: "ana", At: at, Data: []byte(line), Live: true})
				if err == nil {
					taken.Add(1)
				}
			})
		}
		senders.Wait()
		expect(c.T, taken.Load(), "1")
		at = at.After([]byte(line))
	}
	must(c.in.Append(c.Context(), store.Piece{Session: id, Owner: "ana", At: at}))
	c.await(c.rows, "[a ana 1 false]")
	expect(c.T, c.stored(id), c.read("a"))
}

func anyBytesSurvive(c *centre) {
	const odd = "a\x00b'%_\\😀"
	long := strings.Repeat("long", 3000)
	c.run = odd
	c.server = odd
	s := c.record("odd", "", shop).Call(odd, `{"\u0000":"\ud800"}`).Say("kettle\x00teapot "+long).Block(long, `{}`)
	s.Ask("resources/read", wire.EmptyObject.With("uri", wire.Quote("file:///"+long)))
	s.Answer(`{"contents":[]}`).Hold(odd, `{"a":"\u0000"}`, approval.Denied, odd).Refuse()
	s.Frame(wire.Frame{Direction: wire.Received, Body: "\xff\xfe\x00 no JSON"})
	s.End()
	// Bytes that the writer would have escaped.
	c.write("odd", strings.Replace(c.read("odd"), "no JSON", "\xff\xc0", 1))
	c.push(s, "zoë", false)
	c.await(c.rows, "[odd zoë 4 false]")
	expect(c.T, c.stored(s.ID), c.read("odd"))

	r := c.out.As(admin)
	row := must(r.Session(c.Context(), s.ID))
	local := must(c.library().As(admin).Session(c.Context(), s.ID))
	expect(c.T, []string{row.ServerName, row.RunID}, fmt.Sprint([]string{local.ServerName, local.RunID}))
	expect(c.T, must(r.Approvals(c.Context(), Query{})).Approvals[0].Reason, odd)
	for _, filter := range []string{"teapot", "tool:a\x00b*", `"b'%_"`, "tool:file:///long*", "owner:ZOË"} {
		expect(c.T, filter+c.files(r, filter), filter+store.PushedFile(s.ID))
	}
	expect(c.T, []string{c.files(r, "tool:a_b*"), c.files(r, "tool:%"), c.files(r, `"';--"`)}, "[  ]")
	expect(c.T, c.search(r, "\x00teapot\xff"), store.PushedFile(s.ID))
}

func whatIsNoRecordingIsListed(c *centre) {
	must(c.in.Append(c.Context(), store.Piece{Session: "broken", Owner: "ana", Data: []byte("not\x00JSON\n{}\n")}))
	c.pushWhole(c.record("a", "ana", shop), "ana")
	unreadable := func() any {
		return each(must(c.out.As(admin).Sessions(c.Context(), Query{})).Unreadable, func(u Unreadable) any { return u.File })
	}
	c.await(unreadable, "pushed/broken.jsonl")
	c.await(c.rows, "[a ana 0 false]")
	check(c.in.DeleteOlder(c.Context(), time.Now().Add(time.Hour)))
	c.await(unreadable, "")
}

func aSilentSessionEnds(c *centre) {
	patient := c.in
	c.in = c.connect(Options{LiveFor: 50 * time.Millisecond})
	s := c.record("a", "ana", shop).Hold("maybe", `{}`, approval.Open, "")
	c.push(s, "ana", true)
	c.await(c.rows, "[a ana 1 false]")
	expect(c.T, len(must(c.out.As(admin).OpenApprovals(c.Context()))), "0")

	// Its recorder comes back.
	c.in = patient
	c.pushWhole(s.Call("look", `{}`).Say("back"), "ana")
	c.await(c.rows, "[a ana 2 false]")
}

func aLiveTimelineGrows(c *centre) {
	s := c.on("job", "crm", "ana")
	r := c.out.As(admin)
	shown := func() any {
		var inSession, inRun service.Page[timeline.Row]
		sessionErr := r.WithTarget(c.Context(), s.ID, func(t *service.Target) (err error) {
			check(t.Log().Index(c.Context()))
			inSession, err = t.Steps(service.Query{Limit: 10})
			return err
		})
		runErr := r.WithRun(c.Context(), "job", func(t *service.Timeline) (err error) {
			inRun, err = t.Steps(service.Query{Limit: 10})
			return err
		})
		return []any{inSession.Total, inRun.Total, errors.Join(sessionErr, runErr)}
	}
	for n := 1; n <= 3; n++ {
		c.push(s.Call("look", `{}`).Say("more"), "ana", true)
		c.await(shown, fmt.Sprint([]any{n, n, nil}))
	}
}

func aSessionReplays(c *centre) {
	s := c.record("a", "ana", shop)
	s.Ask("initialize", `{"protocolVersion":"2025-11-25"}`)
	s.Answer(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}`)
	id := c.pushWhole(s.Call("look", `{"n":1}`).Say("kettle"), "ana")
	run := must(c.in.As(admin).StartReplay(c.Context(), id, "tools.call", `{"name":"look","arguments":{"n":1}}`))
	outcome := must(c.out.As(admin).AwaitReplay(c.Context(), id, run))
	expect(c.T, []any{outcome.Result, outcome.Error}, `[{"content":[{"type":"text","text":"kettle"}]} <nil>]`)
	_, err := c.out.As(admin).AwaitReplay(c.Context(), id, "none")
	expect(c.T, errors.Is(err, service.ErrNotFound), "true")
}

func aMaskedValueStaysMasked(c *centre) {
	const stray = "q7Zk2mVx9Lp4Rt8Wn3Bc6Yd1Hs5Gf0Ja"
	id := c.pushWhole(c.record("a", "ana", shop).Call("look", `{}`).Say("found "+stray), "ana")
	export := func(l *Library, out io.Writer) (exported service.Exported) {
		check(l.As(admin).WithTarget(c.Context(), id, func(t *service.Target) (err error) {
			exported, err = t.Export(c.Context(), service.ExportRequest{}, out)
			return err
		}))
		return exported
	}
	must(c.out.As(admin).Mask(c.Context(), id, []string{export(c.in, io.Discard).Suspects[0].Pattern}))
	var text strings.Builder
	export(c.in, &text)
	expect(c.T, []bool{strings.Contains(text.String(), "found"), strings.Contains(text.String(), stray)}, "[true false]")

	must(c.out.As(admin).Delete(c.Context(), id))
	expect(c.T, len(must(c.out.Get(c.Context(), maskKey(id, 0)))), "0")
}

func aHeldCallIsAnswered(c *centre) {
	s := c.record("a", "ana", shop).Hold("maybe", `{"id":5}`, approval.Open, "")
	c.push(s, "ana", true)
	r := c.out.As(access.User{Name: "ana", Role: access.Approver}).Audited()
	c.await(func() any {
		return each(must(r.OpenApprovals(c.Context())), func(a Approval) any { return a.Arguments })
	}, `{"id":5}`)

	decided := make(chan any, 1)
	go func() {
		row, err := r.Decide(c.Context(), "maybe", true, "fine")
		decided <- []any{row.Status, row.DecidedBy, err}
	}()
	c.await(func() any { return len(must(c.in.Answers(c.Context(), s.ID, "ana"))) }, "1")
	_, err := c.in.Answers(c.Context(), s.ID, "ben")
	expect(c.T, errors.Is(err, store.ErrTaken), "true")

	c.push(s.Take(must(c.in.Answers(c.Context(), s.ID, "ana"))[0]), "ana", true)
	expect(c.T, <-decided, "[approved ana <nil>]")
	expect(c.T, c.events(store.EventMatch{Action: "approve"}), "ana:approve")
}

func aDeletedSessionIsGone(c *centre) {
	kept := c.pushWhole(c.record("kept", "ana", shop).Call("look", `{}`).Say("kettle"), "ana")
	before := views(c.T, c.out.As(admin), Query{})
	s := c.record("gone", "ana", shop).Block("drop", `{}`).Call("look", `{}`).Say("kettle teapot")
	c.push(s, "ana", true)
	c.await(c.rows, "[gone ana 2 true] [kept ana 1 false]")

	_, err := c.in.As(access.User{Name: "ana", Role: access.Approver}).Delete(c.Context(), s.ID)
	expect(c.T, errors.Is(err, access.ErrForbidden), "true")
	must(c.out.As(admin).Audited().Delete(c.Context(), s.ID))
	expect(c.T, views(c.T, c.in.As(admin), Query{}), fmt.Sprint(before))
	expect(c.T, c.search(c.in.As(admin), "kettle teapot"), store.PushedFile(kept))
	expect(c.T, c.events(store.EventMatch{SessionID: s.ID}), "root:delete")
	_, err = c.in.Append(c.Context(), store.Piece{Session: s.ID, Owner: "ana", Data: must(os.ReadFile(s.Path))})
	expect(c.T, errors.Is(err, store.ErrDeleted), "true")
}

func retentionDeletesWhatIsOld(c *centre) {
	c.pushWhole(c.record("old", "ana", shop), "ana")
	c.push(c.record("running", "ana", shop), "ana", true)
	long := c.record("long", "ana", shop)
	long.Now = long.Now.Add(24 * time.Hour)
	c.pushWhole(long.Call("look", `{}`).Say("late"), "ana")
	c.sessions += 24
	c.pushWhole(c.record("new", "ana", shop), "ana")
	check(c.in.Refresh(c.Context()))
	check(c.in.DeleteOlder(c.Context(), noon.Add(12*time.Hour)))
	c.await(c.rows, "[new ana 0 false] [long ana 1 false] [running ana 0 true]")
	expect(c.T, c.events(store.EventMatch{}), "(retention):delete")
}

// events lists who did what, the newest first.
func (c *centre) events(match store.EventMatch) string {
	log := must(c.out.As(admin).Audit(c.Context(), match, Query{}))
	return each(log.Events, func(event AuditEvent) any { return event.User + ":" + string(event.Action) })
}

func theAuditLogSaysWhoDidWhat(c *centre) {
	id := c.pushWhole(c.record("a", "ana", shop).Call("look", `{}`).Say("kettle"), "ana")
	as := func(name string, role access.Role) Reader {
		return c.in.As(access.User{Name: name, Role: role}).Audited()
	}
	must(as("root", access.Admin).Share(c.Context(), id, Sharing{Visibility: Public}))
	must(steps(c.T, as("vic", access.Viewer), id, ""))
	must(steps(c.T, as("ivy", access.Investigator), id, ""))
	must(steps(c.T, as("ivy", access.Investigator), id, ""))
	c.search(as("sam", access.Investigator), "kettle")
	check(as("ivy", access.Investigator).NoteExport(c.Context(), id))
	expect(c.T, c.events(store.EventMatch{}), "ivy:export sam:search ivy:view root:share")
	expect(c.T, c.events(store.EventMatch{User: "ivy", SessionID: id}), "ivy:export ivy:view")
	page := must(c.out.As(admin).Audit(c.Context(), store.EventMatch{}, Query{Offset: 3, Limit: 5}))
	expect(c.T, []any{page.Total, len(page.Events), page.Events[0].Detail}, "[4 1 public]")
	_, err := as("ana", access.Approver).Audit(c.Context(), store.EventMatch{}, Query{})
	expect(c.T, errors.Is(err, access.ErrForbidden), "true")
}

func keysAreSharedAndExpire(c *centre) {
	ctx, later := c.Context(), time.Now().Add(time.Hour)
	expect(c.T, []bool{must(c.in.Claim(ctx, "k", []byte("a\x00"), later)), must(c.out.Claim(ctx, "k", nil, later))}, "[true false]")
	expect(c.T, string(must(c.out.Get(ctx, "k"))), "a\x00")
	check(c.in.Set(ctx, "k", []byte("b"), time.Now().Add(-time.Second)))
	expect(c.T, []bool{must(c.out.Get(ctx, "k")) == nil, must(c.out.Claim(ctx, "k", nil, later)), must(c.in.Get(ctx, "k")) == nil}, "[true true false]")
	check(c.out.Unset(ctx, "k"))
	expect(c.T, must(c.in.Get(ctx, "k")) == nil, "true")
}
