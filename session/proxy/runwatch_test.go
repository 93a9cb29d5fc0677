package proxy

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target"
	"mcpg/target/wire"
)

const noLeaks = "rules: [{name: no-leaks, server: mail, carries: {server: crm}, action: block}]"

// echoing answers each call with its own params.
var echoing = shell(`while read -r line; do printf '%s"result"%s\n' "${line%%\"method\"*}" "${line#*\"params\"}"; done`)

// recorderIn returns a proxy that shares nothing with the others of its run but their library.
func recorderIn(t *testing.T, library, server, rules string, spec target.Spec) *rig {
	options := Options{Library: library, Server: server, Run: "r1", OnNotice: func(string) {}}
	if rules != "" {
		options.Policy = must(policy.Parse(rules))
	}
	return &rig{t: t, Proxy: must(New(spec, options))}
}

func startIn(t *testing.T, library, server, rules string) *piped {
	client := recorderIn(t, library, server, rules, echoing).relay()
	t.Cleanup(func() { client.close() })
	client.say("hello")
	return client
}

func (p *piped) say(text string) wire.JSON {
	return p.ask(toolCall("1", "say", `{"text":`+string(wire.Quote(text))+`}`))
}

func expectAllowed(t *testing.T, answer wire.JSON) {
	t.Helper()
	if strings.Contains(string(answer), "Blocked") {
		t.Errorf("got %s", answer)
	}
}

func TestAResultIsKnownToTheRunBeforeItsClientHasIt(t *testing.T) {
	t.Parallel()
	library := t.TempDir()
	earlier := startIn(t, library, "crm", "")
	earlier.say("old_4711")
	mail := startIn(t, library, "mail", noLeaks)
	later := startIn(t, library, "crm", "")
	url, _ := recorderIn(t, library, "crm", "", upstream(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, wire.NewResult("1", wire.JSON(must(io.ReadAll(r.Body))).Get("params")))
	})).front()
	stranger := recorderIn(t, library, "crm", "", echoing)
	stranger.options.Run = "r2"
	other := stranger.relay()
	defer other.close()

	expectIn(t, mail.say("See old_4711."), `the argument \"text\" holds a value from the result of say on crm`)
	for i := range 90 {
		id := fmt.Sprint("inv_", 70001+i)
		other.say(id)
		expectAllowed(t, mail.say("Pay "+id))
		switch i % 3 {
		case 0:
			earlier.say(id)
		case 1:
			later.say(id)
		default:
			must(io.ReadAll(post(t, url, toolCall("1", "say", `{"id":"`+id+`"}`)).Body))
		}
		expectIn(t, mail.say("Pay "+id), "holds a value")
	}
}

func TestAMaskedValueIsFollowedAndWrittenNowhere(t *testing.T) {
	t.Parallel()
	library := t.TempDir()
	crm, mail := startIn(t, library, "crm", ""), startIn(t, library, "mail", noLeaks)
	token := "ghp_" + "u7Kq2Zr9Xw4Lm8Nv3Bc6Td1Fy5Hs0Jp2GaQe"
	crm.say(token)
	expectAllowed(t, mail.say("About order_5512"))
	expectIn(t, mail.say("Use "+token+"."), "holds a value")
	crm.ask(toolCall("2", "say", `{"password":"hunter22"}`))
	expectAllowed(t, mail.say("Good morning"))
	expectIn(t, mail.say("It is hunter23"), "has a masked value that cannot be compared")
	for _, entry := range must(os.ReadDir(library)) {
		text := string(must(os.ReadFile(filepath.Join(library, entry.Name()))))
		if strings.Contains(text, token) || strings.Contains(text, "hunter22") {
			t.Errorf("%s holds a secret", entry.Name())
		}
	}
}

func TestWhatCannotBeReadCountsAgainstTheCall(t *testing.T) {
	for name, c := range map[string]struct {
		pattern string
		spoil   func(path string) error
		want    string
	}{
		"deleted":   {"*crm*", os.Remove, "cannot be read"},
		"truncated": {"*crm*", func(path string) error { return os.Truncate(path, 10) }, "truncated or replaced"},
		"damaged": {"*crm*", func(path string) error {
			return os.WriteFile(path, append(must(os.ReadFile(path)), "{oops\n"...), 0o600)
		}, "cannot be read"},
		"roster deleted": {".run-*", os.Remove, "was deleted or replaced"},
		"disk full": {".run-*", func(path string) error {
			(&roster{path: path}).markIncomplete()
			return nil
		}, "could not write its recording"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			library := t.TempDir()
			startIn(t, library, "crm", "")
			mail := startIn(t, library, "mail", noLeaks)
			expectAllowed(t, mail.say("order_5512"))
			expect(t, "spoiling", c.spoil(must(filepath.Glob(filepath.Join(library, c.pattern)))[0]), nil)
			expectIn(t, mail.say("order_5512"), c.want)
		})
	}
}

