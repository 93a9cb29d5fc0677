package target

import (
	"cmp"

	"mcpg/target/base/system"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// NewHeader returns the header for a new recording of a target, owned by the system user.
func NewHeader(name string, description Description) recording.Header {
	name = cmp.Or(name, "target-1")
	header := recording.NewHeader(recording.Target{ID: name, Name: name, Spec: wire.Marshal(description)})
	header.Owner = system.User()
	return header
}
