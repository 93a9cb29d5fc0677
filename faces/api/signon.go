package api

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"mcpg/session/review/access"
	"mcpg/session/service"
	"mcpg/target/base/fault"
)

// longestSignOnBody limits what can be sent without a token.
const longestSignOnBody = 16 << 10

// SignOnOffer tells the page whether it can offer single sign-on.
type SignOnOffer struct {
	// Provider is the host that people sign in at. It is empty if there is none.
	Provider string `json:"provider"`
}

// SignOnStep is the body of a sign-on's requests. The first has only Redirect.
type SignOnStep struct {
	// Redirect is the page's own address, which the provider sends the browser back to.
	Redirect string `json:"redirect"`
	Code     string `json:"code,omitempty"`
	Verifier string `json:"verifier,omitempty"`
}

// SignOnSession is the end of a sign-on.
type SignOnSession struct {
	Token string `json:"token"`
}

// handleSignOn adds the routes that come before a token.
func (s *server) handleSignOn(mux *http.ServeMux) {
	open := func(pattern string, handle handler) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, longestSignOnBody)
			err := handle(w, r)
			if errors.Is(err, access.ErrSignOn) {
				err = &statusError{http.StatusForbidden, "forbidden", err.Error()}
			}
			if err != nil {
				writeError(w, err)
			}
		})
	}
	open("GET /api/ui/sign-on", asJSON(s.offerSignOn))
	open("POST /api/ui/sign-on/begin", asJSON(s.beginSignOn))
	open("POST /api/ui/sign-on/finish", asJSON(s.finishSignOn))
	open("DELETE /api/ui/sign-on", asJSON(s.signOut))
}

func (s *server) offerSignOn(*http.Request) (SignOnOffer, error) {
	if s.signOn == nil {
		return SignOnOffer{}, nil
	}
	settings, err := s.Access.OIDC()
	if err != nil || settings == nil {
		return SignOnOffer{}, nil // a token is refused with the reason
	}
	issuer, err := url.Parse(settings.Issuer)
	if err != nil {
		return SignOnOffer{}, err
	}
	return SignOnOffer{issuer.Host}, nil
}

// readStep accepts only this server as the place to come back to. The guard has checked its Host.
func (s *server) readStep(r *http.Request) (SignOnStep, error) {
	if s.signOn == nil {
		return SignOnStep{}, service.NotFound("there is no single sign-on; start serve with --library and --access")
	}
	step, err := decode[SignOnStep](r)
	if err != nil {
		return step, err
	}
	redirect, err := url.Parse(step.Redirect)
	if err != nil || !strings.EqualFold(redirect.Host, r.Host) {
		return step, fault.New(fault.Usage, "redirect must be this page's address")
	}
	return step, nil
}

func (s *server) beginSignOn(r *http.Request) (access.Attempt, error) {
	step, err := s.readStep(r)
	if err != nil {
		return access.Attempt{}, err
	}
	return s.signOn.Begin(r.Context(), step.Redirect)
}

func (s *server) finishSignOn(r *http.Request) (SignOnSession, error) {
	step, err := s.readStep(r)
	if err != nil {
		return SignOnSession{}, err
	}
	token, err := s.signOn.Finish(r.Context(), step.Redirect, step.Code, step.Verifier)
	return SignOnSession{token}, err
}

// signOut needs no role: a session whose groups have lost theirs must still end. Other tokens are left as they are.
func (s *server) signOut(r *http.Request) (struct{}, error) {
	token := tokenOf(r)
	if s.signOn == nil || !access.IsSession(token) {
		return struct{}{}, nil
	}
	return struct{}{}, s.signOn.SignOut(r.Context(), token)
}
