package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// cartServer gives each cart an id of its own process, and lists the tools in tools.json.
const cartServer = `
while read -r line; do
	id=$(echo "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"carts"}}' ;;
	*tools/list*) result="{\"tools\":$(cat tools.json)}" ;;
	*new_cart*) result="{\"content\":[],\"structuredContent\":{\"id\":\"cart_7f3a$$\"}}" ;;
	*cart_7f3a$$*) result='{"content":[]}' ;;
	*) result='{"content":[],"isError":true}' ;;
	esac
	[ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}"
done`

// watchedCarts returns a connected cartServer, and a function that changes its tools and waits for the restart.
func watchedCarts(t *testing.T, tools string) (*Target, func(tools string)) {
	dir := t.TempDir()
	save := func(tools string) {
		if err := os.WriteFile(filepath.Join(dir, "tools.json"), []byte(tools), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save(tools)
	spec := target.Spec{Command: testkit.Need(t, "sh"), Args: []string{"-c", cartServer}, Cwd: dir, ProtocolVersion: "2025-06-18"}
	carts := added(t, session.Options{Watch: []string{dir}}, spec)
	if err := carts.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return carts, func(tools string) {
		before := carts.Status().Connection
		save(tools)
		testkit.Eventually(t, "the server has restarted", func() bool { return carts.Status().Connection > before })
	}
}

func TestASequenceIsSentAgainWithTheNewServersIDs(t *testing.T) {
	carts, restart := watchedCarts(t, "[]")
	call := func(tool string, arguments wire.JSON) wire.JSON {
		return succeed(carts.Run(t.Context(), "", OpCallTool, Params(OpCallTool, tool, arguments)))
	}
	id := call("new_cart", "{}").Get("result", "structuredContent", "id")
	call("broken", "{}")
	call("add", wire.EmptyObject.With("cart", id))
	call("login", `{"password":"hunter2hunter"}`)
	var numbers []int
	for _, entry := range succeed(carts.History(Query{Limit: 10})).Rows {
		numbers = append(numbers, entry.Call)
	}
	restart("[]")

	for _, c := range []struct {
		calls []int
		want  Resent
	}{
		{numbers[:3], Resent{Summary: "Sent 3 calls again; 1 failed, as before."}},
		{numbers[2:3], Resent{Stopped: true, Summary: "Stopped at call 1 of 1, add: the tool reported an error."}},
	} {
		got := succeed(carts.Resend(t.Context(), Resending{c.calls}))
		if got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
	before := carts.Log().CallCount()
	_, err := carts.Resend(t.Context(), Resending{numbers})
	if err == nil || !strings.Contains(err.Error(), "masked value in the call of login") || carts.Log().CallCount() != before {
		t.Errorf("a masked argument must keep the whole sequence back; the error is %v", err)
	}
}

func TestARestartMarksWhatChangedInTheCatalog(t *testing.T) {
	carts, restart := watchedCarts(t, `[{"name":"same"},{"name":"add"},{"name":"old"}]`)
	marks := func() string {
		var text string
		for _, item := range carts.Catalog(t.Context(), CatalogQuery{Fresh: true})[0].Items {
			text += item.Key + ":" + string(item.Change) + " "
		}
		return text
	}
	if got := marks(); got != "same: add: old: " {
		t.Errorf("at first the marks are %s", got)
	}
	restart(`[{"name":"same"},{"name":"add","description":"Adds"},{"name":"total"}]`)
	for range 2 {
		if got := marks(); got != "same: add:changed total:new " {
			t.Errorf("after a restart the marks are %s", got)
		}
	}
	const want = "the server's tools differ from before; new: total; changed: add; gone: old"
	warnings := carts.View().Warnings
	if warnings[len(warnings)-1].Text != want {
		t.Errorf("the warnings are %v", warnings)
	}
}
