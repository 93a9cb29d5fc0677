package session_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/oauth"
	"mcpg/target/wire"
	"mcpg/testdata/protected"
)

// tryLogin signs in with a session of its own, as the verb does.
func tryLogin(t *testing.T, server *protected.Server, request oauth.Request) error {
	request.Visit = protected.Browse
	_, err := sessionWith(t, target.Spec{URL: server.URL}, session.Options{}).Login(t.Context(), request)
	return err
}

func callAnew(t *testing.T, server *protected.Server, tool string) string {
	return callProtected(t, sessionWith(t, target.Spec{URL: server.URL}, session.Options{SignIn: protected.Browse}), tool)
}

func TestAGatewayThatDeniesDiscoveryCostsNoRefresh(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) { s.DeniesDiscover = true })
	signedIn(t, server, session.Options{}, oauth.Request{})
	expectText(t, callAnew(t, server, "whoami"), "may read")
	if got := server.Count("refresh_token"); got != 0 {
		t.Errorf("%d refreshes of a good token", got)
	}
	server.Forget("access")
	expectText(t, callAnew(t, server, "whoami"), "may read")
}

func TestARedirectWithAChallengeAsksForALogin(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) { s.SignInPage = s.Issuer + "/sign-in" })
	err := sessionWith(t, target.Spec{URL: server.URL}, session.Options{}).Connect(t.Context())
	if !fault.Is(err, fault.AuthRequired) || !session.NeedsLogin(err) {
		t.Fatalf("got %v", err)
	}
	s := signedIn(t, server, session.Options{}, oauth.Request{})
	expectText(t, callProtected(t, s, "whoami"), "may read")
	server.Forget("access")
	expectText(t, callProtected(t, s, "whoami"), "may read")
}

// likeEntra departs from the specification in Entra ID's three ways.
func likeEntra(resource string) func(*protected.Server) {
	return func(s *protected.Server) {
		s.Metadata = s.Metadata.With("issuer", wire.Quote(s.Issuer+"/{tenantid}/v2.0")).With("code_challenge_methods_supported", wire.Null)
		s.Answer = func(answer url.Values) { answer.Set("iss", s.Issuer+"/tenant-1/v2.0") }
		s.KnownResource = &resource
	}
}

func TestEachRefusalNamesItsFlagAndTheChoicesAreKept(t *testing.T) {
	for _, resource := range []string{"api://shop", ""} {
		server := protected.Start(t, likeEntra(resource))
		var request oauth.Request
		expectText(t, fmt.Sprint(tryLogin(t, server, request)), "--expect-issuer '"+server.Issuer+"/{tenantid}/v2.0'")
		request.ExpectIssuer = server.Issuer + "/{tenantid}/v2.0"
		expectText(t, fmt.Sprint(tryLogin(t, server, request)), "--assume-pkce")
		request.AssumePKCE = true
		expectText(t, fmt.Sprint(tryLogin(t, server, request)), "--resource URI")
		request.Resource = &resource
		if err := tryLogin(t, server, request); err != nil {
			t.Fatal(err)
		}
		server.Forget("access")
		expectText(t, callAnew(t, server, "whoami"), "may read")
		if server.Count("refresh_token") != 1 || server.Count("authorization_code") != 1 {
			t.Error("the refresh did not use the chosen resource")
		}
		expectText(t, callAnew(t, server, "write"), "may read write") // this signs in again, with no choices given

		request.ExpectIssuer = server.Issuer + "/tenant-2/v2.0"
		expectText(t, fmt.Sprint(tryLogin(t, server, request)), "is from the issuer")
	}
}

func TestAssumePKCEDoesNotOverruleAnIssuerThatListsItsMethods(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) {
		s.Metadata = s.Metadata.With("code_challenge_methods_supported", `["plain"]`)
	})
	expectText(t, fmt.Sprint(tryLogin(t, server, oauth.Request{Choices: oauth.Choices{AssumePKCE: true}})), "it has only plain")
}

func TestAResourceThatIsNotTheServersMustBeNamed(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) { s.Resource = s.Resource.With("resource", `"api://shop"`) })
	expectText(t, fmt.Sprint(tryLogin(t, server, oauth.Request{})), "--resource 'api://shop'")
	if err := tryLogin(t, server, oauth.Request{Choices: oauth.Choices{Resource: new("api://shop")}}); err != nil {
		t.Error(err)
	}
}

func TestGivenScopesGetNoOfflineAccess(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) {
		s.Metadata = s.Metadata.With("scopes_supported", `["read","write","offline_access"]`)
		s.ForbiddenScope = "offline_access"
	})
	expectText(t, fmt.Sprint(tryLogin(t, server, oauth.Request{})), "login --scope 'read'")
	if err := tryLogin(t, server, oauth.Request{Scopes: []string{"read"}}); err != nil {
		t.Fatal(err)
	}
	expectText(t, callAnew(t, server, "write"), "may read write")
}

func TestARegistrationsReplyMayHaveOddTypes(t *testing.T) {
	for reply, want := range map[wire.JSON]string{
		`{"scope":["read"],"client_id_issued_at":"2026-01-01","client_secret_expires_at":1.5,"redirect_uris":"x"}`: "<nil>",
		`{"client_id":12345}`: "<nil>",
		`{"client_id":{"id":"x"},"client_secret":"a-new-secret"}`: "its reply has no client_id",
	} {
		server := protected.Start(t, func(s *protected.Server) { s.Registration = reply })
		got := fmt.Sprint(tryLogin(t, server, oauth.Request{}))
		if !strings.Contains(got, want) || strings.Contains(got, "a-new-secret") {
			t.Errorf("%s: got %s", reply, got)
		}
	}
}
