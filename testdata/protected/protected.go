// Package protected is an MCP server and its authorization server, on loopback, for tests.
package protected

import (
	"cmp"
	"crypto"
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

	"mcpg/target/oauth"
	"mcpg/target/wire"
)

// The client that is registered beforehand.
const (
	ClientID     = "ci"
	ClientSecret = "s3cret: with+odd/chars"
)

// Server is an MCP server and its issuer. Its tool whoami repeats the caller's token, and its tool
// write needs the scope of that name. Refresh tokens are good once.
type Server struct {
	URL, Issuer string
	// The edits that are given to Start may change these.
	Resource, Metadata wire.JSON        // the two metadata documents
	Answer             func(url.Values) // edits what the browser is sent back with
	PublicKey          crypto.PublicKey // checks client assertions
	MovedTo            string           // where /mcp redirects a caller that it accepts
	SignInPage         string           // makes the challenge a gateway's redirect to this URL
	DeniesDiscover     bool             // answers server/discover with 401 whatever the token, and speaks the older era
	Registration       wire.JSON        // fields to set in the reply to a registration
	KnownResource      *string          // the resource parameter to insist on, or "" for none; by default, Resource's own
	ForbiddenScope     string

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
	s.URL = s.serve(t, map[string]http.HandlerFunc{
		"/mcp":       s.mcp,
		"/mcp/about": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.Resource) },
	}) + "/mcp"
	s.Issuer = s.serve(t, map[string]http.HandlerFunc{
		"/.well-known/openid-configuration": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, s.Metadata) },

		"/register":  s.register,
		"/authorize": s.authorize,
		"/token":     s.token,
		"/revoke":    func(_ http.ResponseWriter, r *http.Request) { delete(s.scopes, r.FormValue("token")) },
	})
	s.Resource = wire.JSON(fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],"scopes_supported":["read"]}`, s.URL, s.Issuer))
	s.Metadata = wire.JSON(strings.ReplaceAll(`{"issuer":"ISSUER","authorization_endpoint":"ISSUER/authorize","token_endpoint":"ISSUER/token",
		"registration_endpoint":"ISSUER/register","revocation_endpoint":"ISSUER/revoke","code_challenge_methods_supported":["S256"],
		"authorization_response_iss_parameter_supported":true}`, "ISSUER", s.Issuer))
	for _, edit := range edits {
		edit(s)
	}
	return s
}

// serve starts a server that answers and counts one request at a time, and returns its URL.
func (s *Server) serve(t *testing.T, routes map[string]http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		route, ok := routes[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		s.counts[cmp.Or(r.FormValue("grant_type"), r.URL.Path)]++
		w.Header().Set("Content-Type", "application/json")
		route(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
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
	response, err := http.Get(address)
	if err == nil {
		_ = response.Body.Close()
	}
}

func (s *Server) mcp(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := wire.JSON(body)
	method := request.Get("method").Str()
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	scope, known := s.scopes[token]
	answer := func(result string) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.Get("id"), result)
	}
	switch {
	case !known && s.SignInPage != "":
		w.Header().Set("WWW-Authenticate", `Gateway-Access resource_metadata="`+s.URL+`/about"`)
		http.Redirect(w, r, s.SignInPage, http.StatusFound)
	case !known, s.DeniesDiscover && method == "server/discover":
		w.Header().Set("WWW-Authenticate", `Bearer realm="", resource_metadata="`+s.URL+`/about"`)
		w.WriteHeader(http.StatusUnauthorized)
	case s.MovedTo != "":
		http.Redirect(w, r, s.MovedTo, http.StatusTemporaryRedirect)
	case request.Get("params", "name").Str() == "write" && !slices.Contains(strings.Fields(scope), "write"):
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="write", resource_metadata="`+s.URL+`/about"`)
		w.WriteHeader(http.StatusForbidden)
	case s.DeniesDiscover && method == "initialize":
		answer(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"protected","version":"1"}}`)
	case s.DeniesDiscover && !request.Get("id").Present():
		w.WriteHeader(http.StatusAccepted)
	case method == "server/discover":
		answer(`{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
	case method == "tools/list":
		answer(`{"tools":[{"name":"whoami","inputSchema":{"type":"object"}},{"name":"write","inputSchema":{"type":"object"}}]}`)
	default:
		answer(`{"content":[{"type":"text","text":"you are ` + token + ` and may ` + scope + `"}]}`)
	}
}
