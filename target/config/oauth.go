package config

import (
	"fmt"
	"strings"

	"mcpg/target/wire"
)

// OAuthClient is how an entry says to sign in. Any part may be empty.
type OAuthClient struct {
	ID, Secret  string
	Scopes      []string
	RedirectURI string
}

// OAuthClient returns how the entry says to sign in, whether or not it still has its URL.
func (e Entry) OAuthClient() OAuthClient {
	r := &reader{Entry: e}
	return r.oauthClient()
}

// oauthClient reads "oauth", or Cursor's "auth", in every client's spelling.
func (r *reader) oauthClient() OAuthClient {
	key := "oauth"
	if r.Fields["auth"].IsObject() {
		key = "auth"
	}
	settings := fieldsOf(r.Fields[key])
	first := func(names ...string) string {
		for _, name := range names {
			if settings[name].Present() {
				return r.scalar(key+"."+name, settings[name])
			}
		}
		return ""
	}
	client := OAuthClient{
		ID:          first("clientId", "client_id", "CLIENT_ID"),
		Secret:      first("clientSecret", "client_secret", "CLIENT_SECRET"),
		RedirectURI: first("redirectUri"),
	}
	port := first("callbackPort", "callback_port")
	if port != "" && client.RedirectURI == "" {
		client.RedirectURI = r.callbackURI(port)
	}
	// Scopes are a list, or one string with spaces.
	for _, scopes := range []wire.JSON{settings["scopes"], settings["scope"], r.Fields["scopes"]} {
		client.Scopes = append(client.Scopes, strings.Fields(scopes.Str())...)
		for scope := range scopes.Elements() {
			client.Scopes = append(client.Scopes, scope.Text())
		}
	}
	return client
}

// callbackURI is the address that the client listens at, and so the one that the issuer knows.
func (r *reader) callbackURI(port string) string {
	switch r.client.ID {
	case "opencode":
		return fmt.Sprintf("http://127.0.0.1:%s/mcp/oauth/callback", port)
	case "codex":
		return fmt.Sprintf("http://127.0.0.1:%s/callback", port)
	}
	return fmt.Sprintf("http://localhost:%s/callback", port)
}
