package api

import (
	"fmt"
	"net/http"

	"mcpg/session/proxy/wrap"
	"mcpg/session/review/access"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/base/version"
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
	Targets []service.View `json:"targets"`
}

func (s *server) meta(r *http.Request) (Meta, error) {
	return Meta{version.Name(), wire.Revisions, service.Ops, userOf(r), s.Library != nil}, nil
}

func (s *server) listTargets(*http.Request) (Targets, error) { return Targets{s.Hub.Views()}, nil }

func view(t *service.Target, _ *http.Request) (service.View, error) { return t.View(), nil }

func (s *server) addTarget(r *http.Request) (service.View, error) {
	body, err := readObject(r)
	if err != nil {
		return service.View{}, err
	}
	spec, err := target.Parse(string(body))
	if err != nil {
		return service.View{}, err
	}
	added, err := s.add(spec)
	if err != nil {
		return service.View{}, err
	}
	return added.View(), nil
}

// checkName refuses the names that no URL can hold as a part of its path.
func checkName(name string) error {
	if name == "." || name == ".." {
		return fmt.Errorf("a target cannot be named %q", name)
	}
	return nil
}

func (s *server) add(spec target.Spec) (*service.Target, error) {
	if err := checkName(spec.Name); err != nil {
		return nil, err
	}
	return s.Hub.Add(s.life, spec.With(s.Defaults).With(spec.General()))
}

func (s *server) openTargets(r *http.Request) (opened Targets, err error) {
	opening, err := decode[service.Opening](r)
	if err == nil {
		opened.Targets, err = s.Hub.Open(s.life, opening, s.add)
	}
	return opened, err
}

func (s *server) editTarget(t *service.Target, r *http.Request) (service.View, error) {
	edit, err := decode[service.Edit](r)
	if err != nil {
		return service.View{}, err
	}
	if err := checkName(edit.Name); err != nil {
		return service.View{}, err
	}
	edited, err := t.Edit(s.life, edit)
	if err != nil {
		return service.View{}, err
	}
	return edited.View(), nil
}

// FoundServer is a server in the config of a client on this machine.
type FoundServer struct {
	Name   string `json:"name"`
	Client string `json:"client"` // as people know it
	Target string `json:"target"` // config:FILE#NAME
}

func foundServers(*http.Request) ([]FoundServer, error) {
	found := []FoundServer{}
	for _, config := range wrap.Configs() {
		for _, entry := range config.Servers {
			found = append(found, FoundServer{Name: entry.Name, Client: config.Title, Target: "config:" + config.File + "#" + entry.Name})
		}
	}
	return found, nil
}

func (s *server) uploadRecording(r *http.Request) (service.View, error) {
	added, err := s.Hub.AddFile(s.life, r.URL.Query().Get("name"), r.Body)
	if err != nil {
		return service.View{}, err
	}
	added.ConnectSoon(s.life)
	return added.View(), nil
}

func (s *server) removeTarget(t *service.Target, _ *http.Request) (service.View, error) {
	err := s.Hub.Remove(t.Name())
	return t.View(), err
}

// connect carries on if its caller leaves, as a page that is reloaded does.
func (s *server) connect(t *service.Target, _ *http.Request) (service.View, error) {
	if err := t.Connect(s.life); err != nil {
		return service.View{}, err
	}
	current, err := s.Hub.Target(t.Name()) // a changed config entry replaces the target
	if err != nil {
		return service.View{}, err
	}
	return current.View(), nil
}

func disconnect(t *service.Target, _ *http.Request) (service.View, error) {
	t.Disconnect()
	return t.View(), nil
}
