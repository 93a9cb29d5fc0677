package access

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"mcpg/target/wire"
)

// SecretVariable holds the client secret, if the provider has given one.
const SecretVariable = "MCPG_INSPECTOR_OIDC_SECRET"

// sessionPrefix tells the token of a sign-on from one in the access file.
const sessionPrefix = "mcpg-session_"

// ErrSignOn is wrapped by the error of a sign-on that the provider or its claims did not allow.
var ErrSignOn = errors.New("cannot sign you in")

// Sessions is where sign-ons are kept, for every replica to see. A library is one.
type Sessions interface {
	Set(ctx context.Context, key string, value []byte, until time.Time) error
	Get(ctx context.Context, key string) ([]byte, error)
	Unset(ctx context.Context, key string) error
}

// SignOn signs people in through the provider that an access file names. Until they
// are back from it, only their browser holds anything, so any replica can take any step.
type SignOn struct {
	File     File
	Sessions Sessions
	Secret   string

	providers providers
}

// session is a sign-on as it is stored, under the hash of its token.
type session struct {
	Issuer string `json:"issuer"`
	Name   string `json:"name"`
	// Groups are kept in place of a role, so that a change to the access file takes effect at once.
	Groups []string `json:"groups"`
}

func sessionKey(token string) string { return "sign-on/" + hashOf(token) }

// IsSession reports whether a token has the form of those that a SignOn gives out.
func IsSession(token string) bool { return strings.HasPrefix(token, sessionPrefix) }

// Attempt is a sign-on that has begun. The browser goes to URL, and keeps the rest until it is back.
type Attempt struct {
	URL      string `json:"url"`
	State    string `json:"state"`
	Verifier string `json:"verifier"`
}

func (s *SignOn) flow(ctx context.Context, redirect string) (codeFlow, error) {
	settings, err := s.File.OIDC()
	// The cause may quote the file, and whoever asks is not signed in.
	if err != nil || settings == nil {
		return codeFlow{}, fmt.Errorf("%w: the access file names no provider, or cannot be read", ErrSignOn)
	}
	provider, err := s.providers.lookUp(ctx, settings.Issuer)
	if err != nil {
		return codeFlow{}, err
	}
	return newCodeFlow(settings, provider, s.Secret, redirect), nil
}

// Begin starts a sign-on that comes back to the address redirect.
func (s *SignOn) Begin(ctx context.Context, redirect string) (Attempt, error) {
	flow, err := s.flow(ctx, redirect)
	if err != nil {
		return Attempt{}, err
	}
	attempt := Attempt{State: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	attempt.URL = flow.address(attempt.State, attempt.Verifier)
	return attempt, nil
}

// Finish takes the code that the browser came back with, and returns the token of a new session.
func (s *SignOn) Finish(ctx context.Context, redirect, code, verifier string) (token string, err error) {
	flow, err := s.flow(ctx, redirect)
	if err != nil {
		return "", err
	}
	claims, err := flow.redeem(ctx, code, verifier)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrSignOn, err)
	}
	name, err := flow.nameIn(claims)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrSignOn, err)
	}
	groups := flow.groupsIn(claims)
	if len(groups) == 0 {
		return "", fmt.Errorf("%w: the provider names no groups of %s in its %q claim", ErrSignOn, name, flow.groupsClaim())
	}
	if flow.settings.roleOf(groups) == "" {
		return "", fmt.Errorf("%w: %s is in no group that has a role here; ask an admin", ErrSignOn, name)
	}
	token = sessionPrefix + rand.Text()
	stored := wire.Marshal(session{flow.settings.Issuer, name, groups})
	return token, s.Sessions.Set(ctx, sessionKey(token), []byte(stored), time.Now().Add(flow.settings.lifetime()))
}

// Identify returns the user of a session, or ErrUnknownToken once that has ended.
func (s *SignOn) Identify(ctx context.Context, token string) (User, error) {
	settings, err := s.File.OIDC()
	if err != nil {
		return User{}, err
	}
	stored, err := s.Sessions.Get(ctx, sessionKey(token))
	if err != nil {
		return User{}, err
	}
	var found session
	if settings == nil || json.Unmarshal(stored, &found) != nil || found.Issuer != settings.Issuer {
		return User{}, ErrUnknownToken
	}
	role := settings.roleOf(found.Groups)
	if role == "" {
		return User{}, ErrUnknownToken
	}
	return User{found.Name, role}, nil
}

// SignOut ends a session, on every replica.
func (s *SignOn) SignOut(ctx context.Context, token string) error {
	return s.Sessions.Unset(ctx, sessionKey(token))
}
