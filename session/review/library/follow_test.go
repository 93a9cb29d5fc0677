package library

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"mcpg/session/proxy/approval"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func TestAFollowedSessionEqualsOneReadWhole(t *testing.T) {
	f := newFolder(t)
	s := f.record("live.jsonl", "ana", target.Description{})
	following := f.library()
	first, _ := following.followed.take("live.jsonl")
	following.followed.put("live.jsonl", first)
	for i, next := range []func(){
		func() { s.call("look", `{}`) },
		func() { s.say("kettle inv_8f3a91c2") },
		func() { s.call("add", `{"id":"inv_8f3a91c2"}`).say("added") },
		func() { s.hold("one", `{"id":"teapot"}`, approval.Open, "") },
		func() { s.call("drop", `{"password":"hunter2-hunter2"}`) },
		func() { s.say("dropped") },
		func() { s.block("drop", `{}`) },
		func() { s.hold("two", `{}`, approval.Denied, "no").refuse() },
		func() { s.call("look", `{"q":"saucer"}`) },
		func() { s.end() },
	} {
		next()
		check(following.Refresh(t.Context()))
		got, want := following.As(admin), f.library().As(admin)
		expect(t, views(t, got, Query{}), fmt.Sprint(views(t, want, Query{})))
		for _, word := range []string{"kettle", "teapot", "sauc*", "dropped"} {
			expect(t, f.files(got, word), f.files(want, word))
		}
		if still := following.followed.files["live.jsonl"]; i < 9 && still.digester != first.digester {
			t.Fatalf("after change %d the file was read from its start", i)
		}
	}
	expect(t, []any{following.followed.names(), f.search(following.As(admin), "saucer")}, "[[] live.jsonl]")
}

func TestALiveFileThatIsCutIsReadAgain(t *testing.T) {
	f := newFolder(t)
	s := f.record("live.jsonl", "ana", target.Description{})
	before := len(f.read("live.jsonl"))
	s.call("look", `{}`).say("kettle")
	r := f.library().As(admin)
	expect(t, f.files(r, "kettle"), "live.jsonl")
	check(os.Truncate(f.path("live.jsonl"), int64(before)))
	expect(t, []any{f.files(r, "kettle"), f.files(r, "")}, "[ live.jsonl]")
}

func TestACrashIsInTheAlertsAndTheSearch(t *testing.T) {
	f := newFolder(t)
	s := f.record("s.jsonl", "ana", target.Description{}).call("look", `{}`)
	s.writer.Append(wire.Frame{Time: s.now, Direction: wire.Received, Channel: wire.Stderr, Body: "kettle boiled dry"})
	s.writer.Note(recording.Exit{Code: 3}.Note(""))
	s.end()
	r := f.library().As(admin)
	alert := must(r.Alerts(t.Context(), Query{})).Alerts[0]
	expect(t, []any{alert.ServerExit.Code, f.search(r, "boiled")}, "[3 s.jsonl]")
}

func TestWordsSurviveMergesAndReplacement(t *testing.T) {
	f := newFolder(t)
	r := f.library().As(admin)
	var many strings.Builder
	for n := range 1500 { // several blocks
		fmt.Fprintf(&many, "w%04d ", n)
	}
	for n := range mostSmallSegments + 3 {
		f.saying(fmt.Sprint(n, ".jsonl"), "ana", fmt.Sprint(many.String(), "only", n, "x"))
		check(r.library.Refresh(t.Context()))
	}
	var segments int
	check(r.library.index.db.QueryRow(`SELECT count(*) FROM segments`).Scan(&segments))
	expect(t, []any{segments, f.files(r, "only3x"), f.files(r, "only18*"), f.files(r, "zzz"), f.files(r, "w1500")}, "[3 3.jsonl 18.jsonl  ]")
	for _, word := range []string{"w0000", "w0777", "w1499", "w1*"} {
		expect(t, len(strings.Fields(f.files(r, word))), fmt.Sprint(mostSmallSegments+3))
	}
	replaced := r.library.files["3.jsonl"]
	check(r.library.index.store([]reading{{replaced, wordParts{"other#0"}}}))
	expect(t, []any{f.files(r, "only3x"), f.files(r, "other")}, "[ 3.jsonl]")
}
