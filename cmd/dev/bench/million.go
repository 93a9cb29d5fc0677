package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/redact"
	"mcpg/session/proxy/policy"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func init() { benchmarks["million"] = (*bench).million }

// Of each copiesOfEach sessions, one is pushed and the rest are loaded in bulk.
const copiesOfEach = 10

// million times views and searches in a large database.
func (b *bench) million() {
	t := b.startTeam()
	if t == nil {
		return
	}
	name := fmt.Sprintf("%d sessions: ", b.sessions)
	defer func() { b.report(name+"a replica's memory, pushing included", "200 MiB", "%.0f MiB", t.stop()) }()
	pushed := b.sessions / copiesOfEach
	start := time.Now()
	t.pushSessions(pushed)
	b.report(fmt.Sprintf("%spushing %d", name, pushed), "", "%.0f a second", float64(pushed)/time.Since(start).Seconds())
	b.report(name+"the database, with the copies", "", "%d MB", multiply(t.database.URL, copiesOfEach)/1e6)

	admin := t.replicas[1]
	if !strings.Contains(admin.ask("GET", "summary", ""), fmt.Sprintf(`"sessionCount":%d,`, pushed*copiesOfEach)) {
		panic("the library lacks some sessions")
	}
	owner := *admin
	owner.token = must(t.users.Add(access.User{Name: "owner-5", Role: access.Investigator}))
	b.report(name+"each view, for an admin", "200 ms", "%s", timeViews(admin, ""))
	b.report(name+"each view, for the owner of 1 in 40", "200 ms", "%s", timeViews(&owner, ""))
	for _, filter := range []string{"agent:agent-5", "since:24h", "decision:blocked since:7d", "since:30d", "tool:discard", wordAt(5000)} {
		b.report(name+"each view, with `"+filter+"`", "200 ms", "%s", timeViews(admin, filter))
	}
	search := func(served *servedLibrary, ranks ...uint64) string {
		var words []string
		for _, rank := range ranks {
			words = append(words, wordAt(rank))
		}
		return brief(medianOf(3, func() { served.ask("POST", "recollect", fmt.Sprintf(`{"prompt":%q}`, strings.Join(words, " "))) }))
	}
	b.report(name+"a search for three words", "200 ms", "%s; %s for the three commonest; %s and %s for the owner",
		search(admin, 900, 5000, 30_000), search(admin, 0, 1, 2), search(&owner, 900, 5000, 30_000), search(&owner, 0, 1, 2))
}

// timeViews gives the median time of each view, with 100 rows.
func timeViews(served *servedLibrary, filter string) string {
	var times []string
	for _, view := range []string{"summary", "sessions", "runs", "approvals", "priorities", "alerts", "shares", "auth-posture", "sample"} {
		took := medianOf(3, func() { served.ask("GET", view+"?limit=100&filter="+url.QueryEscape(filter), "") })
		times = append(times, view+" "+brief(took))
	}
	return strings.Join(times, ", ")
}

func (t *team) pushSessions(count int) {
	client := pushClient(t.balancer.URL, t.admin)
	now := time.Now()
	var next atomic.Int64
	var pushers sync.WaitGroup
	for range 128 {
		pushers.Go(func() {
			redactor := must(recording.Redaction{}.NewRedactor())
			for n := int(next.Add(1)); n <= count; n = int(next.Add(1)) {
				age := 90 * 24 * time.Hour / time.Duration(count) * time.Duration(count-n)
				must(client.Append(context.Background(), shortSession(n, now.Add(-age), redactor)))
			}
		})
	}
	pushers.Wait()
}

type bufferCloser struct{ bytes.Buffer }

func (*bufferCloser) Close() error { return nil }

// shortSession has two calls and about 30 words. Three sessions make a run, of one of 40 agents with an
// owner each, with 3 of 7 servers. One session in 11 makes a destructive call, and half of those are blocked.
func shortSession(n int, start time.Time, redactor *redact.Redactor) store.Piece {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	ranks := rand.NewZipf(random, 1.1, 2, 50_000)
	header := target.NewHeader("depot", target.Description{Command: "depot"})
	header.Run = fmt.Sprint("run-", n/3)
	header.Agent = fmt.Sprint("agent-", n/3%40)
	header.Server = fmt.Sprint("depot-", n%7)
	header.RecordedAtMs = start.UnixMilli()
	var file bufferCloser
	writer := recording.NewWriter(&file, header, redactor, recording.Hooks{})
	frame := func(direction wire.Direction, body wire.JSON) int64 {
		start = start.Add(20 * time.Millisecond)
		return writer.Append(wire.Frame{Time: start, Direction: direction, Channel: wire.Stdio, Body: string(body)})
	}
	frame(wire.Sent, wire.NewRequest("0", "tools/list", ""))
	frame(wire.Received, wire.NewResult("0", depotTools))
	for _, id := range []wire.JSON{"1", "2"} {
		tool := "lookup"
		if id == "2" && n%11 == 0 {
			tool = "discard"
		}
		params := fmt.Sprintf(`{"name":%q,"arguments":{"id":"item_%08x"}}`, tool, random.Uint32())
		seq := frame(wire.Sent, wire.NewRequest(id, "tools/call", wire.JSON(params)))
		if tool == "discard" && n%2 == 0 {
			writer.Note(policy.Decision{Action: policy.Block, Rule: "discards"}.Note(policy.Place{Frame: seq}, start.UnixMilli()))
		}
		frame(wire.Received, wire.NewResult(id, wire.JSON(fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, zipfText(ranks, 10)))))
	}
	check(writer.Close(nil))
	return store.Piece{Session: header.ID, Owner: fmt.Sprint("owner-", n/3%40), Data: file.Bytes()}
}
