package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/oauth"
	"mcpg/target/wire"
)

// access is a session's dealings with OAuth.
type access struct {
	account *oauth.Account // nil unless the target is a usable HTTP one
	logins  atomic.Int64   // how many this session has made

	turn  sync.Mutex      // held while a person is sent to sign in unasked
	asked map[string]bool // the scopes that they have been sent for
}

// openAccount has an HTTP target use its saved login, unless it brings a credential of its own.
func (s *Session) openAccount() {
	endpoint, err := s.spec.Endpoint()
	if err != nil {
		return // it is of another kind, or connecting will say what is wrong
	}
	s.access.asked = map[string]bool{}
	s.access.account = oauth.NewAccount(oauth.Config{
		Endpoint: endpoint, UserAgent: userAgent(), Timeout: s.Timeout(), Learn: s.redactor.Learn, Warn: s.warn,
	})
	if !endpoint.HasCredential() {
		s.spec.Auth = s.access.account
	}
}

// hasLogin reports whether the session sends a saved login.
func (s *Session) hasLogin() bool {
	if s.spec.Auth == nil {
		return false
	}
	saved, _ := s.access.account.Saved() // a file that cannot be read is not used
	return saved != nil
}

func (s *Session) needAccount() error {
	if err := s.spec.Validate(); err != nil || s.access.account != nil {
		return err
	}
	if s.Held() {
		return fmt.Errorf("the credentials of @%s are those of its target; give that target itself, which mcpg inspector connections shows", s.spec.Connection)
	}
	return errors.New("only an HTTP target has a login; a stdio server takes its credentials from the environment")
}

// Login signs in to an HTTP target and saves the tokens. It hands the
// authorization URL to request.Visit, and returns when the person is done or
// ctx ends. After a refusal for want of scope it asks for that scope too.
// The next request uses the tokens; a Failed session needs Connect again.
func (s *Session) Login(ctx context.Context, request oauth.Request) (oauth.Summary, error) {
	request = s.withEntryClient(request)
	if err := errors.Join(s.needAccount(), request.Validate()); err != nil {
		return oauth.Summary{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(s.life, cancel)
	defer stopWatching()
	challenge := s.access.account.Unmet()
	if challenge.Status == 0 {
		var err error
		challenge, err = s.tryWithoutCredential(ctx)
		if noAnswer(err) {
			return oauth.Summary{}, err
		}
	}
	summary, err := s.access.account.Login(ctx, challenge, request)
	if err != nil {
		return oauth.Summary{}, s.explain(err)
	}
	s.access.logins.Add(1)
	if s.spec.Auth == nil {
		s.warn("the login is saved, but the bearer or Authorization header that is given takes its place")
	}
	return summary, nil
}

// withEntryClient fills what a request leaves open from the OAuth client in the target's config entry.
func (s *Session) withEntryClient(request oauth.Request) oauth.Request {
	client := s.spec.Entry.OAuth
	if len(request.Scopes) == 0 {
		request.Scopes = client.Scopes
	}
	asksForAnother := request.MetadataURL != "" || request.ClientID != "" && request.ClientID != client.ID
	if asksForAnother {
		return request
	}
	request.ClientID = client.ID
	request.RedirectURI = cmp.Or(request.RedirectURI, client.RedirectURI)
	if request.Key == "" && request.KeyFile == "" {
		request.ClientSecret = cmp.Or(request.ClientSecret, client.Secret)
	}
	return request
}

// Logout removes the target's saved login, and reports whether it had one.
func (s *Session) Logout(ctx context.Context) (bool, error) {
	if err := s.needAccount(); err != nil {
		return false, err
	}
	return s.access.account.Logout(ctx)
}

// challengeIn returns the challenge that an error came of. Its Status is 0 if there was none.
func challengeIn(err error) oauth.Challenge {
	status, ok := errors.AsType[*wire.StatusError](err)
	if ok && fault.Is(err, fault.AuthRequired) {
		return oauth.ParseChallenge(status.Status, status.Headers["Www-Authenticate"])
	}
	return oauth.Challenge{}
}

// signingIn runs try. Where a saved login needs its person, for more scope or
// because it has ended, they are sent to Options.SignIn and try runs again.
// This lies above the request, so that no timeout runs meanwhile.
func signingIn[T any](ctx context.Context, s *Session, try func() (T, error)) (T, error) {
	const mostSignIns = 2
	for signIns := 0; ; signIns++ {
		logins := s.access.logins.Load()
		result, err := try()
		if err == nil || s.options.SignIn == nil || s.spec.Auth == nil || signIns == mostSignIns {
			return result, err
		}
		if err := s.signInAgain(ctx, err, logins); err != nil {
			return result, err
		}
	}
}

// signInAgain returns nil if there is a newer login than the one that was refused.
func (s *Session) signInAgain(ctx context.Context, refusal error, logins int64) error {
	challenge := challengeIn(refusal)
	if !challenge.Answerable() {
		return refusal
	}
	s.access.turn.Lock()
	defer s.access.turn.Unlock()
	if s.access.logins.Load() != logins {
		return nil
	}
	remedy, _ := s.access.account.Remedy(challenge)
	scopes := strings.Join(remedy.Scopes, " ")
	if !remedy.Browser || s.access.asked[scopes] {
		return refusal
	}
	s.access.asked[scopes] = true
	s.warn("the server refused a request: %s", remedy.Problem)
	_, err := s.Login(ctx, oauth.Request{Visit: s.options.SignIn})
	return err
}

// loginNeeded is a refusal that says to sign in.
type loginNeeded struct{ error }

func (e loginNeeded) Unwrap() error { return e.error }

// NeedsLogin reports whether Login is worth offering after a session's error.
// It never is for a replay, or for a target that brings its own credential.
func NeedsLogin(err error) bool {
	_, ok := errors.AsType[loginNeeded](err)
	return ok
}

// adviseLogin adds to a refusal the command that would get past it.
func (s *Session) adviseLogin(err error) error {
	challenge := challengeIn(err)
	if s.spec.Auth == nil || !challenge.Answerable() || NeedsLogin(err) {
		return err
	}
	// A server that is given a header, and does not ask for a token, has most likely refused that header.
	if len(s.spec.Headers) > 0 && !challenge.NamesOAuth() && !s.hasLogin() {
		return err
	}
	command := []string{"mcpg", "inspector", "login", s.description.URL}
	if s.spec.Entry.OAuth.ID != "" {
		command[len(command)-1] = s.spec.Entry.Source // the entry names the client to sign in as
	}
	command = append(command, s.spec.TLSFlags()...)
	remedy, saved := s.access.account.Remedy(challenge)
	if !saved {
		return loginNeeded{fmt.Errorf("%w, or sign in with: %s", err, target.ShellJoin(command))}
	}
	if len(remedy.Scopes) > 0 {
		command = append(command, "--scope", strings.Join(remedy.Scopes, " "))
	}
	status, _ := errors.AsType[*wire.StatusError](err)
	return loginNeeded{fault.New(fault.AuthRequired, "the server answered %w; %s; sign in again with: %s", status, remedy.Problem, target.ShellJoin(command))}
}

// TLSFlags returns the flags that give a command line the target's certificate files.
func (s *Session) TLSFlags() []string { return s.spec.TLSFlags() }
