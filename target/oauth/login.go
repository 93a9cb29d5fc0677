package oauth

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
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
	// Scopes are asked for as they are, in place of those that the server names.
	Scopes []string
	// RedirectURI is where on loopback the browser comes back to; by default, a free port.
	RedirectURI string
	Choices

	// Visit sends the person to an http or https URL. It need not wait for them.
	Visit func(authorizationURL string)
	// Pasted may deliver the address that the browser ended at, if that is on another machine.
	Pasted <-chan string
}

func (r Request) hasSecretOrKey() bool { return r.ClientSecret != "" || r.Key != "" || r.KeyFile != "" }

// Validate reports what is wrong with a request, without touching the network.
func (r Request) Validate() error {
	if r.hasSecretOrKey() && r.ClientID == "" {
		return errors.New("a client's secret or key needs its --client-id")
	}
	if r.MetadataURL != "" && !isDocumentURL(r.MetadataURL) {
		return errors.New("--client-metadata-url takes an https URL with a path")
	}
	if r.ExpectIssuer != "" && !strings.HasPrefix(r.ExpectIssuer, "https://") && !strings.HasPrefix(r.ExpectIssuer, "http://") {
		return errors.New("--expect-issuer takes the issuer's URL, as its metadata has it")
	}
	if r.Resource != nil && strings.HasPrefix(*r.Resource, "-") {
		return errors.New("--resource takes a URI, or '' to send none")
	}
	if _, err := parseRedirect(r.RedirectURI); err != nil {
		return err
	}
	client := identity{Key: r.Key, KeyFile: r.KeyFile}
	if !client.hasKey() {
		return nil
	}
	_, _, err := client.signingKey()
	return err
}

func isDocumentURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "https" && strings.Trim(u.Path, "/") != ""
}

// Login answers a challenge with new tokens, and saves them.
func (a *Account) Login(ctx context.Context, challenge Challenge, request Request) (Summary, error) {
	// A client certificate can prove who the client is, too (RFC 8705).
	canProveItself := request.hasSecretOrKey() || a.hasCertificate()
	if request.ClientCredentials && request.ClientID != "" && !canProveItself {
		return Summary{}, errors.New("--client-credentials needs the client's secret or key, or its --tls-client-cert")
	}
	a.learnSecret("client_secret", request.ClientSecret)
	// This takes the file's lock, so that nobody signs in only to learn that the tokens cannot be saved.
	var earlier *login
	err := editFile(ctx, func(file *loginFile) bool {
		earlier = a.findIn(file)
		return false
	})
	if err != nil {
		return Summary{}, err
	}
	d, err := a.discover(ctx, challenge, request.Choices, earlier)
	if err != nil {
		return Summary{}, err
	}
	fresh, err := a.planLogin(d, request)
	if err != nil {
		return Summary{}, err
	}
	if fresh.Grant == grantCredentials {
		err = a.renew(ctx, fresh, nil)
	} else {
		err = a.runCodeFlow(ctx, d, request, fresh)
	}
	if err != nil {
		return Summary{}, err
	}
	if !fresh.renewable() && fresh.NoOfflineAccess && slices.Contains(d.issuer.ScopesSupported, scopeOffline) {
		a.config.Warn("no refresh token was issued, so the login ends when its token expires; for one, add %s to --scope", scopeOffline)
	}
	return fresh.summary(), a.save(ctx, fresh)
}

// planLogin returns a login that has its client, grant and scopes, and no tokens yet.
func (a *Account) planLogin(d *discovery, request Request) (*login, error) {
	client, err := chooseClient(request, d)
	if err != nil {
		return nil, err
	}
	if request.MetadataURL != "" && request.ClientID == "" && client.Source != sourceDocument {
		a.config.Warn("%s does not take client metadata documents, so a %s client is used", d.issuer.Issuer, client.Source)
	}
	fresh := &login{
		URL: a.server, Resource: d.resourceParameter(), Issuer: d.issuer.Issuer, Grant: grantCode, Client: client,
		TokenEndpoint: d.issuer.TokenEndpoint, RevocationEndpoint: d.issuer.RevocationEndpoint, Choices: d.choices,
	}
	if !sameIssuer(d.issuerURL, d.issuer.Issuer) {
		fresh.IssuerURL = d.issuerURL
	}
	earlier := d.earlierAtIssuer()
	sameMachine := earlier != nil && earlier.Grant == grantCredentials && request.ClientID == "" && earlier.Client.ID == client.ID
	if request.ClientCredentials || sameMachine {
		fresh.Grant = grantCredentials
	}
	fresh.chooseScopes(d, request.Scopes)
	return fresh, nil
}

// chooseScopes takes the scopes that the user gave, or else those that the server names.
func (l *login) chooseScopes(d *discovery, given []string) {
	scopes := given
	l.NoOfflineAccess = len(given) > 0 && !slices.Contains(given, scopeOffline)
	if len(given) == 0 {
		scopes = d.defaultScopes()
		earlier := d.earlierAtIssuer()
		if earlier != nil {
			l.NoOfflineAccess = earlier.NoOfflineAccess
		}
		if earlier != nil && d.challenge.lacksScope() {
			scopes = earlier.scopesWith(scopes)
		}
		// Alone, offline_access would take the place of the issuer's default scopes.
		offered := len(scopes) > 0 && slices.Contains(d.issuer.ScopesSupported, scopeOffline)
		if offered && l.Grant == grantCode && !l.NoOfflineAccess {
			scopes = union(scopes, []string{scopeOffline})
		}
	}
	l.AskedScopes = scopes
	l.Scopes = scopes // until the issuer says which it has granted
}

func (a *Account) save(ctx context.Context, fresh *login) error {
	a.mu.Lock()
	a.unmet = Challenge{}
	a.renewalErr = nil
	a.mu.Unlock()
	return editFile(ctx, func(file *loginFile) bool {
		file.remove(a.server)
		file.Logins = append(file.Logins, *fresh)
		return true
	})
}
