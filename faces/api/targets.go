package api

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"mcpg/session"
	"mcpg/session/browse"
	"mcpg/target"
	"mcpg/target/wire"
)

// Meta says what this server is and can do.
type Meta struct {
	Version          string   `json:"version"`
	ProtocolVersions []string `json:"protocol_versions"`
	Ops              []string `json:"ops"`
}

// Targets is a list of targets.
type Targets struct {
	Targets []browse.View `json:"targets"`
}

func (s *server) meta(*http.Request) (Meta, error) {
	return Meta{session.Version, wire.Revisions, browse.Ops}, nil
}

func (s *server) listTargets(*http.Request) (Targets, error) { return Targets{s.Hub.Views()}, nil }

func view(t *browse.Target, _ *http.Request) (browse.View, error) { return t.View(), nil }

func (s *server) addTarget(r *http.Request) (browse.View, error) {
	body, err := readObject(r)
	if err != nil {
		return browse.View{}, err
	}
	spec, err := target.Parse(string(body))
	if err != nil {
		return browse.View{}, err
	}
	added, err := s.add(spec)
	if err != nil {
		return browse.View{}, err
	}
	return added.View(), nil
}

func (s *server) add(spec target.Spec) (*browse.Target, error) {
	// No URL can hold these as a part of its path.
	if spec.Name == "." || spec.Name == ".." {
		return nil, fmt.Errorf("a target cannot be named %q", spec.Name)
	}
	spec.ProtocolVersion, spec.TimeoutMs = cmp.Or(spec.ProtocolVersion, s.ProtocolVersion), cmp.Or(spec.TimeoutMs, s.TimeoutMs)
	return s.Hub.Add(s.life, spec)
}

// Opening is a target as a person writes it, with settings to lay over it.
type Opening struct {
	Target string `json:"target"`
	target.Spec
}

func (o Opening) over(spec target.Spec) target.Spec {
	spec.Name, spec.Bearer, spec.Cwd = cmp.Or(o.Name, spec.Name), cmp.Or(o.Bearer, spec.Bearer), cmp.Or(o.Cwd, spec.Cwd)
	spec.ProtocolVersion, spec.TimeoutMs = cmp.Or(o.ProtocolVersion, spec.ProtocolVersion), cmp.Or(o.TimeoutMs, spec.TimeoutMs)
	spec.Headers, spec.Env = merged(spec.Headers, o.Headers), merged(spec.Env, o.Env)
	return spec
}

func merged(base, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// openTargets does what --target does: it connects one target, or adds all of a config file's.
func (s *server) openTargets(r *http.Request) (opened Targets, err error) {
	opening, err := decode[Opening](r)
	if err != nil {
		return opened, err
	}
	specs, err := target.ParseAll(opening.Target)
	if err != nil {
		return opened, err
	}
	whole := target.IsWholeConfig(strings.TrimSpace(opening.Target))
	for _, spec := range specs {
		if spec.Demo {
			spec.Name = cmp.Or(spec.Name, "demo")
		}
		if spec.Name != "" {
			spec.Name = s.Hub.FreeName(spec.Name)
		}
		if !whole {
			spec = opening.over(spec)
			if err := spec.Validate(); err != nil {
				return opened, err
			}
		}
		added, err := s.add(spec)
		if err != nil {
			return opened, err
		}
		if !whole {
			added.ConnectSoon(s.life)
		}
		opened.Targets = append(opened.Targets, added.View())
	}
	return opened, nil
}

func (s *server) uploadRecording(r *http.Request) (browse.View, error) {
	added, err := s.Hub.AddFile(s.life, r.URL.Query().Get("name"), r.Body)
	if err != nil {
		return browse.View{}, err
	}
	added.ConnectSoon(s.life)
	return added.View(), nil
}

func (s *server) removeTarget(t *browse.Target, _ *http.Request) (browse.View, error) {
	err := s.Hub.Remove(t.Name())
	return t.View(), err
}

// connect carries on if its caller leaves, as a page that is reloaded does.
func (s *server) connect(t *browse.Target, _ *http.Request) (browse.View, error) {
	err := t.Connect(s.life)
	return t.View(), err
}

func disconnect(t *browse.Target, _ *http.Request) (browse.View, error) {
	t.Disconnect()
	return t.View(), nil
}
