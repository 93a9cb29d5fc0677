// Package oauth signs in to protected HTTP servers: it discovers their
// authorization server, gets tokens, saves them, and keeps them fresh.
package oauth

import (
	"context"
	"net/http"
	"sync"
	"time"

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

// Account is the user's login at one server. It is a remote.Authorizer. It reads
// the file of logins for each request, so it sees what other processes save.
type Account struct {
	config     Config
	server     string // the endpoint's canonical URL
	httpClient func() (*http.Client, error)
	warnOnce   sync.Once

	mu         sync.Mutex
	unmet      Challenge // the last that no renewal could meet
	renewalErr error     // why the last renewal failed
}

// NewAccount returns an account. It touches neither disk nor network.
func NewAccount(config Config) *Account {
	return &Account{config: config, server: canonical(config.Endpoint.URL), httpClient: sync.OnceValues(config.newClient)}
}

func (a *Account) hasCertificate() bool { return a.config.Endpoint.ClientCert != "" }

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
	return a.findIn(file), nil
}

// loadOrWarn is load for a request, which goes ahead without a login if the file cannot be read.
func (a *Account) loadOrWarn() *login {
	saved, err := a.load()
	if err != nil {
		a.warnOnce.Do(func() { a.config.Warn("saved logins are not used: %v", err) })
	}
	return saved
}

// findIn returns the server's login in a file, or nil, and has its secrets masked from now on.
func (a *Account) findIn(file *loginFile) *login {
	l := file.find(a.server)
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

// Logout removes the saved login, reports whether there was one, and asks its
// issuer to revoke the tokens.
func (a *Account) Logout(ctx context.Context) (bool, error) {
	saved, err := a.load()
	if err != nil {
		return false, err
	}
	if saved == nil {
		return forgetCentre(ctx, a.server)
	}
	err = editFile(ctx, func(file *loginFile) bool {
		// Another process may have renewed the tokens since they were loaded.
		latest := a.findIn(file)
		if latest != nil {
			*saved = *latest
		}
		file.remove(a.server)
		return true
	})
	if err != nil {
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
	Choices     Choices   `json:"choices,omitzero"`
}

func (l *login) summary() Summary {
	return Summary{
		Resource: l.Resource, Issuer: l.Issuer, Grant: l.Grant, ClientID: l.Client.ID,
		Scopes: append([]string{}, l.Scopes...), ExpiresAt: l.ExpiresAt.Truncate(time.Second), Refreshable: l.renewable(),
		Choices: l.Choices,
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
