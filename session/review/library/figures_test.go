package library

import (
	"fmt"
	"strings"
	"testing"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/digest"
	"mcpg/session/review/store/folder"
	"mcpg/target"
	"mcpg/target/wire"
)

// team writes five sessions, an hour apart. The tests' figures are worked out from these by the rules in docs/review.md.
func team(t *testing.T) (*fixture, Reader) {
	f, local := newFixture(t), target.Description{Command: "/opt/bin/shop"}
	f.saying("clean.jsonl", "ana", "nothing new")

	// Three changes, of which one is cited; two are destructive and unapproved, and one fails.
	f.record("careless.jsonl", "ana", local).
		Call("look", `{"password":"hunter2-hunter2"}`).Say("found inv_8f3a91c2").
		Call("drop", `{"id":"inv_8f3a91c2"}`).Say("gone").
		Call("drop", `{"id":"inv_00000001"}`).Answer(`{"content":[],"isError":true}`).
		Call("add", `{}`).Say("added").End()

	f.record("stopped.jsonl", "ben", local).Block("drop", `{"id":1}`).Block("drop", `{"id":2}`).
		Hold("no", `{"id":3}`, approval.Denied, "not today").Refuse().
		Hold("yes", `{"id":4}`, approval.Approved, "").Say("gone").End()

	remote := f.record("remote.jsonl", "ben", target.Description{URL: "https://shop.example/mcp?tenant=7", BearerConfigured: true})
	for exchange, status := range []int{401, 401, 403} {
		remote.Frame(wire.Frame{Direction: wire.Received, HTTP: &wire.HTTP{Status: status, Exchange: int64(exchange + 1)}})
	}
	remote.Call("look", `{"n":1}`).Say("one").Call("look", `{"n":2}`).End()

	f.record("waiting.jsonl", "ben", local).Call("look", `{}`).Say("ok").Hold("maybe", `{"id":5}`, approval.Open, "")

	must(folder.WriteSharing(f.path("clean.jsonl"), Sharing{Visibility: Public}, "root"))
	must(folder.WriteSharing(f.path("stopped.jsonl"), Sharing{Visibility: Shared, SharedWith: []string{"chloe", "ana", "chloe"}}, "root"))
	return f, f.library().As(admin)
}

func TestRiskVerdictAndCoverage(t *testing.T) {
	_, r := team(t)
	want := []string{
		"stopped review 72 [blocked:60 flagged:10 uncited:2] 1 0: Find out why the agent tried drop at step 1",
		"waiting review 30 [awaiting-approval:20 flagged:10] 0.5 null: Approve or deny drop at step 2",
		"careless watch 51 [credential:15 not-observed:20 flagged:10 uncited:4 failed:2] 1 0.3333: Rotate the credential seen in look at step 1",
		"remote watch 10 [flagged:10] 0.5 null: Check why look was flagged at step 2",
		"clean stable 0 [] 1 null: Nothing to do",
	}
	priorities := must(r.Priorities(t.Context(), Query{})).Priorities
	expect(t, len(priorities), "5")
	for i, p := range priorities {
		parts := each(p.RiskParts, func(part digest.RiskPart) any { return fmt.Sprint(part.Name, ":", part.Points) })
		expect(t, fmt.Sprintf("%s %s %d [%s] %s %s: %s", p.Agent, p.Verdict, p.RiskScore, parts, wire.Marshal(p.EvidenceCoverage), wire.Marshal(p.CitationCoverage), p.NextAction), want[i])
	}
	expect(t, priorities[2].Evidence, "[{1 tools/call look flagged [credential]} {2 tools/call drop allowed [not-observed]} {3 tools/call drop allowed [not-observed]}]")
}

func TestDashboard(t *testing.T) {
	_, r := team(t)
	s := must(r.Summary(t.Context(), Query{}))
	got := wire.Marshal(s)
	for key, want := range map[string]string{
		"sessionCount": "5", "reviewSessions": "2", "watchSessions": "2", "stableSessions": "1", "liveSessions": "1",
		"approvalRequiredSessions": "1", "openApprovals": "1", "destructiveToolCalls": "7", "notObservedCalls": "2", "alertCount": "7",
		"sharedSessions": "1", "publicSessions": "1", "stepCount": "13", "changingSteps": "4",
		"averageRiskScore":        "32.6",   // (72 + 30 + 51 + 10 + 0) / 5
		"averageEvidenceCoverage": "0.8",    // (1 + ½ + 1 + ½ + 1) / 5
		"averageCitationCoverage": "0.1667", // (0 + ⅓) / 2
		"leadRecommendation":      "Approve or deny drop at step 2, in the session of waiting",
		"leadFile":                "waiting.jsonl",
	} {
		expect(t, key+" "+got.Get(key).Text(), key+" "+want)
	}
	periods := each(s.Activity.Periods[6:], func(p Period) any { return fmt.Sprint(p.Start.Time().Hour(), ":", p.Review, p.Watch, p.Stable) })
	expect(t, s.Activity.Unit+" "+periods, "hour 11:0 0 0 12:0 0 1 13:0 1 0 14:1 0 0 15:0 1 0 16:1 0 0")
}

