package session_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/oauth"
	"mcpg/testdata/testkit"
)

// startOIDCProvider returns the URL of a server whose issuer is npm's oidc-provider.
func startOIDCProvider(t *testing.T) string {
	peers := filepath.Join(testkit.Root(), "testdata", "peers")
	if _, err := os.Stat(filepath.Join(peers, "node_modules", "oidc-provider")); err != nil {
		testkit.Missing(t, "oidc-provider, which make test installs,")
	}
	cmd := exec.CommandContext(t.Context(), testkit.Need(t, "node"), filepath.Join(peers, "oidc-issuer.mjs"))
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	lines := bufio.NewScanner(stdout)
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "http://") {
			return lines.Text()
		}
	}
	t.Fatal("oidc-issuer.mjs printed no URL")
	return ""
}

func browseWithCookies(address string) {
	jar, _ := cookiejar.New(nil) // it cannot fail
	browser := http.Client{Jar: jar}
	response, err := browser.Get(address)
	if err == nil {
		_ = response.Body.Close()
	}
}

// expireTokens ends every access token, and returns how many refreshes there have been.
func expireTokens(t *testing.T, serverURL string) string {
	response, err := http.Post(strings.TrimSuffix(serverURL, "/mcp")+"/expire", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	refreshes, _ := io.ReadAll(response.Body)
	return string(refreshes)
}

func TestLoginRefreshAndLogoutAtOIDCProvider(t *testing.T) {
	t.Setenv(oauth.FileVariable, filepath.Join(t.TempDir(), "logins.json"))
	serverURL := startOIDCProvider(t)
	options := session.Options{OnWarning: func(text string) { t.Errorf("warning: %s", text) }}
	s := sessionWith(t, target.Spec{URL: serverURL}, options)
	summary, err := s.Login(t.Context(), oauth.Request{Visit: browseWithCookies})
	if err != nil || !summary.Refreshable {
		t.Fatalf("%+v, %v", summary, err)
	}
	// The second refresh works only if the rotated refresh token was saved.
	for _, refreshes := range []string{"0", "1", "2"} {
		expectText(t, callProtected(t, s, "whoami"), "ana may use tools")
		if got := expireTokens(t, serverURL); got != refreshes {
			t.Errorf("%s refreshes, want %s", got, refreshes)
		}
	}
	removed, err := s.Logout(t.Context())
	if err != nil || !removed {
		t.Errorf("logout gave %v, %v", removed, err)
	}
	expectText(t, callProtected(t, s, "whoami"), "sign in with")
}
