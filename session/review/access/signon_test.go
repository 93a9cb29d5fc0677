package access

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/testdata/testkit"
)

// redirect is never fetched.
const redirect = "https://team.example/"

// keptSessions is a store whose clock can be put forward.
type keptSessions struct {
	values map[string][]byte
	until  map[string]time.Time
	ahead  time.Duration
}

func (k *keptSessions) Set(_ context.Context, key string, value []byte, until time.Time) error {
	k.values[key] = value
	k.until[key] = until
	return nil
}

func (k *keptSessions) Get(_ context.Context, key string) ([]byte, error) {
	if time.Now().Add(k.ahead).After(k.until[key]) {
		return nil, nil
	}
	return k.values[key], nil
}

func (k *keptSessions) Unset(_ context.Context, key string) error {
	delete(k.values, key)
	return nil
}

func startProvider(t *testing.T) (issuer string) {
	node := testkit.NodeServer(t, "everything")[0]
	cmd := exec.CommandContext(t.Context(), node, filepath.Join(testkit.Root(), "testdata", "peers", "oidc-sign-on.mjs"), redirect)
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has ended it
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "http") {
			return lines.Text()
		}
	}
	t.Fatal("the provider did not start")
	return ""
}

// logIn does a browser's part, and returns the code that it is sent back with.
func logIn(attempt Attempt, name string) string {
	browser := http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if strings.HasPrefix(next.URL.String(), redirect) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	form := must(browser.Get(attempt.URL))
	_ = form.Body.Close()
	back := must(browser.Get(form.Request.URL.String() + "?name=" + name))
	_ = back.Body.Close()
	return must(url.Parse(back.Header.Get("Location"))).Query().Get("code")
}

func TestSigningInThroughARealProvider(t *testing.T) {
	ctx := t.Context()
	settings := "version: 1\noidc:\n  issuer: " + startProvider(t) + "\n  client_id: mcpg\n  roles: {sec-team: approver, engineering: investigator}\n"
	file := fileOf(t, settings)
	rewrite := func(old, replacement string) {
		if err := os.WriteFile(string(file), []byte(strings.Replace(settings, old, replacement, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sessions := &keptSessions{values: map[string][]byte{}, until: map[string]time.Time{}}
	one := &SignOn{File: file, Sessions: sessions}
	other := &SignOn{File: file, Sessions: sessions}
	signIn := func(name string) (string, error) {
		attempt := must(one.Begin(ctx, redirect))
		return other.Finish(ctx, redirect, logIn(attempt, name), attempt.Verifier)
	}
	expectUser := func(what, token, want string) {
		t.Helper()
		user, err := one.Identify(ctx, token)
		got := fmt.Sprint(user)
		if errors.Is(err, ErrUnknownToken) {
			got = "nobody"
		}
		if got != want {
			t.Errorf("%s: got %s (%v), want %s", what, got, err, want)
		}
	}
	expectRefusal := func(err error, want string) {
		t.Helper()
		if !errors.Is(err, ErrSignOn) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	ana := must(signIn("ana"))
	ben := must(signIn("ben"))
	expectUser("the highest role", ana, "{ana@example.com approver}")
	expectUser("one group", ben, "{ben@example.com investigator}")
	expectUser("an unverified address", must(signIn("cy")), "{cy investigator}")
	_, err := signIn("zed")
	expectRefusal(err, "in no group that has a role")
	if strings.Contains(fmt.Sprintf("%s", sessions.values), ana) {
		t.Error("a session's token is stored")
	}

	attempt := must(one.Begin(ctx, redirect))
	_, err = one.Finish(ctx, redirect, logIn(attempt, "ana"), must(one.Begin(ctx, redirect)).Verifier)
	expectRefusal(err, "did not accept the code")
	code := logIn(attempt, "ana")
	must(one.Finish(ctx, redirect, code, attempt.Verifier))
	_, err = one.Finish(ctx, redirect, code, attempt.Verifier)
	expectRefusal(err, "did not accept the code")

	rewrite("engineering: investigator", "")
	expectUser("a group that lost its role", ben, "nobody")
	rewrite("client_id: mcpg", "client_id: mcpg\n  name_claim: email")
	_, err = signIn("cy")
	expectRefusal(err, "has not verified")
	rewrite("client_id: mcpg", "client_id: mcpg-confidential")
	_, err = signIn("ana")
	expectRefusal(err, "invalid_client")
	other.Secret = "the-secret"
	expectUser("with a secret", must(signIn("ana")), "{ana@example.com approver}")

	if err := other.SignOut(ctx, ben); err != nil {
		t.Fatal(err)
	}
	expectUser("signed out", ben, "nobody")
	sessions.ahead = 7 * time.Hour
	expectUser("after 7 hours", ana, "{ana@example.com approver}")
	sessions.ahead = 8 * time.Hour
	expectUser("after 8 hours", ana, "nobody")
}

func TestTheProvidersSettings(t *testing.T) {
	text := string(must(os.ReadFile(filepath.Join(testkit.Root(), "testdata", "frozen", "access-v1-oidc.yaml"))))
	file := fileOf(t, text)
	must(file.Add(User{"ana", Admin}))
	got := fmt.Sprint(*must(file.OIDC()), must(file.Users()))
	if got != "{https://login.example.com mcpg map[engineering:investigator sec-team:approver] [email roles] roles preferred_username 12h0m0s} [{ci recorder} {ana admin}]" {
		t.Errorf("got %s", got)
	}
	got = fmt.Sprint(must(file.AudienceOf("ci")), must(file.Removals()))
	if got != "{false [ana@example.com]} map[ben:2026-09-01 10:00:00.25 +0000 UTC]" {
		t.Errorf("got %s", got)
	}
	for _, c := range []struct{ old, replacement, want string }{
		{"https:", "http:", "issuer must be an https URL"},
		{"client_id: mcpg", "", "client_id is missing"},
		{"client_id", "client_secret", "client_secret"},
		{"approver", "boss", `there is no role "boss"`},
		{"approver", "recorder", "cannot use the page"},
		{"12h", "9999h", "session_lifetime"},
	} {
		_, err := fileOf(t, strings.Replace(text, c.old, c.replacement, 1)).OIDC()
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %s", c.replacement, err, c.want)
		}
	}
}
