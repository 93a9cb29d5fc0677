package library

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target/wire"
)

// link is how one session reached its server.
type link struct {
	// Address is a URL's scheme and host, or a command's name: the rest may hold anything.
	Transport, Address      string
	Credentials             []string `json:",omitempty"`
	Unauthorized, Forbidden int      `json:",omitempty"`
}

type linkReader struct {
	link
	refused map[int64]bool // by exchange
}

func newLinkReader(spec wire.JSON) *linkReader {
	r := &linkReader{link: link{Transport: "unknown"}, refused: map[int64]bool{}}
	if address := spec.Get("url").Str(); address != "" {
		r.reach(address)
	} else if command := spec.Get("command").Str(); command != "" {
		r.Transport = "stdio"
		r.Address = strings.Clone(path.Base(strings.ReplaceAll(command, `\`, "/")))
	}
	r.saw("bearer", spec.Get("bearerConfigured").Bool())
	r.saw("argument", redact.HoldsCredential(string(spec.Get("args"))))
	for name := range spec.Get("envNames").Elements() {
		r.saw("environment", redact.NamesCredential(name.Str()))
	}
	for name := range spec.Get("headerNames").Elements() {
		r.saw(headerKind(name.Str(), ""), redact.NamesCredential(name.Str()))
	}
	return r
}

func (r *linkReader) saw(kind string, yes bool) {
	if yes && !slices.Contains(r.Credentials, kind) {
		r.Credentials = append(r.Credentials, kind)
	}
}

func (r *linkReader) reach(address string) {
	r.Transport = "http"
	r.saw("url", redact.HoldsCredential(address))
	// A marker before the host would not parse.
	for _, marker := range slices.Backward(redact.Markers(address)) {
		address = address[:marker.Start] + "x" + address[marker.End:]
	}
	parsed, err := url.Parse(address)
	if err == nil && parsed.Host != "" {
		r.Address = parsed.Scheme + "://" + parsed.Host
	}
}

func headerKind(name, value string) string {
	name, value = strings.ToLower(name), strings.ToLower(value)
	switch {
	case name == "cookie":
		return "cookie"
	case name == "authorization" && strings.Contains(value, "basic"):
		return "basic"
	case name == "authorization" && strings.Contains(value, "bearer"):
		return "bearer"
	}
	return "header"
}

func (r *linkReader) add(frame wire.Frame) {
	if r.Transport == "unknown" {
		r.Transport, _, _ = strings.Cut(string(frame.Channel), "-")
		r.Transport = strings.Clone(r.Transport)
	}
	info := frame.HTTP
	switch {
	case info == nil:
	case frame.Direction == wire.Sent:
		if r.Address == "" && info.URL != "" {
			r.reach(info.URL)
		}
		for name, value := range info.Headers {
			r.saw(headerKind(name, value), redact.IsCredentialHeader(name, value))
		}
	case (info.Status == 401 || info.Status == 403) && !r.refused[info.Exchange]:
		r.refused[info.Exchange] = info.Exchange != 0
		r.Unauthorized += count(info.Status == 401)
		r.Forbidden += count(info.Status == 403)
	}
}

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
	Address    string `json:"address"`
	Transport  string `json:"transport"`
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
func soleNames(entries []*entry) map[string]string {
	names := map[string]string{}
	for _, e := range entries {
		link := e.file.Link
		if link.Transport == "http" && link.Address != "" && !e.file.Unnamed {
			if name, known := names[link.Address]; !known {
				names[link.Address] = e.ServerName
			} else if name != e.ServerName {
				names[link.Address] = ""
			}
		}
	}
	return names
}

// Posture sums up the servers, those with the most trouble first.
func (r Reader) Posture(ctx context.Context, query Query) (Posture, error) {
	entries, err := r.sessions(ctx, query)
	posture := Posture{Servers: []ServerPosture{}}
	places := map[[3]string]int{}
	names := soleNames(entries)
	for _, e := range entries {
		posture.PrivateSessions += count(e.Visibility == Private)
		posture.SharedSessions += count(e.Visibility == Shared)
		posture.PublicSessions += count(e.Visibility == Public)
		link, name := e.file.Link, e.ServerName
		if e.file.Unnamed {
			name = cmp.Or(names[link.Address], name)
		}
		key := [3]string{name, link.Transport, link.Address}
		if _, known := places[key]; !known {
			server := ServerPosture{ServerName: name, Transport: link.Transport, Address: link.Address}
			if link.Transport == "http" && link.Address != "" {
				server.TLS = new(strings.HasPrefix(link.Address, "https:"))
			}
			places[key] = len(posture.Servers)
			posture.Servers = append(posture.Servers, server)
		}
		server := &posture.Servers[places[key]]
		kinds := link.Credentials
		server.Sessions++
		server.Unauthorized += link.Unauthorized
		server.Forbidden += link.Forbidden
		server.CredentialsInPayloads += e.file.Leaking
		if len(kinds) == 0 {
			kinds = []string{"none"}
		}
		server.Credentials = slices.Compact(slices.Sorted(slices.Values(append(server.Credentials, kinds...))))
	}
	slices.SortStableFunc(posture.Servers, func(a, b ServerPosture) int {
		return cmp.Or(b.CredentialsInPayloads-a.CredentialsInPayloads, b.Unauthorized+b.Forbidden-a.Unauthorized-a.Forbidden, b.Sessions-a.Sessions)
	})
	return posture, err
}
