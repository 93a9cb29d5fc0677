package digest

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target/wire"
)

// Link is how one session reached its server.
type Link struct {
	// Address is a URL's scheme and host, or a command's name: the rest may hold anything.
	Transport, Address      string
	Credentials             []string `json:",omitempty"`
	Unauthorized, Forbidden int      `json:",omitempty"`
}

type linkReader struct {
	Link
	refused map[int64]bool // by exchange
}

func newLinkReader(spec wire.JSON) *linkReader {
	r := &linkReader{Link: Link{Transport: "unknown"}, refused: map[int64]bool{}}
	address := spec.Get("url").Str()
	if address != "" {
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
