package access

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"mcpg/target/base/fault"
	"mcpg/target/oauth"
	"mcpg/target/wire"
)

const (
	providerTimeout = 15 * time.Second
	// metadataLifetime is how long a provider's endpoints are used before they are looked up again.
	metadataLifetime = 10 * time.Minute
)

// providers remembers the provider that was last looked up.
type providers struct {
	mu      sync.Mutex
	issuer  string
	found   *oidc.Provider
	foundAt time.Time
}

// secureTransport refuses any endpoint of a provider's that has no TLS.
type secureTransport struct{}

func (secureTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !oauth.IsSecure(request.URL) {
		return nil, errors.New("it needs https, or http on loopback")
	}
	return http.DefaultTransport.RoundTrip(request)
}

func withProviderClient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Transport: secureTransport{}, Timeout: providerTimeout})
}

func (p *providers) lookUp(ctx context.Context, issuer string) (*oidc.Provider, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.issuer == issuer && time.Since(p.foundAt) < metadataLifetime {
		return p.found, nil
	}
	found, err := oidc.NewProvider(withProviderClient(ctx), issuer)
	if err != nil {
		return nil, fault.New(fault.Unreachable, "cannot look up the sign-on provider %s: %w", issuer, err)
	}
	page, err := url.Parse(found.Endpoint().AuthURL)
	if err != nil || !oauth.IsSecure(page) {
		return nil, fault.New(fault.Protocol, "the sign-on provider's page %q needs https, or http on loopback", found.Endpoint().AuthURL)
	}
	p.issuer = issuer
	p.found = found
	p.foundAt = time.Now()
	return found, nil
}

// codeFlow is the authorization code flow at one provider, for one address to come back to.
type codeFlow struct {
	settings *OIDC
	provider *oidc.Provider
	client   oauth2.Config
}

func newCodeFlow(settings *OIDC, provider *oidc.Provider, secret, redirect string) codeFlow {
	scopes := settings.Scopes
	if scopes == nil {
		scopes = usualScopes(provider)
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	}
	client := oauth2.Config{ClientID: settings.ClientID, ClientSecret: secret, Endpoint: provider.Endpoint(), RedirectURL: redirect, Scopes: scopes}
	if secret == "" {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return codeFlow{settings, provider, client}
}

// usualScopes has groups only if the provider lists it, as some refuse a scope that they do not know.
func usualScopes(provider *oidc.Provider) []string {
	var metadata struct {
		Scopes []string `json:"scopes_supported"`
	}
	_ = provider.Claims(&metadata) // without the list, the standard scopes are asked for
	if slices.Contains(metadata.Scopes, "groups") {
		return []string{"email", "profile", "groups"}
	}
	return []string{"email", "profile"}
}

// nonceOf ties an ID token to the browser that holds the PKCE verifier, with nothing stored here.
func nonceOf(verifier string) string {
	sum := sha256.Sum256([]byte("nonce " + verifier))
	return hex.EncodeToString(sum[:])
}

func (f codeFlow) address(state, verifier string) string {
	return f.client.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oidc.Nonce(nonceOf(verifier)))
}

// redeem turns a code into the checked claims about its person.
func (f codeFlow) redeem(ctx context.Context, code, verifier string) (claims wire.JSON, err error) {
	ctx = withProviderClient(ctx)
	tokens, err := f.client.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return "", fmt.Errorf("the provider did not accept the code: %w", err)
	}
	rawToken, _ := tokens.Extra("id_token").(string) // an empty one does not verify
	idToken, err := f.provider.Verifier(&oidc.Config{ClientID: f.settings.ClientID}).Verify(ctx, rawToken)
	if err != nil {
		return "", fmt.Errorf("the provider's ID token is not valid: %w", err)
	}
	if idToken.Nonce != nonceOf(verifier) {
		return "", errors.New("the provider's ID token is for another sign-in")
	}
	if err := idToken.Claims(&claims); err != nil {
		return "", err
	}
	isWhole := claims.Get(f.groupsClaim()).Present() && claims.Get(cmp.Or(f.settings.NameClaim, "email")).Present()
	if isWhole || f.provider.UserInfoEndpoint() == "" {
		return claims, nil
	}
	// Many providers keep the ID token small, and give the rest only when asked.
	info, err := f.provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return "", fmt.Errorf("the provider did not say who you are: %w", err)
	}
	if info.Subject != idToken.Subject {
		return "", errors.New("the provider's user info is about someone else")
	}
	var more wire.JSON
	if err := info.Claims(&more); err != nil {
		return "", err
	}
	for name, value := range claims.Members() {
		more = more.With(name, value)
	}
	return more, nil
}

func (f codeFlow) groupsClaim() string { return cmp.Or(f.settings.GroupsClaim, "groups") }

// groupsIn takes a list of groups, or a single one.
func (f codeFlow) groupsIn(claims wire.JSON) []string {
	claim := claims.Get(f.groupsClaim())
	if claim.IsString() {
		return []string{claim.Str()}
	}
	var groups []string
	for group := range claim.Elements() {
		groups = append(groups, group.Text())
	}
	return groups
}

// nameIn avoids what people can choose for themselves, since a name gives its sessions to whoever has it.
func (f codeFlow) nameIn(claims wire.JSON) (string, error) {
	name := claims.Get("sub").Str()
	email := claims.Get("email").Str()
	unverified := claims.Get("email_verified").Text() == "false"
	switch {
	case f.settings.NameClaim == "email" && unverified:
		return "", fmt.Errorf("the provider has not verified your address %s", email)
	case f.settings.NameClaim != "":
		name = claims.Get(f.settings.NameClaim).Str()
		if name == "" {
			return "", fmt.Errorf("the provider sent no %q claim, which is to be your name", f.settings.NameClaim)
		}
	case strings.Contains(email, "@") && !unverified:
		name = email
	}
	return name, ValidateName(name)
}
