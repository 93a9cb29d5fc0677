// Package protected is an MCP server and its authorization server, on loopback, for tests.
package protected

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"mcpg/target/oauth"
	"mcpg/target/wire"
)

// The client that is registered beforehand.
const (
	ClientID     = "ci"
	ClientSecret = "s3cret: with+odd/chars"
)

// Server is the pair. Its tool whoami repeats the caller's token, and its tool
// write needs the scope of that name. Refresh tokens are good once.
type Server struct {
	URL, Issuer string
	// These are for the edits of Start.
	Resource, Metadata wire.JSON        // the two metadata documents
	Answer             func(url.Values) // edits what the browser is sent back with
	PublicKey          crypto.PublicKey // checks client assertions
	MovedTo            string           // where /mcp redirects a caller that it accepts

	mu        sync.Mutex
	counts    map[string]int
	redirects map[string]string     // by client
	codes     map[string]url.Values // the request that each was issued for
	scopes    map[string]string     // by token, of either kind
}

// Start makes the edits before it serves anything, and points saved logins at a file of the test's own.
func Start(t *testing.T, edits ...func(*Server)) *Server {
	t.Setenv(oauth.FileVariable, filepath.Join(t.TempDir(), "config", "logins.json"))
	s := &Server{counts: map[string]int{}, redirects: map[string]string{}, codes: map[string]url.Values{}, scopes: map[string]string{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	serve := func(routes map[string]http.HandlerFunc) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			if route, ok := routes[r.URL.Path]; ok {
				s.counts[cmp.Or(r.FormValue("grant_type"), r.URL.Path)]++
				route(w, r)
			} else {
				http.NotFound(w, r)
			}
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	s.URL = serve(map[string]http.HandlerFunc{
		"/mcp": s.mcp, "/mcp/about": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.Resource) },
	}) + "/mcp"
	s.Issuer = serve(map[string]http.HandlerFunc{
		"/.well-known/openid-configuration": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.Metadata) },

		"/register": s.register, "/authorize": s.authorize, "/token": s.token,
		"/revoke": func(_ http.ResponseWriter, r *http.Request) { delete(s.scopes, r.FormValue("token")) },
	})
	s.Resource = wire.JSON(fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],"scopes_supported":["read"]}`, s.URL, s.Issuer))
	s.Metadata = wire.JSON(strings.ReplaceAll(`{"issuer":"@","authorization_endpoint":"@/authorize","token_endpoint":"@/token",
		"registration_endpoint":"@/register","revocation_endpoint":"@/revoke","code_challenge_methods_supported":["S256"],
		"authorization_response_iss_parameter_supported":true}`, "@", s.Issuer))
	for _, edit := range edits {
		edit(s)
	}
	return s
}

// Count is how often a path was asked for, or at the token endpoint a grant.
func (s *Server) Count(what string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts[what]
}

// Forget ends the tokens that start with prefix: "access", "refresh", or "" for all.
func (s *Server) Forget(prefix string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for token := range s.scopes {
		if strings.HasPrefix(token, prefix) {
			delete(s.scopes, token)
		}
	}
}

// Browse is a person who agrees to everything.
func Browse(address string) {
	if response, err := http.Get(address); err == nil {
		_ = response.Body.Close()
	}
}

func (s *Server) mcp(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, token := wire.JSON(body), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	answer := func(result string) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.Get("id"), result)
	}
	switch scope, known := s.scopes[token]; {
	case !known:
		w.Header().Set("WWW-Authenticate", `Bearer realm="", resource_metadata="`+s.URL+`/about"`)
		w.WriteHeader(http.StatusUnauthorized)
	case s.MovedTo != "":
		http.Redirect(w, r, s.MovedTo, http.StatusTemporaryRedirect)
	case request.Get("params", "name").Str() == "write" && !slices.Contains(strings.Fields(scope), "write"):
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write", resource_metadata="`+s.URL+`/about"`)
		w.WriteHeader(http.StatusForbidden)
	case request.Get("method").Str() == "server/discover":
		answer(`{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	case request.Get("method").Str() == "tools/list":
		answer(`{"tools":[{"name":"whoami","inputSchema":{"type":"object"}},{"name":"write","inputSchema":{"type":"object"}}]}`)
	default:
		answer(`{"content":[{"type":"text","text":"you are ` + token + ` and may ` + scope + `"}]}`)
	}
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	id := "client-" + rand.Text()
	for uri := range wire.JSON(body).Get("redirect_uris").Elements() {
		s.redirects[id] = uri.Str()
	}
	fmt.Fprint(w, wire.JSON(body).With("client_id", wire.Quote(id)))
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if registered, ok := s.redirects[query.Get("client_id")]; ok && registered != query.Get("redirect_uri") {
		http.Error(w, "wrong redirect_uri", http.StatusBadRequest)
		return
	}
	answer := url.Values{"code": {rand.Text()}, "state": {query.Get("state")}, "iss": {s.Issuer}}
	if s.codes[answer.Get("code")] = query; s.Answer != nil {
		s.Answer(answer)
	}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	scope, valid, problem := r.FormValue("scope"), false, "invalid_grant"
	issued := map[string]string{"access_token": "access" + rand.Text(), "refresh_token": "refresh" + rand.Text(), "token_type": "Bearer"}
	switch r.FormValue("grant_type") {
	case "authorization_code":
		asked := s.codes[r.FormValue("code")]
		delete(s.codes, r.FormValue("code"))
		scope = asked.Get("scope")
		valid = asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) &&
			asked.Get("redirect_uri") == r.FormValue("redirect_uri") && asked.Get("resource") == r.FormValue("resource")
	case "refresh_token":
		scope, valid = s.scopes[r.FormValue("refresh_token")]
		delete(s.scopes, r.FormValue("refresh_token"))
	case "client_credentials":
		valid, problem = s.knowsClient(r), "invalid_client"
		delete(issued, "refresh_token")
	}
	if !valid || r.FormValue("resource") != s.Resource.Get("resource").Str() {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":%q}`, problem)
		return
	}
	if s.scopes[issued["access_token"]] = scope; issued["refresh_token"] != "" {
		s.scopes[issued["refresh_token"]] = scope
	}
	issued["expires_in"] = "3600"
	_ = json.NewEncoder(w).Encode(issued)
}

func (s *Server) knowsClient(r *http.Request) bool {
	if assertion := r.FormValue("client_assertion"); assertion != "" {
		_, err := jwt.Parse(assertion, func(*jwt.Token) (any, error) { return s.PublicKey, nil },
			jwt.WithAudience(s.Issuer), jwt.WithSubject(ClientID), jwt.WithIssuer(ClientID), jwt.WithExpirationRequired())
		return err == nil
	}
	id, secret, _ := r.BasicAuth()
	return id == ClientID && secret == url.QueryEscape(ClientSecret)
}
