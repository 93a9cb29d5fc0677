package store

import (
	"errors"
	"fmt"
	"slices"

	"mcpg/session/review/access"
)

// Visibility says who, beside its owner and the admins, sees a session.
type Visibility string

// The visibilities.
const (
	Private Visibility = "private"
	Shared  Visibility = "shared" // with the users named
	Public  Visibility = "public" // to everyone signed in
)

// Sharing is who may see a session.
type Sharing struct {
	Visibility Visibility `json:"visibility"`
	SharedWith []string   `json:"sharedWith"`
}

// Tidied returns the sharing as it is kept and shown: private by default, and with each name once and in order.
func (s Sharing) Tidied() Sharing {
	if s.Visibility == "" {
		s.Visibility = Private
	}
	if s.Visibility != Shared {
		return Sharing{s.Visibility, []string{}}
	}
	return Sharing{Shared, slices.Compact(slices.Sorted(slices.Values(s.SharedWith)))}
}

// Validate reports whether a session can be shared in this way.
func (s Sharing) Validate() error {
	switch {
	case !slices.Contains([]Visibility{Private, Shared, Public}, s.Visibility):
		return fmt.Errorf("the visibility must be private, shared or public, not %q", s.Visibility)
	case s.Visibility == Shared && len(s.SharedWith) == 0:
		return errors.New("name at least one user to share with")
	}
	for _, name := range s.SharedWith {
		if err := access.ValidateName(name); err != nil {
			return err
		}
	}
	return nil
}
