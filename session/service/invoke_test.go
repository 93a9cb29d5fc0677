package service_test

import (
	"context"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/wire"
)

// bareSession is what a one-shot verb has: no hub, and no log.
func bareSession(t testing.TB) *session.Session {
	s, err := session.New(t.Context(), target.Spec{Demo: true}, session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

func toolCall(name string, words ...string) service.Request {
	return service.Request{Op: service.OpCallTool, Subject: name, Words: words}
}

func TestInvokeGivesEachStatus(t *testing.T) {
	s := bareSession(t)
	for _, test := range []struct {
		request service.Request
		status  service.Status
		says    string // in the outcome's JSON
	}{
		{toolCall("search_products", "query=7", "max_price=100"), service.StatusOK, `"checked":true,"arguments":{"query":"7","max_price":100}`},
		{toolCall("cancel_order", "id=none"), service.StatusToolError, `"isError":true`},
		{toolCall("list_ordres"), service.StatusProtocolError, `did you mean \"list_orders\"?`},
		{toolCall("search_products", "max_price=cheap"), service.StatusNotSent, "argument max_price"},
		{service.Request{Op: "tools.list"}, service.StatusNotSent, "is not a call"},
		{service.Request{Op: service.OpReadResource, Subject: "shop://policies/returns"}, service.StatusOK, `"contents"`},
		{service.Request{Op: service.OpReadResource, Subject: "shop://nothing"}, service.StatusProtocolError, `"error_data":{"uri":"shop://nothing"}`},
		{service.Request{Op: service.OpGetPrompt, Subject: "reply_to_customer", Words: []string{"id=ord_7f3a91c2"}}, service.StatusOK, `"messages"`},
	} {
		outcome := service.Invoke(t.Context(), s, test.request)
		got := string(wire.Marshal(outcome))
		sent := outcome.DurationMs != nil
		if outcome.Status != test.status || !strings.Contains(got, test.says) || sent == (test.status == service.StatusNotSent) {
			t.Errorf("got %s, want %s with %s", got, test.status, test.says)
		}
		if (outcome.Err() == nil) != outcome.Result.Present() {
			t.Errorf("got the error %v with the result %s", outcome.Err(), outcome.Result)
		}
	}
}

func TestWarningsComeBeforeTheCallIsSent(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := toolCall("count_stock", "seconds=600", "secnds=1")
	request.OnWarning = func(schema.Problem) { cancel() }
	outcome := service.Invoke(ctx, bareSession(t), request)
	if outcome.Status != service.StatusCancelled || len(outcome.Warnings) != 1 {
		t.Errorf("got %+v", outcome)
	}
}

func TestAnAnswerHasOnlyTheResultUnlessSomethingIsWrong(t *testing.T) {
	s := bareSession(t)
	request := toolCall("search_products", "query=nothing")
	outcome := service.Invoke(t.Context(), s, request)
	want := wire.EmptyObject.With("result", outcome.Result)
	if outcome.Answer() != want {
		t.Errorf("got %s, want %s", outcome.Answer(), want)
	}

	request.Definition = &session.Definition{Item: `{"inputSchema":{"required":["id"]},"outputSchema":{"required":["total"]}}`, Doubt: "unlisted"}
	answer := service.Invoke(t.Context(), s, request).Answer()
	if !answer.Get("warnings").IsArray() || !answer.Get("problems").IsArray() || answer.Get("doubt").Str() != "unlisted" {
		t.Errorf("got %s", answer)
	}
}

func TestSearchItemsPutsMatchingKeysFirst(t *testing.T) {
	items := []service.Item{
		{Key: "purge", Description: "Delete every Order", Effect: wire.Destructive},
		{Key: "list_orders", Title: "Sales", Effect: wire.ReadOnly},
		{Key: "shop://7", Title: "Terms", Definition: `{"name":"returns"}`},
	}
	for query, want := range map[string]string{
		"": "purge list_orders shop://7", "ORDER": "list_orders purge", "order sales": "list_orders",
		"destructive": "purge", "returns": "shop://7", "order terms": "",
	} {
		var keys []string
		for _, item := range service.SearchItems(items, query) {
			keys = append(keys, item.Key)
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

// BenchmarkInvoke shows what Invoke adds to the session's own call.
func BenchmarkInvoke(b *testing.B) {
	s := bareSession(b)
	definition, err := s.Lookup(b.Context(), wire.Tools, "search_products")
	if err != nil {
		b.Fatal(err)
	}
	const arguments = `{"query":"grinder"}`
	b.Run("session", func(b *testing.B) {
		for b.Loop() {
			if _, err := s.CallTool(b.Context(), session.Invocation{Name: "search_products", Arguments: arguments, Definition: &definition}); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("invoke", func(b *testing.B) {
		request := service.Request{Op: service.OpCallTool, Subject: "search_products", Arguments: arguments, Definition: &definition}
		for b.Loop() {
			if err := service.Invoke(b.Context(), s, request).Err(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
