package verbs_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"mcpg/testdata/protected"
	"mcpg/testdata/testkit"
)

func expectVerb(t *testing.T, code int, want string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testkit.Mcpg(t), append([]string{"inspector"}, args...)...)
	output, _ := cmd.CombinedOutput()
	if t.Logf("%s", output); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), want) {
		t.Errorf("%v: exit %d, want %d and %q", args, cmd.ProcessState.ExitCode(), code, want)
	}
	return string(output)
}

// loginByPasting is a person whose browser is on another machine.
func loginByPasting(t *testing.T, server *protected.Server) {
	cmd := exec.CommandContext(t.Context(), testkit.Mcpg(t), "inspector", "login", server.URL, "--no-browser")
	keyboard, _ := cmd.StdinPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if address := strings.TrimSpace(lines.Text()); strings.HasPrefix(address, server.Issuer) {
			browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
			response, err := browser.Get(address)
			if err != nil {
				t.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, response.Body)
			fmt.Fprintf(keyboard, "oops\n%s\r\n", response.Header.Get("Location"))
		}
	}
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestLoginToLogout(t *testing.T) {
	server := protected.Start(t)
	expectVerb(t, 3, "mcpg inspector login "+server.URL, "list", server.URL)
	expectVerb(t, 0, "there is no saved login", "auth", server.URL)
	loginByPasting(t, server)
	expectVerb(t, 0, "accepts the saved login", "auth", server.URL, "--wire")

	server.Forget("access")
	var processes sync.WaitGroup
	for range 6 {
		processes.Go(func() { expectVerb(t, 0, "may read", "call", server.URL, "whoami") })
	}
	if processes.Wait(); server.Count("refresh_token") != 1 {
		t.Errorf("%d refreshes, want 1", server.Count("refresh_token"))
	}

	server.Forget("access")
	path := filepath.Join(t.TempDir(), "session.jsonl")
	expectVerb(t, 0, "may read", "call", server.URL, "whoami", "--record", path)
	recorded, _ := os.ReadFile(path)
	if regexp.MustCompile(`(access|refresh)[A-Z2-7]{26}`).Match(recorded) || !strings.Contains(string(recorded), "you are [redacted:") {
		t.Errorf("a token is in the recording:\n%s", recorded)
	}
	expectVerb(t, 0, "may read", "call", "recording:"+path, "whoami")
	expectVerb(t, 0, "needs no sign-in", "auth", "recording:"+path)
	expectVerb(t, 3, "--scope 'read write'", "call", server.URL, "write")

	expectVerb(t, 0, `{"removed":true}`, "logout", server.URL+"/", "--json")
	expectVerb(t, 0, `{"removed":false}`, "logout", server.URL, "--json")
	if expectVerb(t, 3, "auth_required", "list", server.URL, "--json"); server.Count("/revoke") != 1 {
		t.Error("the tokens were not revoked")
	}
}

func TestLoginAsAMachine(t *testing.T) {
	server := protected.Start(t)
	expectVerb(t, 1, "--client-id", "login", server.URL, "--client-credentials")
	t.Setenv("MCPG_INSPECTOR_CLIENT_ID", protected.ClientID)
	expectVerb(t, 1, "secret or key", "login", server.URL, "--client-credentials")
	expectVerb(t, 3, "invalid_client", "login", server.URL, "--client-credentials", "--client-secret", "a-wrong-one")
	t.Setenv("MCPG_INSPECTOR_CLIENT_SECRET", protected.ClientSecret)
	expectVerb(t, 0, "Signed in to", "login", server.URL, "--client-credentials")
	path := filepath.Join(t.TempDir(), "session.jsonl")
	expectVerb(t, 0, "may read write", "call", server.URL, "write", "--record", path)
	expectVerb(t, 0, "may read write", "call", "recording:"+path, "write")
	expectVerb(t, 1, "only an HTTP target", "login", "demo")
}

func TestAWrappedRemoteEntryUsesTheSavedLogin(t *testing.T) {
	server := protected.Start(t)
	library, config := t.TempDir(), filepath.Join(t.TempDir(), "mcp.json")
	entry := fmt.Sprintf(`{"mcpServers":{"far":{"type":"http","url":%q,"oauth":{"clientId":%q,"clientSecret":%q}}}}`,
		server.URL, protected.ClientID, protected.ClientSecret)
	if err := os.WriteFile(config, []byte(entry), 0o600); err != nil {
		t.Fatal(err)
	}
	wrapped := "config:" + config + "#far"
	expectVerb(t, 0, "mcpg inspector login "+server.URL, "wrap", config, "--remote", "--library", library)
	expectVerb(t, 5, "mcpg inspector login "+server.URL, "call", wrapped, "whoami")
	expectVerb(t, 0, "Signed in to", "login", wrapped, "--client-credentials")
	server.Forget("access")
	expectVerb(t, 0, "may read", "call", wrapped, "whoami")
	expectVerb(t, 0, "you are [redacted:", "timeline", library)
	expectVerb(t, 0, `{"removed":true}`, "logout", wrapped, "--json")
}

func TestGatesWithALogin(t *testing.T) {
	server := protected.Start(t)
	expectVerb(t, 3, "mcpg inspector login", "check", server.URL)
	loginByPasting(t, server)
	path := filepath.Join(t.TempDir(), "check.jsonl")
	// This server breaks other rules. The probes that it refuses must not spend the refresh token.
	report := expectVerb(t, 5, `"id":"authorization"`, "check", server.URL, "--json", "--record", path)
	if !regexp.MustCompile(`"id":"authorization",[^}]*"outcome":"pass"`).MatchString(report) || server.Count("refresh_token") != 0 {
		t.Errorf("authorization did not pass, or cost %d refreshes", server.Count("refresh_token"))
	}
	if recorded, _ := os.ReadFile(path); regexp.MustCompile(`access[A-Z2-7]{26}`).Match(recorded) || !strings.Contains(string(recorded), "bad-token") {
		t.Errorf("the recording has a token, or lacks the probes:\n%s", recorded)
	}
	server.Forget("access")
	expectVerb(t, 0, `"whoami"`, "snapshot", server.URL)
}

func TestAuthFailsWhereDiscoveryDoes(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) { s.Resource = "<html>" })
	expectVerb(t, 5, `"ok":false`, "auth", server.URL, "--json")
}
