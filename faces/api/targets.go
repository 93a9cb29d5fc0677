package api

import (
	"fmt"
	"net/http"

	"mcpg/session"
	"mcpg/session/access"
	"mcpg/session/browse"
	"mcpg/target"
	"mcpg/target/wire"
)

// Meta says what this server is and can do.
type Meta struct {
	Version          string   `json:"version"`
	ProtocolVersions []string `json:"protocol_versions"`
	Ops              []string `json:"ops"`
	// User is whoever asked, and Library says whether the /review routes have one.
	User    access.User `json:"user"`
	Library bool        `json:"library"`
}

// Targets is a list of targets.
type Targets struct {
	Targets []browse.View `json:"targets"`
}

func (s *server) meta(r *http.Request) (Meta, error) {
	return Meta{session.Version, wire.Revisions, browse.Ops, userOf(r), s.Library != nil}, nil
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
	return s.Hub.Add(s.life, spec.With(s.Defaults).With(spec.General()))
}

func (s *server) openTargets(r *http.Request) (opened Targets, err error) {
	opening, err := decode[browse.Opening](r)
	if err == nil {
		opened.Targets, err = s.Hub.Open(s.life, opening, s.add)
	}
	return opened, err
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
