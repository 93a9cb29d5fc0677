package apps_test

import (
	"slices"
	"strings"
	"testing"

	"mcpg/session/apps"
	"mcpg/target/wire"
)

const appType = `"mimeType":"text/html;profile=mcp-app"`

func TestRead(t *testing.T) {
	for contents, want := range map[string]string{
		`{"uri":"ui://a",` + appType + `,"text":"\ufeff<p>"}`:                        "<p>",
		`{"uri":"ui://a","mimeType":"text/html; profile=\"mcp-app\"","blob":"PHA+"}`: "<p>",
		`{"uri":"ui://b"},{"uri":"ui://a",` + appType + `,"text":"<p>"}`:             "<p>",
		``: "the server answered for ui://a with no contents",
		`{"uri":"ui://a","mimeType":"text/html","text":"<p>"}`: `ui://a has the mimeType "text/html", and an app's must be "text/html;profile=mcp-app"`,
		`{"uri":"ui://a",` + appType + `}`:                     "ui://a has neither text nor a blob",
		`{"uri":"ui://a",` + appType + `,"blob":"<p>"}`:        "ui://a has a blob that is not base64: illegal base64 data at input byte 0",
	} {
		app, err := apps.Read("ui://a", wire.JSON(`{"contents":[`+contents+`]}`), "", "localhost:7846")
		got := app.HTML
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", contents, got, want)
		}
	}
}

func TestTheContentsOwnDomainsReplaceThoseOfTheList(t *testing.T) {
	const listed = `{"_meta":{"ui":{"csp":{"connectDomains":["https://listed.test"]}}}}`
	for meta, want := range map[string]apps.Domain{
		`{}`: {Use: apps.Connect, Source: "https://listed.test"},
		`{"ui":{"csp":{"frameDomains":["https://own.test"]}}}`: {Use: apps.Frame, Source: "https://own.test"},
		`{"ui":{"csp":{"frameDomains":"https://own.test"}}}`:   {Use: apps.Frame, Source: "https://own.test", Refusal: "it must be in a list"},
	} {
		result := wire.JSON(`{"contents":[{` + appType + `,"text":"<p>","_meta":` + meta + `}]}`)
		app, err := apps.Read("ui://a", result, listed, "localhost:7846")
		if err != nil || !slices.Equal(app.Domains, []apps.Domain{want}) {
			t.Errorf("%s gave %v and %v, want %v", meta, app.Domains, err, want)
		}
	}
}

func TestOnlyDomainsOtherThanTheInspectorCanBeAllowed(t *testing.T) {
	for _, test := range []struct {
		pageHost         string
		allowed, refused []string
	}{
		{
			"127.0.0.1:7846",
			[]string{"https://api.example.com", "cdn.example.com/lib/", "wss://*.example.com:*", "http://localhost:3000", "http://127.0.0.1", "https://example.com:7846"},
			[]string{
				"", "*", "https:", "https://*", "data:", "'self'", "'unsafe-eval'", "ftp://a.test", "a.test b.test", "a.test;sandbox", "a.test/,b", "a.test\n", `a.test/"`,
				"http://127.0.0.1:7846", "ws://LOCALHOST:7846/api/", "localhost:*", "*.localhost:7846", "127.0.0.1:07846", "0.0.0.0:7846",
				"127.1:7846", "*.0.0.1:7846", "0x7f000001:*", strings.Repeat("a", 301),
			},
		},
		{
			"Tools.Example.com",
			[]string{"https://api.example.com", "https://tools.example.com:8443"},
			[]string{"tools.example.com", "https://tools.example.com:443", "https://*.example.com", "*.com:*"},
		},
	} {
		for _, source := range slices.Concat(test.allowed, test.refused) {
			policy, err := apps.NewPolicy(map[apps.Use][]string{apps.Connect: {source}}, test.pageHost)
			got := err == nil && strings.Contains(policy.Content, "; connect-src "+source+";")
			if got != slices.Contains(test.allowed, source) {
				t.Errorf("on %s, %q gave %q and %v", test.pageHost, source, policy.Content, err)
			}
		}
	}
}

func TestNoAllowedDomainTakesAForm(t *testing.T) {
	allowed := map[apps.Use][]string{}
	for _, use := range apps.Uses {
		allowed[use] = []string{"https://shop.example"}
	}
	policy, err := apps.NewPolicy(allowed, "127.0.0.1:6274")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(policy.Content, "; form-action 'none';") {
		t.Errorf("the policy is %q", policy.Content)
	}
}
