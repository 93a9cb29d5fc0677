package service

import (
	"context"
	"strings"
	"sync"

	"mcpg/session"
	"mcpg/target/oauth"
)

// SignInView is where signing in to a target stands.
type SignInView struct {
	// Possible says that the target is one that can have a login.
	Possible bool `json:"possible"`
	// Needed says that the server refused the connection or a request, and that signing in should help.
	Needed bool `json:"needed"`
	// Reason is that refusal, in the server's words as far as it gave any.
	Reason string `json:"reason,omitempty"`
	// URL is the http or https address to open, for as long as a sign-in waits for someone to do so.
	URL string `json:"url,omitempty"`
	// Error is why the last sign-in failed.
	Error *Failure `json:"error,omitempty"`
	// Completed counts the sign-ins that have worked.
	Completed int `json:"completed"`
}

// SignInRequest is the flags of login. With none set, the last login's client is used, or one is registered.
type SignInRequest struct {
	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
	MetadataURL  string `json:"client_metadata_url,omitempty"`
	RedirectURI  string `json:"redirect_uri,omitempty"`
	Scope        string `json:"scope,omitempty"` // separated by spaces
	AssumePKCE   bool   `json:"assume_pkce,omitempty"`
	Resource     string `json:"resource,omitempty"`
	// NoResource sends no resource parameter. In a form, an empty Resource is one that was left alone.
	NoResource   bool   `json:"no_resource,omitempty"`
	ExpectIssuer string `json:"expect_issuer,omitempty"`
}

func (r SignInRequest) choices() oauth.Choices {
	choices := oauth.Choices{AssumePKCE: r.AssumePKCE, ExpectIssuer: r.ExpectIssuer}
	if r.NoResource {
		choices.Resource = new("")
	} else if r.Resource != "" {
		choices.Resource = &r.Resource
	}
	return choices
}

// signIn is the state of a target's sign-in. Target.mu guards all but turn.
type signIn struct {
	SignInView
	refused string // the request that was last refused for want of a login
	refusal error
	turn    sync.Mutex // held while one attempt takes the place of another
	attempt *attempt   // the latest
}

func (s *signIn) view(status session.Status) SignInView {
	refusal := status.Err
	if status.State == session.Ready && s.refused != "" {
		refusal = s.refusal
	}
	view := s.SignInView
	if session.NeedsLogin(refusal) {
		view.Needed = true
		view.Reason = refusal.Error()
	}
	return view
}

type attempt struct {
	cancel context.CancelFunc
	pasted chan string
	done   chan struct{} // closed once the view has the outcome
}

// noteRefusal keeps the offer to sign in up until the request that was refused goes through.
func (t *Target) noteRefusal(request string, err error) {
	t.mu.Lock()
	refused := t.signIn.refused
	t.mu.Unlock()
	if session.NeedsLogin(err) {
		t.change(func() {
			t.signIn.refused = request
			t.signIn.refusal = err
		})
	} else if err == nil && request == refused {
		t.change(func() { t.signIn.refused = "" })
	}
}

// StartSignIn begins a login, in place of any that waits, and returns the URL
// for the person to open. The login outlasts ctx; when it completes, the target
// connects. The URL is empty if it needed no person, and has completed.
func (t *Target) StartSignIn(ctx context.Context, request SignInRequest) (string, error) {
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	current := &attempt{cancel, make(chan string), make(chan struct{})}
	t.signIn.turn.Lock()
	t.CancelSignIn()
	t.change(func() { t.signIn.attempt = current })
	t.signIn.turn.Unlock()

	visit := make(chan string, 1)
	ended := make(chan error, 1)
	go func() {
		defer cancel()
		_, err := t.Login(life, oauth.Request{
			ClientID: request.ClientID, ClientSecret: request.ClientSecret, MetadataURL: request.MetadataURL,
			RedirectURI: request.RedirectURI, Scopes: strings.Fields(request.Scope), Choices: request.choices(),
			Pasted: current.pasted,
			Visit: func(address string) {
				t.change(func() {
					if life.Err() == nil {
						t.signIn.URL = address
					}
				})
				visit <- address
			},
		})
		t.endSignIn(life, current, err)
		ended <- err
	}()
	select {
	case address := <-visit:
		return address, nil
	case err := <-ended:
		return "", err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (t *Target) endSignIn(life context.Context, ended *attempt, err error) {
	defer close(ended.done)
	if err == nil {
		t.ConnectSoon(context.WithoutCancel(life))
	}
	t.change(func() {
		t.signIn.URL = ""
		if err == nil {
			t.signIn.refused = ""
			t.signIn.Completed++
			t.catalog++ // what a server lists can depend on who asks
		} else if life.Err() == nil {
			t.signIn.Error = FailureOf(err)
		}
		ended.cancel() // within the lock, so that a late Visit leaves no URL behind
	})
}

func (t *Target) latestAttempt() *attempt {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.signIn.attempt
}

// PasteSignIn takes the address that the browser ended at, which it cannot
// load if it is on another machine. One that holds no code draws a warning.
func (t *Target) PasteSignIn(address string) error {
	waiting := t.latestAttempt()
	if waiting != nil {
		select {
		case waiting.pasted <- address:
			return nil
		case <-waiting.done:
		}
	}
	return NotFound("no sign-in is waiting")
}

// CancelSignIn gives up a sign-in that waits, and forgets the error of one that failed.
func (t *Target) CancelSignIn() {
	waiting := t.latestAttempt()
	if waiting != nil {
		waiting.cancel()
		<-waiting.done
	}
	t.change(func() { t.signIn.Error = nil })
}
