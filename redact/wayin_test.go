package redact

import (
	"strings"
	"testing"
)

func TestURL(t *testing.T) {
	checkTemplates(t, (*Redactor).URL, []string{
		"https://a.example/mcp/«key|" + random + "»/sse",
		"https://a.example/s/«key|123e4567-e89b-12d3-a456-426614174000»/mcp",
		"https://a.example/«key|a8Kq2Zx9Lm»",
		"https://a.example/mcp?code=«key|" + random + "%3D%3D»&team=«setting|acme»&transport=sse&debug=true&n=3",
		"https://a.example/mcp?«key|" + random + "»",
		"https://a.example/mcp?version=«key|" + random + "»#k=«setting|words»",
		"https://a.example/mcp?api_key=«api-key|abc»",
		"https://user:«password|password»@a.example/mcp",
		"https://«setting|opensesame»@a.example/mcp",
		"https://a.example/v1/2026-07-28/my-weather-server/.well-known/oauth-protected-resource/mcp",
		"http://127.0.0.1:8080/messages?sessionId=" + random,
	})
}

func TestRequestHeader(t *testing.T) {
	for _, c := range [][2]string{
		{"X-Acme-Access", "«key|" + random + "»"},
		{"X-Acme-Access", "Bearer «bearer|" + random + "»"},
		{"X-Tenant", "«setting|acme»"},
		{"X-Tenant", "«setting|$ecret»"},
		{"Authorization", "SSWS «authorization|" + random + "»"},
		{"Referer", "https://a.example/?next=«setting|home»"},
		{"X-Readonly", "true"},
		{"Accept", "application/json, text/event-stream"},
		{"MCP-Protocol-Version", "2026-07-28"},
		{"Mcp-Session-Id", random},
		{"Mcp-Param-Region", "us-east"},
		{"Last-Event-ID", random},
		{"Traceparent", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"},
	} {
		checkTemplates(t, func(r *Redactor, value string) string { return r.RequestHeader(c[0], value) }, c[1:])
	}
}

func TestOnlyGeneratedValuesAreMaskedElsewhere(t *testing.T) {
	r := newRedactor(t)
	inPath, inQuery, inHeader := random[:20], random[20:], strings.ToLower(random)
	r.URL("https://a.example/" + inPath + "?code=" + inQuery + "&team=marketing")
	r.LearnRequestHeader("X-Acme-Access", "id=7; sig="+inHeader)
	r.RequestHeader("X-Tenant", "engineering")
	expect(t, r.Text(inPath+" "+inQuery+" "+inHeader+" marketing engineering"),
		"[redacted:key:1] [redacted:key:2] [redacted:key:5] marketing engineering")
	expect(t, r.Text("Cannot POST /mcp?x=1&team=marketing."), "Cannot POST /mcp?x=1&team=[redacted:setting:3].")
}

func TestABridgesArgumentsAreTheWayIn(t *testing.T) {
	checkTemplates(t, redactWords, []string{
		"mcp-remote  https://a.example/«key|" + random + "»/sse  --header  X-Acme-Access: «setting|words»  -H  Accept: text/plain",
		"bridge  --url=https://a.example/?code=«setting|abc»  --header=X-Team:«setting|acme»  -h  db:5432",
		"mysql  -p«password|pw»  shop",
		"redis-cli  -a  «password|pw»  -p  6379",
	})
}

func TestSettingsAreNoCredentials(t *testing.T) {
	if HoldsCredential("?team=[redacted:setting:1]") || !HoldsCredential("[redacted:setting:1]/[redacted:key:2]") {
		t.Error("a setting is taken for a credential, or a key is not")
	}
}
