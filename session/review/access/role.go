// Package access says who may do what on a served library: the roles, and the
// file that gives each user a role and a token.
package access

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mcpg/target/base/system"
)

// Role is what a user may do. From Viewer on, each role can do all that the one before it can.
type Role string

// The roles.
const (
	Recorder     Role = "recorder"     // pushes sessions, and sees nothing
	Viewer       Role = "viewer"       // sees metadata, and never a payload
	Investigator Role = "investigator" // sees payloads, searches, exports and pushes
	Approver     Role = "approver"     // decides on held calls
	Admin        Role = "admin"        // sees every session, shares, and works with targets
)

// Roles lists the roles that see sessions, the least first.
var Roles = []Role{Viewer, Investigator, Approver, Admin}

// ErrForbidden is wrapped by the error for something that a user's role does not allow.
var ErrForbidden = errors.New("not allowed")

// Validate reports whether there is such a role.
func (r Role) Validate() error {
	if r != Recorder && !slices.Contains(Roles, r) {
		return fmt.Errorf("there is no role %q; choose from recorder, viewer, investigator, approver and admin", r)
	}
	return nil
}

// User is someone who is signed in.
type User struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// Local is whoever runs this process. They have the files, so they are an admin.
func Local() User { return User{cmp.Or(system.User(), "unknown"), Admin} }

// Is reports whether the user has a role, or a greater one. Nobody has a role that does not exist.
func (u User) Is(role Role) bool {
	if role == Recorder {
		return u.Role == Recorder || u.Is(Investigator)
	}
	needed := slices.Index(Roles, role)
	return needed >= 0 && slices.Index(Roles, u.Role) >= needed
}

// Need returns ErrForbidden unless the user has a role.
func (u User) Need(role Role) error {
	if u.Is(role) {
		return nil
	}
	return fmt.Errorf("%w: this needs the %s role, and %s has the %s role", ErrForbidden, role, u.Name, u.Role)
}
