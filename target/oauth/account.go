// Package oauth signs in to protected HTTP servers: it discovers their
// authorization server, gets tokens, saves them, and keeps them fresh.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"mcpg/target/remote"
)

// Config is what an Account needs from its session.
type Config struct {
	Endpoint  remote.Endpoint
	UserAgent string
	Timeout   time.Duration // of each request
	// Learn is told each secret before it is used or returned.
	Learn func(kind, secret string)
	Warn  func(format string, args ...any)
}

// Account is the user's standing with one server. It is a remote.Authorizer.
// It reads the file for each request, so it follows what other processes do.
type Account struct {
	config     Config
	server     string // the endpoint's canonical URL
	httpClient func() (*http.Client, error)
	warnOnce   sync.Once

	mu        sync.Mutex
	challenge Challenge // the last that no renewal could meet
	setback   error     // why the last renewal failed
}

// NewAccount returns an account. It touches neither disk nor network.
func NewAccount(config Config) *Account {
	return &Account{config: config, server: canonical(config.Endpoint.URL), httpClient: sync.OnceValues(config.newClient)}
}

// load returns the saved login, or nil.
func (a *Account) load() (*login, error) {
	path, err := File()
	if err != nil {
		return nil, nil // with nowhere to save one, there is none
	}
	file, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return a.learn(file.find(a.server)), nil
}

// saved is load for a request, which an unreadable file must not hold back.
func (a *Account) saved() *login {
	saved, err := a.load()
	if err != nil {
		a.warnOnce.Do(func() { a.config.Warn("saved logins are not used: %v", err) })
	}
	return saved
}

func (a *Account) learn(l *login) *login {
	if l != nil {
		a.learnSecret("access_token", l.AccessToken)
		a.learnSecret("refresh_token", l.RefreshToken)
		a.learnSecret("client_secret", l.Client.Secret)
	}
	return l
}

func (a *Account) learnSecret(kind, secret string) {
	if secret != "" {
		a.config.Learn(kind, secret)
	}
}

// Token returns the saved access token, renewed first if it is due.
func (a *Account) Token(ctx context.Context) string {
	saved := a.saved()
	if saved == nil {
		return ""
	}
	if saved.due() && saved.renewable() {
		// If this fails the old token goes all the same, and the server has the last word.
		if token := a.replace(ctx, saved.AccessToken, nil); token != "" {
			return token
		}
	}
	return saved.AccessToken
}

// Renew answers a refusal in the ways that need no person: with a token that
// another process has saved, by refreshing, or for a machine with wider scopes.
func (a *Account) Renew(ctx context.Context, token string, refusal *http.Response, retries int) bool {
	const mostRetries = 3
	challenge := ParseChallenge(refusal.StatusCode, strings.Join(refusal.Header.Values("WWW-Authenticate"), ", "))
	renewed := false
	switch saved := a.saved(); {
	case saved == nil, retries == mostRetries:
	case saved.AccessToken != token && saved.AccessToken != "":
		renewed = true
	case challenge.lacksScope():
		renewed = saved.Grant == grantCredentials && !covers(saved.Scopes, challenge.Scopes) && a.replace(ctx, token, challenge.Scopes) != ""
	case challenge.Status == http.StatusUnauthorized:
		renewed = retries == 0 && saved.renewable() && a.replace(ctx, token, nil) != ""
	}
	if !renewed && challenge.Answerable() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.challenge = challenge
	}
	return renewed
}

// replace returns the successor of a stale access token, or "". Of all who ask
// at once only the first goes to the issuer, as a refresh token may be good once.
func (a *Account) replace(ctx context.Context, stale string, moreScopes []string) (token string) {
	waiting, stop := context.WithTimeout(ctx, a.config.Timeout)
	defer stop()
	var refused error
	err := editFile(waiting, func(file *loginFile) bool {
		saved := a.learn(file.find(a.server))
		if saved == nil {
			return false
		}
		if saved.AccessToken != stale || !saved.renewable() {
			token = saved.AccessToken
			return false
		}
		patient, stop := withGrace(ctx)
		defer stop()
		if refused = a.renew(patient, saved, moreScopes); refused == nil {
			token = saved.AccessToken
			return true
		}
		if saved.Grant != grantCode || !isFinal(refused) {
			return false
		}
		saved.AccessToken, saved.RefreshToken, saved.Ended = "", "", errorCode(refused)
		return true
	})
	if token != "" && err != nil {
		a.config.Warn("the renewed login could not be saved, so you may have to sign in again: %v", err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.setback = errors.Join(refused, err)
	return token
}

// withGrace outlives ctx for a moment, so that an interrupt does not lose a
// refresh token that the issuer has already rotated.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 2 * time.Second
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return patient, func() { stop(); cancel() }
}

func errorCode(err error) string {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return refusal.ErrorCode
	}
	return ""
}

