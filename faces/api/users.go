package api

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
)

type userKey struct{}

// userOf returns who made a request that has passed the guard.
func userOf(r *http.Request) access.User {
	user, _ := r.Context().Value(userKey{}).(access.User) // the zero user may do nothing
	return user
}

// guarded lets a request through if its token has a role, and writes the handler's error.
func (s *server) guarded(role access.Role, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, err := s.identify(r.Context(), tokenOf(r))
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, err)
			return
		}
		if err := user.Need(role); err != nil {
			writeError(w, err)
			return
		}
		withUser := r.WithContext(context.WithValue(r.Context(), userKey{}, user))
		if err := handle(w, withUser); err != nil {
			writeError(w, err)
		}
	})
}

func (s *server) identify(ctx context.Context, token string) (access.User, error) {
	refuse := func(message string) (access.User, error) {
		return access.User{}, &statusError{http.StatusUnauthorized, "unauthorized", message}
	}
	const how = ", as Authorization: Bearer TOKEN or ?token=TOKEN"
	if s.Access == "" {
		if token == "" || subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) != 1 {
			return refuse("send the token that serve printed" + how)
		}
		return access.Local(), nil
	}
	var user access.User
	var err error
	isSession := s.signOn != nil && access.IsSession(token)
	if isSession {
		user, err = s.signOn.Identify(ctx, token)
	} else {
		user, err = s.Access.Identify(token)
	}
	switch {
	case errors.Is(err, store.ErrUnavailable):
		return access.User{}, err
	case errors.Is(err, access.ErrUnknownToken) && isSession:
		return refuse("your session has ended; sign in again")
	case errors.Is(err, access.ErrUnknownToken):
		return refuse("send the token that you were given by user add" + how)
	case err != nil:
		// The cause may quote the file, and nobody is known to be allowed that.
		return refuse("the access file cannot be read, so nobody can sign in; mcpg inspector user list says why")
	}
	return user, s.endSharesOf(ctx, user)
}

// endSharesOf keeps what was shared with a removed user from the next user of that name.
func (s *server) endSharesOf(ctx context.Context, user access.User) error {
	// A recorder sees nothing, and an admin everything.
	if s.Library == nil || user.Role == access.Recorder || user.Is(access.Admin) {
		return nil
	}
	removals, err := s.Access.Removals()
	if err == nil {
		err = s.Library.EndSharesOf(ctx, user.Name, removals)
	}
	if err == nil || errors.Is(err, store.ErrUnavailable) {
		return err
	}
	// The cause may name files that this user may not see.
	return &statusError{http.StatusForbidden, "forbidden", "an earlier user had your name, and their shares cannot be ended; ask an admin whether the library can be written"}
}

func tokenOf(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return r.URL.Query().Get("token")
}

// users lists those whom a session can be shared with.
func (s *server) users(*http.Request) ([]access.User, error) {
	if s.Access == "" {
		return []access.User{}, nil
	}
	return s.Access.Users()
}