func TestANameOrALineIsFollowedOutOfAText(t *testing.T) {
	t.Parallel()
	library := t.TempDir()
	crm, mail := startIn(t, library, "crm", ""), startIn(t, library, "mail", noLeaks)
	const line = "The chief executive is resigning because of the inquiry."
	crm.say("Name: Maria Gonzalez\n" + line + "\nBest Regards\nSupport")
	expectIn(t, mail.say("Dear Maria Gonzalez, hello"), "holds a value")
	expectIn(t, mail.say("Hi Joe,\n"+line+"\nBye"), "holds a value")
	expectAllowed(t, mail.say("See you soon.\nBest Regards"))
}

func TestOnlyTheRostersOfRunsLongOverAreDeleted(t *testing.T) {
	t.Parallel()
	library := t.TempDir()
	old, own := newRoster(library, "old"), newRoster(library, "r1")
	recent := newRoster(library, "recent").path
	stays := map[string]bool{
		old.path: false, old.incompletePath(): false, own.incompletePath(): true, recent: true, filepath.Join(library, ".run-notes"): true,
	}
	longAgo := time.Now().Add(-2 * rosterLife)
	for path := range stays {
		expect(t, "writing", os.WriteFile(path, nil, 0o600), nil)
		if path != recent {
			expect(t, "dating", os.Chtimes(path, longAgo, longAgo), nil)
		}
	}
	startIn(t, library, "mail", noLeaks)
	for path, want := range stays {
		expect(t, path, exists(path), want)
	}
}

func TestAClientIsToldWhenARuleHidesAToolThatItWasShown(t *testing.T) {
	t.Parallel()
	library := t.TempDir()
	greeting := `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}}`
	server := shell(`read l; echo '` + greeting + `'; while read l; do echo '` + wholeList + `'; done`)
	ops := recorderIn(t, library, "ops", "rules: [{tool: 'exec_*', after: {server: web}, action: hide}]", server).relay()
	defer ops.close()
	expectIn(t, ops.ask(handshake), `"tools":{"listChanged":true}`)
	expect(t, "the first list", ops.ask(listTools), wholeList)
	startIn(t, library, "web", "")
	expectIn(t, must(ops.out.ReadString('\n')), toolsChanged)
	expect(t, "the next list", ops.ask(listTools), publicList)
}

func TestARecorderWithNoLibraryIsInDoubt(t *testing.T) {
	client := newRig(t, echoing, "rules: [{after: {server: web}, action: block}]", nil).relay()
	defer client.close()
	expectIn(t, client.say("hello"), "without --library")
}

const (
	hideShell  = "rules: [{name: no-shell, server: ops, tool: 'exec_*', action: hide}]"
	listTools  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	wholeList  = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"exec_sh"},{"name":"read"}],"nextCursor":"2"}}`
	publicList = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"read"}],"nextCursor":"2"}}`
)

func TestAHiddenToolIsUnlistedAndBlocked(t *testing.T) {
	greeting := `{"jsonrpc":"2.0", "id":0, "result":{"serverInfo":{"name":"ops"}}}`
	r := newRig(t, shell(`read l; echo '`+greeting+`'; read l; echo '`+wholeList+`'; read l; printf rest`), hideShell, nil)
	client := r.relay()
	expect(t, "the greeting", client.ask(`{"jsonrpc":"2.0","id":0,"method":"initialize"}`), wire.JSON(greeting))
	expect(t, "the list", client.ask(listTools), publicList)
	expectIn(t, client.ask(toolCall("2", "exec_sh", "{}")), `no-shell\": the tool is hidden`)
	client.close()
	expect(t, "an unfinished line", string(must(io.ReadAll(client.out))), "rest")
	expect(t, "the story", story(t, r.path), "exec_sh blocked blocked no-shell")
	expectIn(t, string(must(os.ReadFile(r.path))), `"tools":["exec_sh"]`)
}

func TestAHiddenToolIsUnlistedOverHTTP(t *testing.T) {
	r := newRig(t, upstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.Header.Get("Accept"))
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		if r.Header.Get("Accept") == "application/json" {
			fmt.Fprint(zipped, wholeList)
		} else {
			fmt.Fprint(zipped, "id: 7\ndata: "+wholeList+"\n\n")
		}
		_ = zipped.Close()
	}), hideShell, func(o *Options) { o.Server = "ops" })
	url, _ := r.front()
	for accept, want := range map[string]string{"application/json": publicList, "text/event-stream": "id: 7\n" + wire.EventText(publicList)} {
		expect(t, accept, string(must(io.ReadAll(post(t, url, listTools, "Accept", accept).Body))), want)
	}
}
