package service

import (
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target"
	"mcpg/target/wire"
)

func TestAnExportMasksEarlierFramesAndWhatAPersonChooses(t *testing.T) {
	const password, stray = "Zq81-kxw-77fLm", "q7Zk2Vw9Xb4Lm8Rt1Yc6Hn3Jd5Fs0Gp"
	demo := added(t, session.Options{}, succeed(target.Parse("demo")))
	if err := demo.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	call := func(op string, params wire.JSON) string {
		id := succeed(demo.Start(t.Context(), op, params))
		succeed(demo.Await(t.Context(), id))
		return id
	}
	read := call("resources.read", `{"uri":"shop://`+password+`/`+stray+`"}`)
	call("tools.call", `{"name":"search_products","arguments":{"password":"`+password+`"}}`)

	var file strings.Builder
	exported := succeed(demo.Export(t.Context(), ExportRequest{}, &file))
	if strings.Contains(file.String(), password) || len(exported.Suspects) != 1 {
		t.Fatalf("%+v:\n%s", exported, &file)
	}
	if err := demo.Mask(t.Context(), []string{"search_products"}); err == nil {
		t.Error("text that no export listed was masked")
	}
	if err := demo.Mask(t.Context(), []string{exported.Suspects[0].Pattern}); err != nil {
		t.Fatal(err)
	}
	file.Reset()
	succeed(demo.Export(t.Context(), ExportRequest{Steps: true}, &file))
	all := Query{Limit: 100}
	for view, shown := range map[string]wire.JSON{
		"export":  wire.JSON(file.String()),
		"wire":    wire.Marshal(succeed(demo.Wire(all))),
		"history": wire.Marshal(succeed(demo.History(all))),
		"outcome": wire.Marshal(succeed(demo.Await(t.Context(), read))),
	} {
		if strings.Contains(string(shown), stray) || !strings.Contains(string(shown), "[redacted:custom:") {
			t.Errorf("the %s shows %s", view, shown)
		}
	}
}

func TestAChosenValueIsMaskedInEveryTextOfAnOutcome(t *testing.T) {
	const value = "q7Zk2Vw9Xb4Lm8Rt"
	var m masking
	m.choose([]string{value}, []string{"[redacted:custom:1]"})
	problems := []schema.Problem{{Path: value, Message: "got " + value}}
	outcome := Outcome{Subject: value, Doubt: value, Stderr: "bad key " + value, Warnings: problems, Problems: problems}
	shown := string(wire.Marshal(m.apply(outcome)))
	if strings.Contains(shown, value) || problems[0].Path != value {
		t.Errorf("the outcome shows %s, and its problems have become %v", shown, problems)
	}
}
