package session_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/oauth"
	"mcpg/target/wire"
	"mcpg/testdata/protected"
)

func sessionWith(t *testing.T, spec target.Spec, options session.Options) *session.Session {
	t.Helper()
	s, err := session.New(t.Context(), spec, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func signedIn(t *testing.T, server *protected.Server, options session.Options, request oauth.Request) *session.Session {
	t.Helper()
	s := sessionWith(t, target.Spec{URL: server.URL}, options)
	request.Visit = protected.Browse
	if _, err := s.Login(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	return s
}

// callProtected returns a tool's result, or the error's text.
func callProtected(t *testing.T, s *session.Session, tool string) string {
	if err := s.Connect(t.Context()); err != nil {
		return err.Error()
	}
	result, err := s.CallTool(t.Context(), session.Invocation{Name: tool})
	return fmt.Sprint(result, err)
}

func expectText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestLoginStepsUpWithTheSameClientOrANewOne(t *testing.T) {
	for _, portTaken := range []bool{false, true} {
		server := protected.Start(t)
		s := signedIn(t, server, session.Options{SignIn: protected.Browse}, oauth.Request{})
		registrations := 1
		if portTaken {
			saved, _ := os.ReadFile(os.Getenv(oauth.FileVariable))
			if listener, err := net.Listen("tcp", regexp.MustCompile(`//([\d.:]+)/callback`).FindStringSubmatch(string(saved))[1]); err == nil {
				t.Cleanup(func() { _ = listener.Close() })
			}
			registrations = 2
		}
		expectText(t, callProtected(t, s, "write"), "may read write")
		if got := server.Count("/register"); got != registrations {
			t.Errorf("port taken %v: registered %d times", portTaken, got)
		}
	}
}

func TestLoginAfterARefusalAddsItsScope(t *testing.T) {
	s := signedIn(t, protected.Start(t), session.Options{}, oauth.Request{})
	expectText(t, callProtected(t, s, "write"), "--scope 'read write'")
	if _, err := s.Login(t.Context(), oauth.Request{Visit: protected.Browse}); err != nil {
		t.Fatal(err)
	}
	expectText(t, callProtected(t, s, "write"), "may read write")
}

func TestLoginIsRefreshedBeforeItExpiresAndEndsWithItsGrant(t *testing.T) {
	server := protected.Start(t)
	s := signedIn(t, server, session.Options{}, oauth.Request{})
	path := os.Getenv(oauth.FileVariable)
	saved, _ := os.ReadFile(path)
	if err := os.WriteFile(path, regexp.MustCompile(`At": "\d{4}`).ReplaceAll(saved, []byte(`At": "2020`)), 0o600); err != nil {
		t.Fatal(err)
	}
	expectText(t, callProtected(t, s, "whoami"), "may read")
	server.Forget("")
	for range 2 {
		expectText(t, callProtected(t, s, "whoami"), "the saved login has ended (invalid_grant); sign in again with: mcpg inspector login "+server.URL)
	}
	if got := server.Count("refresh_token"); got != 2 {
		t.Errorf("%d refreshes, want one that worked and one that did not", got)
	}
	expectText(t, callProtected(t, sessionWith(t, target.Spec{URL: server.URL}, session.Options{SignIn: protected.Browse}), "whoami"), "may read")
}

func TestLoginWithClientCredentialsRenewsAndStepsUpAlone(t *testing.T) {
	ec, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	rs, _ := rsa.GenerateKey(rand.Reader, 2048)
	_, ed, _ := ed25519.GenerateKey(rand.Reader)
	for _, key := range []crypto.Signer{nil, ec, rs, ed} {
		var public crypto.PublicKey
		request := oauth.Request{ClientCredentials: true, ClientID: protected.ClientID, ClientSecret: protected.ClientSecret}
		if key != nil {
			der, _ := x509.MarshalPKCS8PrivateKey(key)
			public, request.ClientSecret, request.Key = key.Public(), "", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
		}
		server := protected.Start(t, func(s *protected.Server) { s.PublicKey = public })
		s := signedIn(t, server, session.Options{}, request)
		server.Forget("")
		expectText(t, callProtected(t, s, "write"), "may read write")
	}
}

func TestLoginRefusesABadAnswer(t *testing.T) {
	for want, edit := range map[string]func(url.Values){
		"does not repeat the state": func(v url.Values) { v.Set("state", "other") },
		"is from the issuer":        func(v url.Values) { v.Set("iss", v.Get("iss")+"/"); v.Set("error", "access_denied") },
		"lacks the iss":             func(v url.Values) { v.Del("iss") },
		"sign-in: access_denied":    func(v url.Values) { v.Del("code"); v.Set("error", "access_denied") },
	} {
		server := protected.Start(t, func(s *protected.Server) { s.Answer = edit })
		_, err := sessionWith(t, target.Spec{URL: server.URL}, session.Options{}).Login(t.Context(), oauth.Request{Visit: protected.Browse})
		if expectText(t, fmt.Sprint(err), want); server.Count("authorization_code") != 0 {
			t.Errorf("%s: the code was redeemed", want)
		}
	}
}

func TestLoginStaysWithItsServer(t *testing.T) {
	heard := make(chan string, 100)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		heard <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer other.Close()
	server := protected.Start(t, func(s *protected.Server) { s.MovedTo = other.URL })
	callProtected(t, signedIn(t, server, session.Options{}, oauth.Request{}), "whoami")
	callProtected(t, sessionWith(t, target.Spec{URL: other.URL + "/mcp"}, session.Options{}), "whoami")
	if len(heard) == 0 || server.Count("refresh_token") != 0 {
		t.Error("the other origin was not reached, or set off a refresh")
	}
	for len(heard) > 0 {
		if <-heard != "" {
			t.Error("another origin got the token")
		}
	}
	err := sessionWith(t, target.Spec{URL: server.URL, Bearer: "a-wrong-token"}, session.Options{}).Connect(t.Context())
	if !fault.Is(err, fault.AuthRequired) || session.NeedsLogin(err) || len(heard) != 0 {
		t.Errorf("a bearer must take the login's place: %v", err)
	}
}

func TestAuthReportNamesTheStepThatBreaks(t *testing.T) {
	for _, c := range []struct {
		field string
		value wire.JSON
		want  string
	}{
		{"resource", `"http://127.0.0.1/other"`, "resource-metadata: the metadata is for the resource"},
		{"authorization_servers", `[]`, "resource-metadata: the resource metadata lists no"},
		{"issuer", `"http://127.0.0.1/other"`, "issuer-metadata: the metadata names the issuer"},
		{"authorization_endpoint", `"javascript:void(0)"`, "issuer-metadata: the endpoint"},
		{"code_challenge_methods_supported", `["plain"]`, "breaks at pkce"},
	} {
		server := protected.Start(t, func(s *protected.Server) {
			s.Resource, s.Metadata = s.Resource.With(c.field, c.value), s.Metadata.With(c.field, c.value)
		})
		s := sessionWith(t, target.Spec{URL: server.URL}, session.Options{})
		report, err := s.AuthReport(t.Context())
		if expectText(t, report.Summary, c.want); err != nil || report.OK {
			t.Errorf("%s: %+v, %v", c.field, report, err)
		}
		if _, err := s.Login(t.Context(), oauth.Request{Visit: protected.Browse}); !fault.Is(err, fault.Protocol) || server.Count("/register") != 0 {
			t.Errorf("%s: login gave %v", c.field, err)
		}
	}
}

func TestLoginTakesAResourceThatStrictClientsRefuse(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) {
		s.Resource = s.Resource.With("resource", wire.Quote(strings.TrimSuffix(s.URL, "mcp")))
	})
	report, err := signedIn(t, server, session.Options{Browse: true}, oauth.Request{}).AuthReport(t.Context())
	text := fmt.Sprint(report.Steps, err)
	expectText(t, text, "strict-clients warn")
	expectText(t, text, "the server accepts the saved login")
}

func TestAuthReportStartsNoProcess(t *testing.T) {
	report, err := sessionWith(t, target.Spec{Command: "no-such-program"}, session.Options{}).AuthReport(t.Context())
	if err != nil || !report.OK || report.Protected {
		t.Errorf("%+v, %v", report, err)
	}
}
