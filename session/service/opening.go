package service

import (
	"cmp"
	"context"
	"fmt"

	"mcpg/target"
)

// Opening asks for a target to be opened. Target is written as on a command line, and Spec overrides its settings.
type Opening struct {
	Target string `json:"target"`
	target.Spec
}

// Open does what --target does: it connects one target, or adds all of a config
// file's. add puts each in the hub, and ctx is for the connection.
func (h *Hub) Open(ctx context.Context, opening Opening, add func(target.Spec) (*Target, error)) (opened []View, err error) {
	specs, whole, err := target.ParseAll(opening.Target)
	if err != nil {
		return nil, err
	}
	over := opening.Spec
	if len(specs) > 1 && over.Name != "" {
		return nil, fmt.Errorf("a name is for one server, and this file has %d; leave it out, or add #NAME to choose one", len(specs))
	}
	if whole {
		// A credential is not meant for every server in a file.
		over = over.General()
		over.Name = opening.Name
	}
	for _, spec := range specs {
		if h.Shared != nil {
			spec, err = h.Shared(spec, whole)
			if err != nil {
				return opened, err
			}
		}
		if spec.Demo {
			spec.Name = cmp.Or(spec.Name, "demo")
		}
		if spec.Name != "" {
			spec.Name = h.FreeName(spec.Name)
		}
		spec = spec.With(over)
		if err := spec.Validate(); err != nil && !whole {
			return opened, err
		}
		added, err := add(spec)
		if err != nil {
			return opened, err
		}
		if !whole {
			added.ConnectSoon(ctx)
		}
		opened = append(opened, added.View())
	}
	return opened, nil
}
