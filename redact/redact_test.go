package redact

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Fake credentials are put together here so that secret scanners pass them by.
const (
	random    = "q7Zr2LmX9vKc4TbN8wYd3HsF6jPg1AeU5oRi0CxB"
	githubPAT = "gh" + "p_" + random
	jwt       = "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxMjM0In0." + random
	keyBegin  = "-----BEGIN RSA " + "PRIVATE KEY-----"
	keyEnd    = "-----END RSA " + "PRIVATE KEY-----"
)

func newRedactor(t testing.TB) *Redactor {
	t.Helper()
	r, err := New(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// expand turns a case written as `a «kind|secret» b` into its input and output.
func expand(template string) (input, want string) {
	numbers := map[string]int{}
	for {
		before, rest, found := strings.Cut(template, "«")
		input, want = input+before, want+before
		if !found {
			return input, want
		}
		var masked string
		masked, template, _ = strings.Cut(rest, "»")
		kind, secret, _ := strings.Cut(masked, "|")
		if numbers[secret] == 0 {
			numbers[secret] = len(numbers) + 1
		}
		input += secret
		want += fmt.Sprintf("[redacted:%s:%d]", kind, numbers[secret])
	}
}

func checkTemplates(t *testing.T, redact func(*Redactor, string) string, templates []string) {
	t.Helper()
	for _, template := range templates {
		input, want := expand(template)
		expect(t, redact(newRedactor(t), input), want)
		expect(t, redact(newRedactor(t), want), want)
	}
}

func TestKnownValues(t *testing.T) {
	r := newRedactor(t)
	r.Learn("bearer", "s3cr/et välue+😀")
	r.Learn("OAuth Token", "abc")
	r.Learn("pin", "12345678")
	for _, c := range [][2]string{
		{`"xs3cr/et välue+😀x"`, `"x[redacted:bearer:1]x"`},
		{`"\u00733cr\/et v\u00e4lue+\ud83d\ude00!"`, `"[redacted:bearer:1]!"`},
		{`?q=s3cr%2Fet+v%C3%A4lue%2B%F0%9F%98%80&a`, `?q=[redacted:bearer:1]&a`},
		{`/s3cr%2fet%20v%C3%A4lue+%F0%9F%98%80`, `/[redacted:bearer:1]`},
		{`abc abcd xabc (abc)`, `[redacted:oauth-token:2] abcd xabc ([redacted:oauth-token:2])`},
		{`{"id":12345678,"12345678":12345678}`, `{"id":12345678,"12345678":"[redacted:pin:3]"}`},
		{`{"page_token":"12345678"}`, `{"page_token":"[redacted:pin:3]"}`},
	} {
		expect(t, r.Frame(c[0]), c[1])
	}
}

func TestOverlappingKnownValues(t *testing.T) {
	r := newRedactor(t)
	r.Learn("inner", "hunter2hunter2")
	r.Learn("outer", "my-hunter2hunter2")
	expect(t, r.Text("my-hunter2hunter2 hunter2hunter2hunter2"), "[redacted:outer:1] [redacted:inner:2]")
}

func TestLearnEnviron(t *testing.T) {
	for _, c := range [][2]string{
		{"GITHUB_TOKEN=abcdefgh", "abcdefgh"},
		{"STRIPE_KEY=abcdefgh", "abcdefgh"},
		{"SECRET_KEY_BASE=abcdefgh", "abcdefgh"},
		{"API_KEY_2=abcdefgh", "abcdefgh"},
		{"PGPASSWORD=abcdefgh", "abcdefgh"},
		{"AUTH=Bearer abcdefgh", "abcdefgh"},
		{"COOKIE=theme=dark; sid=abcdefgh12", "abcdefgh12"},
		{"DATABASE_URL=postgres://app:sword%40fish@db/app", "sword@fish"},
	} {
		r := newRedactor(t)
		r.LearnEnviron([]string{c[0]})
		if got := r.Text("saw " + c[1]); !IsMasked(got) || strings.Contains(got, c[1]) {
			t.Errorf("%s: got %s", c[0], got)
		}
	}
	for _, variable := range []string{
		"PWD=/home/someone", "OLDPWD=/home/someone", "TOKEN_FILE=token.json", "SSH_AUTH_SOCK=agent.1234",
		"TLS_KEY=/etc/tls/key.pem", "USE_AUTH=disabled", "API_KEY=short", "MAX_TOKENS=10000000", "MONKEY=capuchin",
		"PUBLIC_KEY=abcdefgh",
	} {
		r := newRedactor(t)
		r.LearnEnviron([]string{variable})
		_, value, _ := strings.Cut(variable, "=")
		expect(t, r.Text(value), value)
	}
}

func TestLearningFromTrafficIsCapped(t *testing.T) {
	r := newRedactor(t)
	for i := range 2 * maxKnownValues {
		if got := r.Frame(fmt.Sprintf(`{"password":"%d-hunter2"}`, i)); strings.Contains(got, "hunter2") {
			t.Fatal(got)
		}
	}
	if got := len(r.scan.known.kinds); got != maxKnownValues {
		t.Errorf("learnt %d values", got)
	}
}

func TestHeader(t *testing.T) {
	for _, c := range [][2]string{
		{"Authorization", "Bearer «bearer|x»"},
		{"authorization", "Basic «basic|dXNlcjpwYXNz»"},
		{"Authorization", "«authorization|raw»"},
		{"X-Api-Key", "«api-key|k»"},
		{"X-Shop-Token", "«token|abcdefgh»"},
		{"Cookie", "«cookie|a=b; c=d»"},
		{"Location", "https://a.example/?access_token=«token|abc»&state=1"},
		{"Mcp-Session-Id", jwt},
		{"Idempotency-Key", random},
		{"WWW-Authenticate", `Bearer resource_metadata="https://a.example/m", error="invalid_token"`},
		{"Content-Type", "application/json"},
	} {
		checkTemplates(t, func(r *Redactor, value string) string { return r.Header(c[0], value) }, c[1:])
	}
}

// redactWords redacts a command line whose arguments are parted by two spaces.
func redactWords(r *Redactor, line string) string {
	return strings.Join(r.Command(strings.Split(line, "  ")), "  ")
}

func TestCommand(t *testing.T) {
	checkTemplates(t, redactWords, []string{
		"server  --api-key  «api-key|k»  --port  80",
		"server  «token|abcdefgh»  --token=«token|abcdefgh»",
		"server  --password  «password|a=b»",
		"remote  --header  Authorization: Bearer «bearer|abc»  -H  X-Shop-Token:«token|abcdefgh»",
		"docker  -e  DB_PASSWORD=«password|pw»  --env=GH_TOKEN=«token|abcdefgh»  -e  HOME=/root  -e  API_KEY",
		"server  postgres://app:«password|pw»@db/app",
		"server  --token-file  t.json  --key  /etc/k.pem  --no-auth  serve  --max-tokens  10  --password  --verbose",
	})
}

func TestCustomRules(t *testing.T) {
	if _, err := New(nil, []string{"a(b"}); err == nil || !strings.Contains(err.Error(), "a(b") {
		t.Errorf("got %v", err)
	}
	r, err := New([]string{"tax_id", ""}, []string{`ACME-\d+`, `z*`})
	if err != nil {
		t.Fatal(err)
	}
	input, want := expand(`{"id":"ACME-1","ACME-2":"a «custom|ACME-3»","taxId":"«custom|x»","b":"TAX-ID=«custom|y»"}`)
	expect(t, r.Frame(input), want)
}

func TestACustomNameCoversAllUnderIt(t *testing.T) {
	r, err := New([]string{"address"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, r.Frame(`{"address":{"lines":["a",{"zip":7}],"home":true},"city":"b"}`),
		`{"address":{"lines":["[redacted:custom:1]",{"zip":"[redacted:custom:2]"}],"home":true},"city":"b"}`)
	const declared = `{"inputSchema":{"properties":{"address":{"type":"string"}}}}`
	expect(t, r.Frame(declared), declared)
}

func TestReserve(t *testing.T) {
	r := newRedactor(t)
	r.Reserve(7)
	r.Reserve(2)
	expect(t, r.Text("password=x"), "password=[redacted:password:8]")
}

func TestConcurrentUse(t *testing.T) {
	r := newRedactor(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			r.Learn("bearer", random)
			expect(t, r.Frame(`["\n`+random+`"]`), `["\n[redacted:bearer:1]"]`)
		})
	}
	group.Wait()
}

func TestMarkers(t *testing.T) {
	got := Markers("[redacted] [redacted:api-key:12] [redacted:x] [redacted::1] [redacted:a:] [redacted")
	if want := []Marker{{0, 10, "", 0}, {11, 32, "api-key", 12}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTally(t *testing.T) {
	var tally Tally
	expect(t, tally.String(), "nothing was masked")
	tally.Add("[redacted:github-token:3]")
	expect(t, tally.String(), "1 credential masked (1 github-token)")
	tally.Add("[redacted:bearer:1] [redacted:bearer:2] [redacted:bearer:1]")
	expect(t, tally.String(), "3 credentials masked (2 bearer, 1 github-token)")
	if got := tally.ByKind(); !maps.Equal(got, map[string]int{"bearer": 2, "github-token": 1}) {
		t.Errorf("got %v", got)
	}
}

func TestTheTallyDoesNotCallASettingACredential(t *testing.T) {
	var tally Tally
	tally.Add("?team=[redacted:setting:1]")
	expect(t, tally.String(), "1 value masked in a URL or header")
	tally.Add("[redacted:setting:2] [redacted:api_key:3]")
	expect(t, tally.String(), "1 credential masked (1 api_key), and 2 other values in a URL or header")
}
