package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"mcpg/redact"
	"mcpg/target/remote"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

// Kind is a kind of target.
type Kind string

// The kinds of target.
const (
	Stdio     Kind = "stdio"
	HTTP      Kind = "http"
	Recording Kind = "recording"
	Demo      Kind = "demo"
	Shared    Kind = "connection" // a session that connect keeps open
)

// Spec says what a target is and how to reach it. Its JSON is the JSON form of a target.
type Spec struct {
	Name string `json:"name,omitempty"`

	URL     string            `json:"url,omitempty"`
	Bearer  string            `json:"bearer,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	CACert  string            `json:"ca_cert,omitempty"`
	// TLSClientCert and TLSClientKey are the PEM files for mutual TLS. The first may hold both.
	TLSClientCert string `json:"tls_client_cert,omitempty"`
	TLSClientKey  string `json:"tls_client_key,omitempty"`
	// WaitMs is how long to keep trying to connect until an HTTP server answers.
	WaitMs int64 `json:"wait_ms,omitempty"`

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`

	Path string `json:"path,omitempty"`
	Demo bool   `json:"demo,omitempty"`
	// Connection is the NAME of @NAME.
	Connection string `json:"connection,omitempty"`

	ProtocolVersion string `json:"protocol_version,omitempty"`
	TimeoutMs       int    `json:"timeout_ms,omitempty"`

	// Auth supplies the tokens of an HTTP target. A session sets it.
	Auth remote.Authorizer `json:"-"`

	// Entry is set for a target that comes from a client's config.
	Entry EntrySettings `json:"-"`

	// Unusable is why an entry of a config file cannot be connected to.
	Unusable error `json:"-"`
}

// Kind returns the kind of a valid spec.
func (s Spec) Kind() Kind {
	switch {
	case s.URL != "":
		return HTTP
	case s.Path != "":
		return Recording
	case s.Demo:
		return Demo
	case s.Connection != "":
		return Shared
	}
	return Stdio
}

// Validate reports what is wrong with a spec, without touching its target.
func (s Spec) Validate() error {
	kinds := 0
	for _, given := range []bool{s.URL != "", s.Command != "", s.Path != "", s.Demo, s.Connection != ""} {
		if given {
			kinds++
		}
	}
	switch {
	case s.Unusable != nil:
		return s.Unusable
	case kinds != 1:
		return errors.New(`a target needs exactly one of "url", "command", "path" and "connection"`)
	case s.TimeoutMs < 0:
		return errors.New("the timeout must be a positive number of milliseconds")
	case s.WaitMs < 0:
		return errors.New("the time to wait cannot be negative")
	case s.TLSClientKey != "" && s.TLSClientCert == "":
		return errors.New("a TLS client key needs its certificate; pass that with --tls-client-cert")
	case s.ProtocolVersion != "" && s.ProtocolVersion != "auto" && !slices.Contains(wire.Revisions, s.ProtocolVersion):
		return fmt.Errorf("unknown protocol version %q; use auto or one of %s", s.ProtocolVersion, strings.Join(wire.Revisions, ", "))
	case s.Kind() == Shared:
		return shared.CheckName(s.Connection)
	case s.Kind() == HTTP:
		_, err := s.Endpoint()
		return err
	}
	return nil
}

// Endpoint returns where an HTTP target is, with its credentials as headers.
func (s Spec) Endpoint() (remote.Endpoint, error) {
	address, err := url.Parse(s.URL)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return remote.Endpoint{}, fmt.Errorf("the target's URL is not valid: %w", wrapped.Err)
	}
	if address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return remote.Endpoint{}, errors.New("the target's URL must start with http:// or https:// and name a host")
	}
	header := http.Header{}
	if s.Bearer != "" {
		header.Set("Authorization", "Bearer "+s.token())
	}
	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return remote.Endpoint{}, fmt.Errorf("%q is not a valid header name", name)
		}
		header.Set(name, strings.TrimSpace(value))
	}
	for name := range header {
		if !httpguts.ValidHeaderFieldValue(header.Get(name)) {
			return remote.Endpoint{}, fmt.Errorf("the value of header %s holds a line break or a control character", name)
		}
	}
	return remote.Endpoint{URL: address, Headers: header, CACert: s.CACert, ClientCert: s.TLSClientCert, ClientKey: s.TLSClientKey, Auth: s.Auth}, nil
}

