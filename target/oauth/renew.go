package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// Token returns the saved access token, renewed first if it is about to expire.
func (a *Account) Token(ctx context.Context) string {
	saved := a.loadOrWarn()
	if saved == nil {
		return ""
	}
	if saved.expiring() && saved.renewable() {
		token := a.replaceToken(ctx, saved.AccessToken, nil)
		if token != "" {
			return token
		}
		// The old token is sent all the same, since the server may still take it.
	}
	return saved.AccessToken
}

// Renew answers a refusal in the ways that need no person: with a token that
// another process has saved, by refreshing, or for a machine with wider scopes.
func (a *Account) Renew(ctx context.Context, token string, refusal *http.Response, retries int) bool {
	header := strings.Join(refusal.Header.Values("WWW-Authenticate"), ", ")
	challenge := ParseChallenge(refusal.StatusCode, header)
	renewed := a.tryRenewal(ctx, token, challenge, retries)
	if !renewed && challenge.Answerable() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.unmet = challenge
	}
	return renewed
}

func (a *Account) tryRenewal(ctx context.Context, token string, challenge Challenge, retries int) bool {
	const mostRetries = 3
	saved := a.loadOrWarn()
	if saved == nil || retries == mostRetries {
		return false
	}
	if saved.AccessToken != token && saved.AccessToken != "" {
		return true // another request or process has renewed it
	}
	if challenge.lacksScope() {
		if saved.Grant != grantCredentials || covers(saved.Scopes, challenge.Scopes) {
			return false
		}
		return a.replaceToken(ctx, token, challenge.Scopes) != ""
	}
	if !challenge.lacksToken() || retries > 0 || !saved.renewable() {
		return false
	}
	return a.replaceToken(ctx, token, nil) != ""
}

// replaceToken returns a new access token in place of a stale one, or "". It holds the file's lock
// meanwhile, so of all who ask at once only the first goes to the issuer: a refresh token may be good once.
func (a *Account) replaceToken(ctx context.Context, stale string, moreScopes []string) string {
	lockCtx, cancel := context.WithTimeout(ctx, a.config.Timeout)
	defer cancel()
	var token string
	var issuerErr error
	fileErr := editFile(lockCtx, func(file *loginFile) (changed bool) {
		saved := a.findIn(file)
		if saved == nil {
			return false
		}
		if saved.AccessToken != stale || !saved.renewable() {
			token = saved.AccessToken
			return false
		}
		renewCtx, cancel := withGrace(ctx)
		defer cancel()
		issuerErr = a.renew(renewCtx, saved, moreScopes)
		if issuerErr == nil {
			token = saved.AccessToken
			return true
		}
		if saved.Grant != grantCode || !isFinal(issuerErr) {
			return false
		}
		saved.AccessToken = ""
		saved.RefreshToken = ""
		saved.Ended = errorCode(issuerErr)
		return true
	})
	if token != "" && fileErr != nil {
		a.config.Warn("the renewed login could not be saved, so you may have to sign in again: %v", fileErr)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.renewalErr = errors.Join(issuerErr, fileErr)
	return token
}

// withGrace returns a context that ends a moment after ctx, so that an interrupt
// does not lose a refresh token that the issuer has already rotated.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 2 * time.Second
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stopWatching()
		cancel()
	}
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
	return a.unmet
}

// Remedy says why a saved login was refused, and what would help.
type Remedy struct {
	Problem string
	// Scopes are those to sign in with, where more are needed.
	Scopes []string
	// Browser is set if sending the person to sign in again should help.
	Browser bool
}

// Remedy explains a refusal. It reports false if there is no saved login.
func (a *Account) Remedy(challenge Challenge) (Remedy, bool) {
	saved := a.loadOrWarn()
	if saved == nil {
		return Remedy{}, false
	}
	a.mu.Lock()
	renewalErr := a.renewalErr
	a.mu.Unlock()
	byPerson := saved.Grant == grantCode
	switch {
	case saved.Ended != "":
		return Remedy{Problem: fmt.Sprintf("the saved login has ended (%s)", saved.Ended), Browser: byPerson}, true
	case renewalErr != nil:
		return Remedy{Problem: "the saved login could not be renewed: " + renewalErr.Error()}, true
	case challenge.lacksScope() && !covers(saved.Scopes, challenge.Scopes):
		return Remedy{
			Problem: "this needs the scope " + strings.Join(challenge.Scopes, " "),
			Scopes:  saved.scopesWith(challenge.Scopes), Browser: byPerson,
		}, true
	case challenge.lacksScope():
		return Remedy{Problem: "it wants more scope, but names none that the saved login lacks"}, true
	case saved.expiring():
		return Remedy{Problem: "the saved login has expired", Browser: byPerson}, true
	}
	return Remedy{Problem: "it does not accept the saved login", Browser: byPerson}, true
}
