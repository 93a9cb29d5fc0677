package library

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/store"
)

// Posture is how each server is reached, and how widely sessions are shared.
type Posture struct {
	Servers         []ServerPosture `json:"servers"`
	PrivateSessions int             `json:"privateSessions"`
	SharedSessions  int             `json:"sharedSessions"`
	PublicSessions  int             `json:"publicSessions"`
}

// ServerPosture sums up the sessions with one server at one address.
type ServerPosture struct {
	ServerName string `json:"serverName"`
	// ListedAs are the server's names in its sessions. One that was refused has only the name of the target.
	ListedAs  []string `json:"listedAs"`
	Address   string   `json:"address"`
	Transport string   `json:"transport"`
	// TLS is null where there is no network, or the address is not known.
	TLS      *bool `json:"tls"`
	Sessions int   `json:"sessions"`
	// Credentials are the kinds used, with "none" if some session used none.
	Credentials           []string `json:"credentials"`
	Unauthorized          int      `json:"unauthorized"`
	Forbidden             int      `json:"forbidden"`
	CredentialsInPayloads int      `json:"credentialsInPayloads"` // steps
}

// soleNames gives the name of the server at each HTTP address that has only one.
// A client that was refused never learned it, and its 401s belong with that server.
func soleNames(groups []store.Group) map[string]string {
	names := map[string]string{}
	for _, g := range groups {
		if g.Transport != "http" || g.Address == "" || g.Unnamed {
			continue
		}
		name, known := names[g.Address]
		if !known {
			names[g.Address] = g.Server
		} else if name != g.Server {
			names[g.Address] = ""
		}
	}
	return names
}

// serverNames is a server to a filter that has only terms on servers.
type serverNames []string

func (n serverNames) Values(filter.Field) []string { return n }
func (serverNames) Duration() time.Duration        { return 0 }
func (serverNames) Time() time.Time                { return time.Time{} }
func (serverNames) Text() string                   { return "" }

// Posture sums up the servers, those with the most trouble first.
func (r Reader) Posture(ctx context.Context, query Query) (Posture, error) {
	selection, err := r.selection(ctx, query)
	if err != nil {
		return Posture{}, err
	}
	all, err := r.store.Groups(ctx, store.Selection{User: r.user})
	groups := all
	// Terms on servers are applied below, once the refused sessions have their server's name.
	var onServers filter.Filter
	onServers, selection.Filter = selection.Filter.Split(filter.Server)
	if err == nil && !selection.Filter.Empty() {
		groups, err = r.store.Groups(ctx, selection)
	}
	names := soleNames(all)
	visibilities := map[Visibility]int{}
	servers := map[[3]string]*ServerPosture{}
	for _, g := range groups {
		if onServers.Match(serverNames{g.Server}) {
			visibilities[g.Visibility] += g.Figures[store.Sessions]
		}
		name := g.Server
		if g.Unnamed {
			name = cmp.Or(names[g.Address], name)
		}
		if !onServers.Match(serverNames{g.Server, name}) {
			continue
		}
		// A filter takes names that differ in letter case for the same.
		key := [3]string{strings.ToLower(name), g.Transport, strings.ToLower(g.Address)}
		if servers[key] == nil {
			servers[key] = &ServerPosture{ServerName: name, Transport: g.Transport, Address: g.Address}
		}
		servers[key].ServerName = min(servers[key].ServerName, name)
		servers[key].add(g)
	}
	posture := Posture{[]ServerPosture{}, visibilities[Private], visibilities[Shared], visibilities[Public]}
	for _, server := range servers {
		posture.Servers = append(posture.Servers, *server)
	}
	slices.SortFunc(posture.Servers, mostTroubleFirst)
	return posture, err
}

func (s *ServerPosture) add(g store.Group) {
	if s.Transport == "http" && s.Address != "" {
		s.TLS = new(strings.HasPrefix(s.Address, "https:"))
	}
	s.ListedAs = distinct(append(s.ListedAs, g.Server))
	s.Sessions += g.Figures[store.Sessions]
	s.Unauthorized += g.Figures[store.Unauthorized]
	s.Forbidden += g.Figures[store.Forbidden]
	s.CredentialsInPayloads += g.Figures[store.LeakingSteps]
	s.Credentials = append(s.Credentials, strings.Fields(cmp.Or(g.Credentials, "none"))...)
	slices.Sort(s.Credentials)
	s.Credentials = slices.Compact(s.Credentials)
}

func mostTroubleFirst(a, b ServerPosture) int {
	return cmp.Or(b.CredentialsInPayloads-a.CredentialsInPayloads, b.Unauthorized+b.Forbidden-a.Unauthorized-a.Forbidden, b.Sessions-a.Sessions,
		strings.Compare(a.ServerName, b.ServerName), strings.Compare(a.Address, b.Address), strings.Compare(a.Transport, b.Transport))
}