// Wait is how long to keep trying to connect. Only an HTTP server is waited for.
func (s Spec) Wait() time.Duration {
	const longestMs = 1 << 40 // short of overflow
	if s.Kind() != HTTP {
		return 0
	}
	return time.Duration(min(s.WaitMs, longestMs)) * time.Millisecond
}

// token is the bearer without the scheme or line end that it was pasted with.
func (s Spec) token() string {
	return strings.TrimPrefix(strings.TrimSpace(s.Bearer), "Bearer ")
}

func (s Spec) argv() []string { return append([]string{s.Command}, s.Args...) }

func (s Spec) environ() []string {
	var environ []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		environ = append(environ, name+"="+s.Env[name])
	}
	return environ
}

// Description is what may be shown and stored of a spec: no value of a header
// or variable, and the command and URL redacted.
type Description struct {
	URL              string   `json:"url,omitempty"`
	BearerConfigured bool     `json:"bearerConfigured,omitempty"`
	HeaderNames      []string `json:"headerNames,omitempty"`
	Command          string   `json:"command,omitempty"`
	Args             []string `json:"args,omitempty"`
	EnvNames         []string `json:"envNames,omitempty"`
	Cwd              string   `json:"cwd,omitempty"`
	Path             string   `json:"path,omitempty"`
	Demo             bool     `json:"demo,omitempty"`
	Connection       string   `json:"connection,omitempty"`
}

// Describe teaches the redactor the spec's credentials, and returns the spec without them.
func (s Spec) Describe(redactor *redact.Redactor) Description {
	if s.Bearer != "" {
		redactor.Learn("bearer", s.token())
	}
	redactor.LearnEnviron(s.environ())
	for name, value := range s.Headers {
		redactor.LearnRequestHeader(name, value)
	}
	description := Description{
		URL: redactor.URL(s.URL), BearerConfigured: s.Bearer != "" && s.URL != "", Cwd: s.Cwd, Path: s.Path, Demo: s.Demo,
		Connection: s.Connection, HeaderNames: slices.Sorted(maps.Keys(s.Headers)), EnvNames: slices.Sorted(maps.Keys(s.Env)),
	}
	if s.Command != "" {
		argv := redactor.Command(s.argv())
		description.Command, description.Args = argv[0], argv[1:]
	}
	return description
}

// String returns the target as it is written on a command line.
func (d Description) String() string {
	switch {
	case d.URL != "":
		return d.URL
	case d.Path != "":
		return "recording:" + d.Path
	case d.Demo:
		return "demo"
	case d.Connection != "":
		return "@" + d.Connection
	case d.Command == "": // a config file's entry that cannot be used
		return ""
	}
	return "stdio:" + ShellJoin(append([]string{d.Command}, d.Args...))
}

// SharesOrigin reports whether two HTTP targets have the same scheme, host and port.
func (s Spec) SharesOrigin(other Spec) bool {
	a, errA := s.Endpoint()
	b, errB := other.Endpoint()
	return errA == nil && errB == nil && remote.SameOrigin(a.URL, b.URL)
}

// TLSFlags returns the flags that give a command line the spec's certificate files.
func (s Spec) TLSFlags() []string {
	var flags []string
	if s.CACert != "" {
		flags = append(flags, "--ca-cert", s.CACert)
	}
	if s.TLSClientCert != "" {
		flags = append(flags, "--tls-client-cert", s.TLSClientCert)
	}
	if s.TLSClientKey != "" {
		flags = append(flags, "--tls-client-key", s.TLSClientKey)
	}
	return flags
}

// Await waits for the server to answer, if the spec says to, without speaking MCP to it.
func (s Spec) Await(ctx context.Context) error {
	if s.Wait() == 0 {
		return nil
	}
	endpoint, err := s.Endpoint()
	if err != nil {
		return err
	}
	return endpoint.Await(ctx, s.Wait())
}
