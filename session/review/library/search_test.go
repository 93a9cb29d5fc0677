package library

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpg/session/review/search"
	"mcpg/target"
)

func TestSearchFindsWordsAsPeopleTypeThem(t *testing.T) {
	f := newFixture(t)
	for _, s := range [][2]string{
		{"plain", "Deleted two invoices for O'Brien & Sons, near the harbour"},
		{"code", "getUserProfile returned ord_7f3a91c2 ❤️lovely"},
		{"order", "ord_29c5e7a0"},
		{"accents", "Café Zoë, ΟΔΟΣ Привет"},
		{"cjk", "请删除发票 テスト 주문 취소"},
	} {
		f.saying(s[0], "ana", s[1])
	}
	r := f.library().As(admin)
	for prompt, want := range map[string]string{
		"who deletes an invoice?":     "plain",
		`"o'brien`:                    "plain",
		"NEAR(zeppelin, 2) AND NOT *": "plain",
		"text:harbour -x ^y {z}":      "plain",
		`"two invoices"`:              "plain",
		`"invoices two"`:              "",
		`"sons near"`:                 "",
		"“SONS,  near” cafe":          "plain",
		`"near the" zeppelin`:         "plain",
		`"zeppelin" harbour`:          "plain",
		"the":                         "plain",
		"profile":                     "code",
		"GETUSERPROFILE":              "code",
		"lovely":                      "code",
		"ord_7f3a91c2":                "code",
		"29c5e7a0":                    "order",
		"ord_00000000":                "",
		"cafe":                        "accents",
		"zoe\u0308":                   "accents",
		"οδός":                        "accents",
		"ПРИВЕТ":                      "accents",
		"发票":                          "cjk",
		"취소":                          "cjk",
		"zeppelin":                    "",
		`'); DROP--`:                  "",
		"?! * \x00":                   "",
	} {
		expect(t, prompt+" = "+f.search(r, prompt), prompt+" = "+want)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune(`"*:^()-_ aB1`)))).Draw(t, "text")
		if found := f.search(r, text+" harbour"); !strings.Contains(found, "plain") && len(text) < 64 && search.NewQuestion(text).Exacts == nil {
			t.Fatalf("found %q", found)
		}
		f.files(r, "x"+strings.NewReplacer(`"`, "", " ", "", ":", "").Replace(text))
	})
}

func TestQuotedTextIsFoundOnlyAsItIsWritten(t *testing.T) {
	f := newFixture(t)
	f.saying("apart", "ana", "Do not drop. Table 4 is free")
	f.saying("escaped", "ana", `{"sql":"DROP  TABLE t","file":"D:\\logs"}`)
	f.record("later", "ana", target.Description{}).
		Call("look", `{}`).Say("a table, a drop").
		Call("look", `{}`).Say("drop a table" + strings.Repeat(" more", 60) + " -> drop table t").End()
	r := f.library().As(admin)
	for filter, want := range map[string]string{
		"drop table": "later escaped apart", `"drop table"`: "later escaped", `-"drop table"`: "apart", `"drop. table"`: "apart",
		`"drop table" agent:esc*`: "escaped", `"table drop"`: "", `"d:\logs"`: "escaped", `"->"`: "later", `"scape"`: "escaped",
	} {
		expect(t, filter+" = "+f.files(r, filter), filter+" = "+want)
	}
	found := must(r.Recollect(t.Context(), `"drop table"`, Query{Filter: "agent:later"}))
	expect(t, each(found.TopSession.Matches, func(m Match) any { return []any{m.Step, m.Snippet} }), "[2 …more more more more more more more -> drop table t]")
}

func TestSearchRanksSessionsAndSteps(t *testing.T) {
	f := newFixture(t)
	padding := strings.Repeat(" more", 20) // as BM25 favours a short session
	f.record("both", "ana", target.Description{}).
		Call("look", `{"n":1}`).Say("a kettle").
		Call("look", `{"n":2}`).Say("a kettle").
		Call("look", `{"n":3}`).Say(strings.Repeat("before ", 7) + "the Kettles\nwere refunded").End()
	f.saying("rare", "ana", "one refund"+padding)
	for _, name := range []string{"common", "commoner", "commonest"} {
		f.saying(name, "ana", "one kettle"+padding)
	}
	found := must(f.library().As(admin).Recollect(t.Context(), "who refunded the kettle", Query{Limit: 2}))
	expect(t, []any{found.Total, found.NextAction, found.TopSession.File, len(found.RankedSessions)}, "[5 Open the session of both at step 3 both 2]")
	expect(t, found.RankedSessions[1].File, "rare")
	expect(t, each(found.TopSession.Matches, func(m Match) any { return []any{m.Step, m.In, m.Snippet, m.Words} }),
		"[3 result …before before before before before the Kettles were refunded [Kettles refunded]] [1 result a kettle [kettle]]")
}