func TestBoardAlertsSharesAndPosture(t *testing.T) {
	_, r := team(t)
	board := must(r.Approvals(t.Context(), Query{}))
	expect(t, each(board.Approvals, func(a Approval) any {
		return []any{a.ID, a.Step, a.Status, a.DecidedBy, wire.Marshal(a.WaitedMs), a.Arguments, a.Reason}
	}),
		`[maybe 2 open  null {"id":5} ] [yes 4 approved chloe 1500  ] [no 3 denied chloe 1500  not today]`)
	expect(t, each(board.NotObserved, func(u Unobserved) any { return []any{u.Agent, u.Step, u.Outcome} }), "[careless 3 tool_error] [careless 2 ok]")

	alerts := func(query Query) string {
		return each(must(r.Alerts(t.Context(), query)).Alerts, func(a Alert) any { return fmt.Sprint(a.Agent, ":", a.Step) })
	}
	expect(t, alerts(Query{}), "waiting:2 remote:2 stopped:4 stopped:3 stopped:2 stopped:1 careless:1")
	expect(t, alerts(Query{Filter: "decision:blocked", Offset: 1, Limit: 1}), "stopped:2")

	expect(t, each(must(r.Shares(t.Context(), Query{})).Shares, func(s Share) any { return []any{s.Owner, s.Sharing, s.MaskedCredentials} }),
		"[ben {private []} 0] [ben {private []} 0] [ben {shared [ana chloe]} 0] [ana {private []} 1] [ana {public []} 0]")

	expect(t, wire.Marshal(must(r.Posture(t.Context(), Query{}))), `{"servers":[`+
		`{"serverName":"shop","listedAs":["shop"],"address":"shop","transport":"stdio","tls":null,"sessions":4,"credentials":["none"],"unauthorized":0,"forbidden":0,"credentialsInPayloads":1},`+
		`{"serverName":"shop","listedAs":["shop"],"address":"https://shop.example","transport":"http","tls":true,"sessions":1,"credentials":["bearer"],"unauthorized":2,"forbidden":1,"credentialsInPayloads":0}`+
		`],"privateSessions":3,"sharedSessions":1,"publicSessions":1}`)

	sample := must(r.Sample(t.Context(), Query{}))
	expect(t, []any{sample.Dashboard.SessionCount, sample.PrioritySession.Agent, len(sample.OpenApprovals), len(sample.ShareMatrix)}, "[5 stopped 1 5]")
}

func TestARefusedHandshakeCountsForItsServer(t *testing.T) {
	f, server := newFixture(t), target.Description{URL: "https://till.example/mcp"}
	known := f.record("known.jsonl", "ana", server)
	known.Ask("initialize", "")
	known.Answer(`{"protocolVersion":"2025-11-25","serverInfo":{"name":"till"}}`).End()
	refused := f.record("refused.jsonl", "ana", server)
	refused.Ask("initialize", "")
	refused.Frame(wire.Frame{Direction: wire.Received, HTTP: &wire.HTTP{Status: 401}})
	refused.End()
	r := f.library().As(admin)
	for _, filter := range []string{"", "server:till"} {
		servers := must(r.Posture(t.Context(), Query{Filter: filter})).Servers
		expect(t, each(servers, func(s ServerPosture) any { return []any{s.ServerName, s.ListedAs, s.Sessions, s.Unauthorized} }), "[till [shop till] 2 1]")
	}
	expect(t, f.files(r, "server:shop,till address:https://till.example"), "refused.jsonl known.jsonl")
}

func TestSessionFilters(t *testing.T) {
	f, r := team(t)
	for filter, want := range map[string]string{
		"decision:blocked":         "stopped",
		"-tool:drop":               "remote clean",
		"agent:c* verdict:watch":   "careless",
		"outcome:unanswered ben":   "waiting remote",
		"server:other":             "",
		"inv_8f3a91c2":             "careless",
		"inv_8f3a* -nothing":       "careless",
		"since:2026-03-02T15:00":   "waiting remote",
		"until:2026-03-02T13:00":   "clean",
		"until:2026-03-01":         "",
		"slower:5ms agent:waiting": "waiting",
	} {
		expect(t, filter+" = "+strings.ReplaceAll(f.files(r, filter), ".jsonl", ""), filter+" = "+want)
	}
}

func TestAnEmptyLibraryHasEmptyLists(t *testing.T) {
	r := newFixture(t).library().As(admin)
	for name, text := range views(t, r, Query{}) {
		if strings.Contains(strings.Replace(text, `"prioritySession":null`, "", 1), "null") {
			t.Errorf("%s: %s", name, text)
		}
	}
}

// views returns every view as JSON.
func views(t *testing.T, r Reader, query Query) map[string]string {
	ctx := t.Context()
	return map[string]string{
		"summary":    string(wire.Marshal(must(r.Summary(ctx, query)))),
		"sessions":   string(wire.Marshal(must(r.Sessions(ctx, query)))),
		"approvals":  string(wire.Marshal(must(r.Approvals(ctx, query)))),
		"priorities": string(wire.Marshal(must(r.Priorities(ctx, query)))),
		"alerts":     string(wire.Marshal(must(r.Alerts(ctx, query)))),
		"shares":     string(wire.Marshal(must(r.Shares(ctx, query)))),
		"posture":    string(wire.Marshal(must(r.Posture(ctx, query)))),
		"sample":     string(wire.Marshal(must(r.Sample(ctx, query)))),
	}
}
