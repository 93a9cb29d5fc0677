package access

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"mcpg/target/oauth"
)

const (
	usualLifetime   = 8 * time.Hour
	longestLifetime = 30 * 24 * time.Hour
)

// OIDC is the part of an access file that names a provider for single sign-on.
type OIDC struct {
	Issuer   string `yaml:"issuer"`
	ClientID string `yaml:"client_id"`
	// Roles gives a role to the members of each group.
	Roles map[string]Role `yaml:"roles"`

	// Scopes replaces the usual ones, which are email, profile, and groups if the provider has that.
	Scopes      []string      `yaml:"scopes"`
	GroupsClaim string        `yaml:"groups_claim"`
	NameClaim   string        `yaml:"name_claim"`
	Lifetime    time.Duration `yaml:"session_lifetime"`
}

func (o *OIDC) validate() error {
	issuer, err := url.Parse(o.Issuer)
	switch {
	case err != nil || !oauth.IsSecure(issuer):
		return fmt.Errorf("issuer must be an https URL, or an http one on loopback, not %q", o.Issuer)
	case o.ClientID == "":
		return errors.New("client_id is missing")
	case len(o.Roles) == 0:
		return errors.New("roles gives no group a role, so nobody could sign in")
	case o.Lifetime != 0 && (o.Lifetime < time.Second || o.Lifetime > longestLifetime):
		return errors.New("session_lifetime must be from 1s to 720h")
	}
	for group, role := range o.Roles {
		if role == Recorder {
			return fmt.Errorf("group %q: the recorder role is for tokens, and cannot use the page", group)
		}
		if err := role.Validate(); err != nil {
			return fmt.Errorf("group %q: %w", group, err)
		}
	}
	return nil
}

func (o *OIDC) lifetime() time.Duration { return cmp.Or(o.Lifetime, usualLifetime) }

// roleOf returns the highest role of some groups, or "" if none has one.
func (o *OIDC) roleOf(groups []string) Role {
	var highest Role
	for _, group := range groups {
		member := User{Role: o.Roles[group]}
		if highest == "" || member.Is(highest) {
			highest = member.Role
		}
	}
	return highest
}

// OIDC returns the file's provider, or nil if it names none.
func (f File) OIDC() (*OIDC, error) {
	contents, err := f.read()
	return contents.oidc, err
}
