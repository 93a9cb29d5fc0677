package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"

	"golang.org/x/oauth2"

	"mcpg/target/base/fault"
)

// runCodeFlow has a person sign in, by the authorization code flow with PKCE, and puts the tokens in l.
func (a *Account) runCodeFlow(ctx context.Context, d *discovery, request Request, l *login) error {
	if err := d.codeFlowProblem(); err != nil {
		return err
	}
	callback, err := listen(l.Client.RedirectURI)
	if err != nil && l.Client.Source == sourceDynamic && request.RedirectURI == "" {
		// The port that the last client was registered with is taken, so a new one is registered.
		l.Client.ID = ""
		callback, err = listen("")
	}
	if err != nil {
		return err
	}
	defer callback.close()
	if l.Client.ID == "" {
		l.Client, err = a.register(ctx, d, l, callback.uri)
		if err != nil {
			return err
		}
	}

	state := rand.Text()
	verifier := oauth2.GenerateVerifier()
	go request.Visit(authorizationURL(d, l, callback.uri, state, verifier))
	answer, err := callback.await(ctx, request.Pasted, a.config.Warn)
	if err != nil {
		return err
	}
	code := answer.Get("code")
	a.learnSecret("code", code)
	if err := checkAnswer(answer, state, d, l); err != nil {
		return err
	}
	err = a.redeem(ctx, l, url.Values{"grant_type": {grantCode}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {callback.uri}})
	callback.signedIn = err == nil
	return err
}

// authorizationURL is where the person is sent.
func authorizationURL(d *discovery, l *login, redirectURI, state, verifier string) string {
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	if l.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", l.Resource))
	}
	// OpenID Connect has an issuer ignore offline_access without prompt=consent. Entra ID, which is
	// known by not listing S256, does not, and with the prompt it shuts out users who may not consent.
	isOpenID := slices.Contains(d.issuer.ScopesSupported, "openid")
	if isOpenID && d.listsS256() && slices.Contains(l.AskedScopes, scopeOffline) {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	config := oauth2.Config{
		ClientID: l.Client.ID, RedirectURL: redirectURI, Scopes: l.AskedScopes,
		Endpoint: oauth2.Endpoint{AuthURL: d.issuer.AuthorizationEndpoint},
	}
	return config.AuthCodeURL(state, options...)
}

// checkAnswer makes sure that an answer is to our request and from our issuer
// (RFC 9207) before it believes anything in it, an error included.
func checkAnswer(answer url.Values, state string, d *discovery, l *login) error {
	var problem string
	switch {
	case answer.Get("state") != state:
		problem = "does not repeat the state of this login"
	case answer.Has("iss") && !d.isFromIssuer(answer.Get("iss")):
		problem = fmt.Sprintf("is from the issuer %q, not %q", answer.Get("iss"), cmp.Or(d.choices.ExpectIssuer, l.Issuer))
	case !answer.Has("iss") && d.issuer.AuthorizationResponseIssParameterSupported:
		problem = "lacks the iss that the issuer's metadata promises"
	case answer.Has("error"):
		code := answer.Get("error")
		description := answer.Get("error_description")
		return fault.New(fault.AuthRequired, "%s refused the sign-in: %s%s", l.Issuer, describeError(code, description), adviseOnRefusal(l, code, description))
	default:
		return nil
	}
	return fault.New(fault.Protocol, "the answer that the browser brought back %s, so it was not used", problem)
}
