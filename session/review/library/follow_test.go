package library

import (
	"fmt"
	"os"
	"testing"

	"mcpg/session/proxy/approval"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func TestAFollowedSessionEqualsOneReadWhole(t *testing.T) {
	f := newFixture(t)
	s := f.record("live.jsonl", "ana", target.Description{})
	following := f.library()
	for _, next := range []func(){
		func() { s.Call("look", `{}`) },
		func() { s.Say("kettle inv_8f3a91c2") },
		func() { s.Call("add", `{"id":"inv_8f3a91c2"}`).Say("added") },
		func() { s.Hold("one", `{"id":"teapot"}`, approval.Open, "") },
		func() { s.Call("drop", `{"password":"hunter2-hunter2"}`) },
		func() { s.Say("dropped") },
		func() { s.Block("drop", `{}`) },
		func() { s.Hold("two", `{}`, approval.Denied, "no").Refuse() },
		func() { s.Call("look", `{"q":"saucer"}`) },
		func() { s.End() },
	} {
		next()
		check(following.Refresh(t.Context()))
		got, want := following.As(admin), f.library().As(admin)
		expect(t, views(t, got, Query{}), fmt.Sprint(views(t, want, Query{})))
		for _, word := range []string{"kettle", "teapot", "sauc*", "dropped"} {
			expect(t, f.files(got, word), f.files(want, word))
		}
	}
	expect(t, f.search(following.As(admin), "saucer"), "live.jsonl")
}

func TestALiveFileThatIsCutIsReadAgain(t *testing.T) {
	f := newFixture(t)
	s := f.record("live.jsonl", "ana", target.Description{})
	before := len(f.read("live.jsonl"))
	s.Call("look", `{}`).Say("kettle")
	r := f.library().As(admin)
	expect(t, f.files(r, "kettle"), "live.jsonl")
	check(os.Truncate(f.path("live.jsonl"), int64(before)))
	expect(t, []any{f.files(r, "kettle"), f.files(r, "")}, "[ live.jsonl]")
}

func TestACrashIsInTheAlertsAndTheSearch(t *testing.T) {
	f := newFixture(t)
	s := f.record("s.jsonl", "ana", target.Description{}).Call("look", `{}`)
	s.Writer.Append(wire.Frame{Time: s.Now, Direction: wire.Received, Channel: wire.Stderr, Body: "kettle boiled dry"})
	s.Writer.Note(recording.Exit{Code: 3}.Note(""))
	s.End()
	r := f.library().As(admin)
	alert := must(r.Alerts(t.Context(), Query{})).Alerts[0]
	expect(t, []any{alert.ServerExit.Code, f.search(r, "boiled")}, "[3 s.jsonl]")
}
