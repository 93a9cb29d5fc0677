package browse

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"mcpg/target"
)

// Opening is a target as a person writes it, with settings to lay over it.
type Opening struct {
	Target string `json:"target"`
	target.Spec
}

func (o Opening) over(spec target.Spec) target.Spec {
	spec.Name, spec.Bearer, spec.Cwd = cmp.Or(o.Name, spec.Name), cmp.Or(o.Bearer, spec.Bearer), cmp.Or(o.Cwd, spec.Cwd)
	spec.ProtocolVersion, spec.TimeoutMs = cmp.Or(o.ProtocolVersion, spec.ProtocolVersion), cmp.Or(o.TimeoutMs, spec.TimeoutMs)
	spec.CACert = cmp.Or(o.CACert, spec.CACert)
	spec.Headers, spec.Env = merged(spec.Headers, o.Headers), merged(spec.Env, o.Env)
	return spec
}

func merged(base, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// Open does what --target does: it connects one target, or adds all of a config
// file's. add puts each in the hub, and ctx is for the connection.
func (h *Hub) Open(ctx context.Context, opening Opening, add func(target.Spec) (*Target, error)) (opened []View, err error) {
	specs, err := target.ParseAll(opening.Target)
	if err != nil {
		return nil, err
	}
	whole := target.IsWholeConfig(strings.TrimSpace(opening.Target))
	for _, spec := range specs {
		if h.Shared != nil {
			if spec, err = h.Shared(spec, whole); err != nil {
				return opened, err
			}
		}
		if spec.Demo {
			spec.Name = cmp.Or(spec.Name, "demo")
		}
		if spec.Name != "" {
			spec.Name = h.FreeName(spec.Name)
		}
		if !whole {
			spec = opening.over(spec)
			if err := spec.Validate(); err != nil {
				return opened, err
			}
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
