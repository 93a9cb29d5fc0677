package session

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"mcpg/target/wire"
)

// Root is a folder or other place that the server may work in.
type Root struct {
	URI  string `json:"uri"`
	Name string `json:"name,omitempty"`
}

// RootAt returns the root at a URI, or at a path.
func RootAt(name, place string) (Root, error) {
	if strings.Contains(place, "://") {
		return Root{Name: name, URI: place}, nil
	}
	if place == "" {
		return Root{}, errors.New("a root needs a URI or a path")
	}
	path, err := filepath.Abs(place)
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return Root{Name: name, URI: uri.String()}, err
}

// RootsResult is the answer to a request for roots.
func RootsResult(roots []Root) wire.JSON {
	return wire.EmptyObject.With("roots", wire.Marshal(append([]Root{}, roots...)))
}

// Roots returns the roots that the server is given when it asks. If none are set, a person is asked.
func (s *Session) Roots() (roots []Root, set bool) {
	changed := s.changedRoots.Load()
	if changed != nil {
		return *changed, true
	}
	roots = s.standingRoots()
	return roots, len(roots) > 0
}

// standingRoots returns those of the options, or else those that connect was given.
func (s *Session) standingRoots() []Root {
	if len(s.options.Stubs.Roots) > 0 {
		return s.options.Stubs.Roots
	}
	return s.holder().Stubs.Roots
}

// SetRoots changes the roots of a browsing session, and tells a server of
// the older era so. In the newer era a server asks with each call that needs them.
func (s *Session) SetRoots(ctx context.Context, roots []Root) error {
	if !s.offers("roots") {
		return errors.New("roots are not offered to this server, because of --without roots")
	}
	if s.Held() && !wire.IsModern(s.Status().Info.ProtocolVersion) {
		return errors.New("this server keeps one list of roots for all who share the connection; give --root to connect")
	}
	s.changedRoots.Store(&roots)
	c, err := s.connection()
	if err != nil || c.modern() || !s.Live() {
		return nil // a later connection asks anew
	}
	return s.explain(c.notify(ctx, "notifications/roots/list_changed", ""))
}
