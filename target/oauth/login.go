package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"mcpg/target/base/fault"
)

// Request says how to sign in. With only Visit set, the client of the last
// login is used again, or one is registered.
type Request struct {
	// ClientID is a client that was registered beforehand. It may have a
	// secret, or a private key in PEM, given as such or in a file.
	ClientID, ClientSecret string
	Key, KeyFile, KeyID    string
	// MetadataURL is a client metadata document, for an issuer that takes them.
	MetadataURL string
	// ClientCredentials signs in as the client itself, with no person.
	ClientCredentials bool
	// Scopes take the place of those that the server asks for.
	Scopes []string
	// RedirectURI is where on loopback the browser comes back to; by default, a free port.
	RedirectURI string

	// Visit sends the person to an http or https URL. It need not wait for them.
	Visit func(authorizationURL string)
	// Pasted may deliver the address that the browser ended at, if that is on another machine.
	Pasted <-chan string
}

// Validate reports what is wrong with a request, without touching the network.
func (r Request) Validate() error {
	client := identity{Key: r.Key, KeyFile: r.KeyFile}
	switch proven := r.ClientSecret != "" || client.hasKey(); {
	case proven && r.ClientID == "":
		return errors.New("a client's secret or key needs its --client-id")
	case r.ClientCredentials && r.ClientID != "" && !proven:
		return errors.New("--client-credentials needs the client's secret or key")
	}
	if u, err := url.Parse(r.MetadataURL); r.MetadataURL != "" && (err != nil || u.Scheme != "https" || strings.Trim(u.Path, "/") == "") {
		return errors.New("--client-metadata-url takes an https URL with a path")
	}
	if _, err := parseRedirect(r.RedirectURI); err != nil || !client.hasKey() {
		return err
	}
	_, err := client.assertion("")
	return err
}

// Login answers a challenge with new tokens, and saves them.
func (a *Account) Login(ctx context.Context, challenge Challenge, request Request) (Summary, error) {
	a.learnSecret("client_secret", request.ClientSecret)
	// Nobody should sign in only to learn that the tokens cannot be kept.
	var earlier *login
	if err := editFile(ctx, func(file *loginFile) bool {
		earlier = a.learn(file.find(a.server))
		return false
	}); err != nil {
		return Summary{}, err
	}
	d, err := a.discover(ctx, challenge)
	if err != nil {
		return Summary{}, err
	}
	fresh := &login{
		URL: a.server, Resource: d.resource.Resource, Issuer: d.issuer.Issuer, Grant: grantCode,
		TokenEndpoint: d.issuer.TokenEndpoint, RevocationEndpoint: d.issuer.RevocationEndpoint, Scopes: request.Scopes,
	}
	if fresh.Client, err = chooseClient(request, d, earlier); err != nil {
		return Summary{}, err
	}
	if request.MetadataURL != "" && request.ClientID == "" && fresh.Client.Source != sourceDocument {
		a.config.Warn("%s does not take client metadata documents, so a %s client is used", fresh.Issuer, fresh.Client.Source)
	}
	known := earlier != nil && earlier.Issuer == fresh.Issuer
	if request.ClientCredentials || known && request.ClientID == "" && earlier.Grant == grantCredentials && earlier.Client.ID == fresh.Client.ID {
		fresh.Grant = grantCredentials
	}
	if len(fresh.Scopes) == 0 {
		if fresh.Scopes = d.scopes(); known && challenge.lacksScope() {
			fresh.Scopes = union(earlier.Scopes, fresh.Scopes)
		}
	}
	if fresh.Grant == grantCredentials {
		err = a.renew(ctx, fresh, nil)
	} else {
		err = a.authorize(ctx, d, request, fresh)
	}
	if err != nil {
		return Summary{}, err
	}
	return fresh.summary(), a.save(ctx, fresh)
}

func (a *Account) save(ctx context.Context, fresh *login) error {
	a.mu.Lock()
	a.challenge, a.setback = Challenge{}, nil
	a.mu.Unlock()
	return editFile(ctx, func(file *loginFile) bool {
		file.remove(a.server)
		file.Logins = append(file.Logins, *fresh)
		return true
	})
}

// authorize runs the code flow with PKCE, and fills in l.
func (a *Account) authorize(ctx context.Context, d *discovery, request Request, l *login) error {
	if err := d.codeFlowProblem(); err != nil {
		return err
	}
	// Alone, offline_access would take the place of the issuer's default scopes.
	if len(l.Scopes) > 0 && slices.Contains(d.issuer.ScopesSupported, "offline_access") {
		l.Scopes = union(l.Scopes, []string{"offline_access"})
	}
	back, err := listen(l.Client.RedirectURI)
	if err != nil && l.Client.Source == sourceDynamic && request.RedirectURI == "" {
		l.Client.ID = "" // its port is taken, and a registration holds for one port
		back, err = listen("")
	}
	if err != nil {
		return err
	}
	defer back.close()
	if l.Client.ID == "" {
		if l.Client, err = a.register(ctx, d, back.uri, l.Scopes); err != nil {
			return err
		}
	}

	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	config := oauth2.Config{ClientID: l.Client.ID, RedirectURL: back.uri, Scopes: l.Scopes, Endpoint: oauth2.Endpoint{AuthURL: d.issuer.AuthorizationEndpoint}}
	go request.Visit(config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", l.Resource)))
	return back.await(ctx, request.Pasted, a.config.Warn, func(answer url.Values) error {
		a.learnSecret("code", answer.Get("code"))
		if err := checkAnswer(answer, state, d); err != nil {
			return err
		}
		return a.redeem(ctx, l, url.Values{
			"grant_type": {grantCode}, "code": {answer.Get("code")}, "code_verifier": {verifier}, "redirect_uri": {back.uri},
		})
	})
}

// checkAnswer makes sure that an answer is to our request and from our issuer
// (RFC 9207) before it believes anything in it, an error included.
func checkAnswer(answer url.Values, state string, d *discovery) error {
	var problem string
	switch issuer := d.issuer.Issuer; {
	case answer.Get("state") != state:
		problem = "does not repeat the state of this login"
	case answer.Has("iss") && answer.Get("iss") != issuer:
		problem = fmt.Sprintf("is from the issuer %q, not %q", answer.Get("iss"), issuer)
	case !answer.Has("iss") && d.issuer.AuthorizationResponseIssParameterSupported:
		problem = "lacks the iss that the issuer's metadata promises"
	case answer.Has("error"):
		return fault.New(fault.AuthRequired, "%s refused the sign-in: %s", issuer, describeError(answer.Get("error"), answer.Get("error_description")))
	default:
		return nil
	}
	return fault.New(fault.Protocol, "the answer that the browser brought back %s, so it was not used", problem)
}
