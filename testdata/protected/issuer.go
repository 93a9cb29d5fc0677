package protected

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"mcpg/target/wire"
)

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	metadata := wire.JSON(body)
	id := "client-" + rand.Text()
	for uri := range metadata.Get("redirect_uris").Elements() {
		s.redirects[id] = uri.Str()
	}
	reply := metadata.With("client_id", wire.Quote(id))
	for name, value := range s.Registration.Members() {
		reply = reply.With(name, value)
	}
	fmt.Fprint(w, reply)
}

// authorize sends the browser straight back, with a code or an error.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if registered, ok := s.redirects[query.Get("client_id")]; ok && registered != query.Get("redirect_uri") {
		http.Error(w, "wrong redirect_uri", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {query.Get("state")}, "iss": {s.Issuer}}
	switch {
	case !s.knowsResource(query):
		answer.Set("error", "invalid_target")
	case slices.Contains(strings.Fields(query.Get("scope")), s.ForbiddenScope):
		answer.Set("error", "invalid_scope")
	default:
		code := rand.Text()
		s.codes[code] = query
		answer.Set("code", code)
	}
	if s.Answer != nil {
		s.Answer(answer)
	}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (s *Server) knowsResource(form url.Values) bool {
	if s.KnownResource == nil {
		return form.Get("resource") == s.Resource.Get("resource").Str()
	}
	if *s.KnownResource == "" {
		return !form.Has("resource")
	}
	return form.Get("resource") == *s.KnownResource
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	scope, problem := s.checkGrant(r)
	if problem != "" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":%q}`, problem)
		return
	}
	issued := map[string]string{"access_token": "access" + rand.Text(), "token_type": "Bearer", "expires_in": "3600"}
	s.scopes[issued["access_token"]] = scope
	if r.FormValue("grant_type") != "client_credentials" {
		issued["refresh_token"] = "refresh" + rand.Text()
		s.scopes[issued["refresh_token"]] = scope
	}
	_ = json.NewEncoder(w).Encode(issued)
}

// checkGrant spends the grant in a token request, and returns its scope or else an OAuth error code.
func (s *Server) checkGrant(r *http.Request) (scope, problem string) {
	valid := false
	switch r.FormValue("grant_type") {
	case "authorization_code":
		asked := s.codes[r.FormValue("code")]
		delete(s.codes, r.FormValue("code"))
		scope = asked.Get("scope")
		valid = asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) &&
			asked.Get("redirect_uri") == r.FormValue("redirect_uri")
	case "refresh_token":
		scope, valid = s.scopes[r.FormValue("refresh_token")]
		delete(s.scopes, r.FormValue("refresh_token"))
	case "client_credentials":
		if !s.knowsClient(r) {
			return "", "invalid_client"
		}
		scope = r.FormValue("scope")
		valid = true
	}
	if !valid {
		return "", "invalid_grant"
	}
	if !s.knowsResource(r.Form) {
		return "", "invalid_target"
	}
	return scope, ""
}

// knowsClient checks the assertion or secret of the client that is registered beforehand.
func (s *Server) knowsClient(r *http.Request) bool {
	assertion := r.FormValue("client_assertion")
	if assertion != "" {
		_, err := jwt.Parse(assertion, func(*jwt.Token) (any, error) { return s.PublicKey, nil },
			jwt.WithAudience(s.Issuer), jwt.WithSubject(ClientID), jwt.WithIssuer(ClientID), jwt.WithExpirationRequired())
		return err == nil
	}
	id, secret, _ := r.BasicAuth()
	return id == ClientID && secret == url.QueryEscape(ClientSecret)
}
