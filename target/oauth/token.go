package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// renew gets a login new tokens without a person. Only a machine's can gain scopes that way.
func (a *Account) renew(ctx context.Context, l *login, moreScopes []string) error {
	if l.Grant == grantCode {
		return a.redeem(ctx, l, url.Values{"grant_type": {grantRefresh}, "refresh_token": {l.RefreshToken}})
	}
	wider := *l // l stays as it is if the issuer refuses
	wider.Scopes = union(l.Scopes, moreScopes)
	form := url.Values{"grant_type": {grantCredentials}}
	if len(wider.Scopes) > 0 {
		form.Set("scope", strings.Join(wider.Scopes, " "))
	}
	err := a.redeem(ctx, &wider, form)
	if err == nil {
		*l = wider
	}
	return err
}

// authenticate adds a client's assertion to a form if it has a key, and otherwise returns its secret.
func authenticate(l *login, form url.Values) (secret string, err error) {
	if l.Client.Method == methodNone {
		return "", nil
	}
	if !l.Client.hasKey() {
		return l.Client.Secret, nil
	}
	// The audience is not a name that the issuer only claims, or it could use the assertion at the issuer of that name.
	assertion, err := l.Client.assertion(l.issuerURL())
	if err != nil {
		return "", err
	}
	form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
	form.Set("client_assertion", assertion)
	return "", nil
}

// redeem trades a grant for tokens, and puts them in l.
func (a *Account) redeem(ctx context.Context, l *login, form url.Values) error {
	client, err := a.httpClient()
	if err != nil {
		return err
	}
	if l.Resource != "" {
		form.Set("resource", l.Resource)
	}
	secret, err := authenticate(l, form)
	if err != nil {
		return err
	}
	// This Config takes any grant, and unlike oauth2.Config can name the resource when refreshing.
	config := clientcredentials.Config{ClientID: l.Client.ID, ClientSecret: secret, TokenURL: l.TokenEndpoint, EndpointParams: form}
	if secret == "" || l.Client.Method == methodPost {
		config.AuthStyle = oauth2.AuthStyleInParams
	} else if l.Client.Method == methodBasic {
		config.AuthStyle = oauth2.AuthStyleInHeader
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err != nil {
		return tokenFailure(l, err)
	}
	a.learnSecret("access_token", token.AccessToken)
	a.learnSecret("refresh_token", token.RefreshToken)
	if strings.EqualFold(token.TokenType, "DPoP") {
		return fault.New(fault.Protocol, "%s issued a DPoP token, and only bearer tokens are supported", l.Issuer)
	}
	if !httpguts.ValidHeaderFieldValue(token.AccessToken) {
		return fault.New(fault.Protocol, "%s issued a token that no header can carry", l.Issuer)
	}
	l.AccessToken = token.AccessToken
	l.RefreshToken = cmp.Or(token.RefreshToken, l.RefreshToken)
	l.IssuedAt = time.Now().UTC()
	l.ExpiresAt = token.Expiry.UTC()
	granted, _ := token.Extra("scope").(string)
	if granted != "" {
		l.Scopes = strings.Fields(granted)
	}
	return nil
}

// tokenRefusal words an issuer's refusal without its body, which may repeat the request.
type tokenRefusal struct{ *oauth2.RetrieveError }

func (r tokenRefusal) Error() string {
	if r.ErrorCode == "" {
		return describeStatus(r.Response)
	}
	return describeError(r.ErrorCode, r.ErrorDescription)
}

func (r tokenRefusal) Unwrap() error { return r.RetrieveError }

func describeError(code, description string) string {
	if description != "" {
		code += " (" + description + ")"
	}
	return wire.Clip(code, 1000)
}

func tokenFailure(l *login, err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		code := fault.AuthRequired
		if refusal.ErrorCode == "" && refusal.Response.StatusCode != http.StatusUnauthorized {
			code = fault.HTTP
		}
		advice := adviseOnRefusal(l, refusal.ErrorCode, refusal.ErrorDescription)
		return fault.New(code, "%s refused to issue a token: %w%s", l.TokenEndpoint, tokenRefusal{refusal}, advice)
	}
	err = explainUnreachable(err)
	if fault.Is(err, fault.Usage) { // it has no code, so it came of reading the answer
		return fault.New(fault.Protocol, "the answer of %s holds no token: %w", l.TokenEndpoint, err)
	}
	return err
}

// revoke ends a login at its issuer (RFC 7009), where that is on offer.
func (a *Account) revoke(ctx context.Context, l *login) error {
	form := url.Values{"token": {cmp.Or(l.RefreshToken, l.AccessToken)}, "client_id": {l.Client.ID}}
	if l.RevocationEndpoint == "" || form.Get("token") == "" {
		return nil
	}
	client, err := a.httpClient()
	if err != nil {
		return err
	}
	secret, err := authenticate(l, form)
	if err != nil {
		return err
	}
	if secret != "" && l.Client.Method == methodPost {
		form.Set("client_secret", secret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.RevocationEndpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if secret != "" && l.Client.Method != methodPost {
		request.SetBasicAuth(url.QueryEscape(l.Client.ID), url.QueryEscape(secret))
	}
	response, err := client.Do(request)
	if err != nil {
		return explainUnreachable(err)
	}
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		return errors.New(describeStatus(response))
	}
	return nil
}