// isFinal reports whether asking again with the same refresh token is pointless.
func isFinal(err error) bool {
	return slices.Contains([]string{"invalid_grant", "invalid_client", "unauthorized_client"}, errorCode(err))
}

// Unmet returns the last challenge that only a new login can meet. Its Status is 0 if there is none.
func (a *Account) Unmet() Challenge {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.challenge
}

// Remedy says what is wrong with a saved login that met a challenge.
type Remedy struct {
	Problem string
	// Scopes are those to sign in with, where more are needed.
	Scopes []string
	// Browser is set if sending the person to sign in again should help.
	Browser bool
}

// Remedy explains a refusal. It reports false if there is no saved login.
func (a *Account) Remedy(challenge Challenge) (Remedy, bool) {
	saved := a.saved()
	if saved == nil {
		return Remedy{}, false
	}
	a.mu.Lock()
	setback := a.setback
	a.mu.Unlock()
	byPerson := saved.Grant == grantCode
	switch {
	case saved.Ended != "":
		return Remedy{Problem: fmt.Sprintf("the saved login has ended (%s)", saved.Ended), Browser: byPerson}, true
	case setback != nil:
		return Remedy{Problem: "the saved login could not be renewed: " + setback.Error()}, true
	case challenge.lacksScope() && !covers(saved.Scopes, challenge.Scopes):
		return Remedy{
			Problem: "this needs the scope " + strings.Join(challenge.Scopes, " "),
			Scopes:  union(saved.Scopes, challenge.Scopes), Browser: byPerson,
		}, true
	case challenge.lacksScope():
		return Remedy{Problem: "it wants more scope, but names none that the saved login lacks"}, true
	case saved.due():
		return Remedy{Problem: "the saved login has expired", Browser: byPerson}, true
	}
	return Remedy{Problem: "it does not accept the saved login", Browser: byPerson}, true
}

// Logout removes the saved login, reports whether there was one, and asks its
// issuer to revoke the tokens.
func (a *Account) Logout(ctx context.Context) (bool, error) {
	saved, err := a.load()
	if saved == nil {
		return false, err
	}
	if err := editFile(ctx, func(file *loginFile) bool {
		if latest := a.learn(file.find(a.server)); latest != nil {
			saved = new(*latest)
		}
		file.remove(a.server)
		return true
	}); err != nil {
		return false, err
	}
	if err := a.revoke(ctx, saved); err != nil {
		a.config.Warn("the tokens are removed, but %s did not revoke them: %v", saved.Issuer, err)
	}
	return true, nil
}

// Summary is a saved login without its secrets.
type Summary struct {
	Resource    string    `json:"resource"`
	Issuer      string    `json:"issuer"`
	Grant       string    `json:"grant"`
	ClientID    string    `json:"clientId"`
	Scopes      []string  `json:"scopes"`
	ExpiresAt   time.Time `json:"expiresAt,omitzero"`
	Refreshable bool      `json:"refreshable"`
}

func (l *login) summary() Summary {
	return Summary{
		Resource: l.Resource, Issuer: l.Issuer, Grant: l.Grant, ClientID: l.Client.ID,
		Scopes: append([]string{}, l.Scopes...), ExpiresAt: l.ExpiresAt.Truncate(time.Second), Refreshable: l.renewable(),
	}
}

// Saved describes the saved login, or returns nil if there is none.
func (a *Account) Saved() (*Summary, error) {
	saved, err := a.load()
	if saved == nil {
		return nil, err
	}
	return new(saved.summary()), nil
}
