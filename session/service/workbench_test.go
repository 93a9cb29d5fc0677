package service_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

func connectedDemo(t *testing.T) (*service.Hub, *service.Target) {
	hub := service.NewHub(session.Options{})
	t.Cleanup(func() {
		if err := hub.Close(); err != nil {
			t.Error(err)
		}
	})
	demo, err := hub.Add(t.Context(), target.Spec{Name: "demo", Demo: true})
	if err == nil {
		err = demo.Connect(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return hub, demo
}

func searchFor(t *testing.T, in *service.Target, query string) (string, service.Outcome) {
	id, err := in.Start(t.Context(), "tools.call", wire.JSON(`{"name":"search_products","arguments":{"query":"`+query+`"}}`))
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := in.Await(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return id, outcome
}

func TestCatalog(t *testing.T) {
	_, demo := connectedDemo(t)
	var got []string
	for _, list := range demo.Catalog(t.Context(), service.CatalogQuery{}) {
		item := list.Items[0]
		got = append(got, strings.Join([]string{list.Surface, item.Key, item.Title, string(item.Effect)}, "|"))
	}
	want := "tools|cancel_order||destructive resources|shop://policies/returns|returns-policy| templates|shop://orders/{id}|order| prompts|reply_to_customer||"
	if strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCompose(t *testing.T) {
	_, demo := connectedDemo(t)
	const numbered = `{"type":"object","required":["n"],"properties":{"n":{"type":"number","default":1.50}}}`
	typed := func(text string) schema.State {
		return schema.State{Children: map[string]schema.State{"n": {Mode: schema.ModeValue, Text: text}}}
	}
	for name, test := range map[string]struct {
		draft            service.Draft
		params           string
		errors, warnings int
	}{
		"digits":      {service.Draft{Surface: "tools", Key: "t", Schema: numbered, State: typed("1.10")}, `{"name":"t","arguments":{"n":1.10}}`, 0, 0},
		"missing":     {service.Draft{Surface: "tools", Key: "t", Schema: numbered}, `{"name":"t","arguments":{}}`, 0, 1},
		"unreadable":  {service.Draft{Surface: "tools", Key: "t", Schema: numbered, State: typed("x")}, "", 1, 0},
		"raw":         {service.Draft{Surface: "prompts", Key: "p", JSON: new("{ \"a\": 1e3 }\n")}, `{"name":"p","arguments":{"a":1e3}}`, 0, 0},
		"raw list":    {service.Draft{Surface: "tools", Key: "t", JSON: new("[]")}, "", 1, 0},
		"template":    {service.Draft{Surface: "templates", Key: "x://{id}", JSON: new(`{"id":"a/b"}`)}, `{"uri":"x://a%2Fb"}`, 0, 0},
		"elicitation": {service.Draft{Schema: numbered}, "", 0, 0}, // its default is filled in
	} {
		got := demo.Compose(test.draft)
		if got.Params != test.params || len(got.Errors) != test.errors || len(got.Warnings) != test.warnings {
			t.Errorf("%s: got %s with errors %v and warnings %v", name, got.Params, got.Errors, got.Warnings)
		}
	}
}

func TestOutcomesAreCheckedAndBounded(t *testing.T) {
	_, demo := connectedDemo(t)
	oldest, outcome := searchFor(t, demo, "grinder")
	if !outcome.Checked || outcome.Problems != nil || !outcome.Result.Get("structuredContent", "products").IsArray() {
		t.Errorf("got %+v", outcome)
	}
	demo.Catalog(t.Context(), service.CatalogQuery{})
	history, err := demo.History(service.Query{Limit: 1})
	if err != nil {
		t.Fatal(err)
	}
	if recalled, err := demo.Recall(history.Rows[0].Call); err != nil || !recalled.Checked || recalled.Result != outcome.Result {
		t.Errorf("recalled %+v, %v", recalled, err)
	}
	for range 210 {
		searchFor(t, demo, "kettle")
	}
	if _, err := demo.Await(t.Context(), oldest); !errors.Is(err, service.ErrNotFound) {
		t.Errorf("the oldest outcome is still kept: %v", err)
	}
}

func TestAddFile(t *testing.T) {
	hub, demo := connectedDemo(t)
	searchFor(t, demo, "grinder")
	var file bytes.Buffer
	if _, err := demo.Export(t.Context(), service.ExportRequest{}, &file); err != nil {
		t.Fatal(err)
	}
	added, err := hub.AddFile(t.Context(), "../demo.jsonl", &file)
	if err == nil {
		err = added.Connect(t.Context())
	}
	if err != nil || added.Name() != "demo-2" {
		t.Fatalf("added %v, %v", hub.Views(), err)
	}
	_, miss := searchFor(t, added, "grind")
	if miss.Error == nil || miss.Error.Code != fault.NotRecorded || miss.Nearest != `{"query":"grinder"}` {
		t.Errorf("got %+v", miss)
	}
	if err := hub.Remove("demo-2"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(added.Description().Path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file outlives its target: %v", err)
	}
	if _, err := hub.AddFile(t.Context(), "notes.txt", strings.NewReader("hello")); err == nil || !strings.Contains(err.Error(), "recording notes.txt:") {
		t.Errorf("got %v", err)
	}
}
