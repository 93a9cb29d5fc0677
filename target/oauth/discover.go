package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
)

// errOpen means that there is nothing to sign in to.
var errOpen = errors.New("the server asks for no sign-in, and publishes no OAuth metadata")

// discovery is the search for a server's authorization server. It fetches the
// documents itself: oauthex hides what each URL answered, and refuses much that
// hosted servers publish, such as a resource with a trailing slash.
type discovery struct {
	client    *http.Client
	server    *url.URL
	challenge Challenge
	steps     []Step

	resource    oauthex.ProtectedResourceMetadata
	resourceURL string // where resource was found; empty for a server that has none
	issuer      oauthex.AuthServerMeta
	guessed     bool // issuer holds the default endpoints of 2025-03-26
}

// discover returns the steps that it took, also where it fails.
func (a *Account) discover(ctx context.Context, challenge Challenge) (*discovery, error) {
	d := &discovery{server: a.config.Endpoint.URL, challenge: challenge}
	var err error
	if d.client, err = a.httpClient(); err != nil {
		return d, err
	}
	if err = d.findResource(ctx); err == nil {
		err = d.findIssuer(ctx)
	}
	return d, cmp.Or(ctx.Err(), err)
}

func (d *discovery) note(id string, outcome Outcome, address, format string, args ...any) {
	d.steps = append(d.steps, Step{ID: id, Outcome: outcome, URL: address, Detail: fmt.Sprintf(format, args...)})
}

// fail notes the step at which discovery breaks.
func (d *discovery) fail(id, address string, err error) error {
	d.note(id, Fail, address, "%v", err)
	if fault.Is(err, fault.Usage) {
		return fault.New(fault.Protocol, "%w", err)
	}
	return err
}

// fetch reads a JSON document into a pointer.
func fetch[T any](ctx context.Context, client *http.Client, address string, into *T) error {
	const mostBytes = 1 << 20
	if _, err := checkURL(address); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return unreached(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fault.New(fault.HTTP, "HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	var document T
	if err := json.NewDecoder(textfile.NewReader(io.LimitReader(response.Body, mostBytes))).Decode(&document); err != nil {
		return fault.New(fault.HTTP, "the answer (%s) is not a metadata document: %w", response.Header.Get("Content-Type"), err)
	}
	*into = document
	return nil
}

func (d *discovery) findResource(ctx context.Context) error {
	root := origin(d.server) + "/.well-known/oauth-protected-resource"
	named := d.challenge.metadataURL
	var namedErr error
	for _, address := range union(nil, []string{named, root + strings.TrimRight(d.server.EscapedPath(), "/"), root}) {
		if address == "" {
			continue
		}
		switch err := fetch(ctx, d.client, address, &d.resource); {
		case err == nil:
			return d.acceptResource(address)
		case fault.Is(err, fault.Protocol) && d.challenge.Status == 0:
			return errOpen
		case fault.Is(err, fault.Protocol):
			return d.fail(StepResource, address, err)
		case address == named:
			namedErr = err
			d.note(StepResource, Warn, address, "%v, though the challenge names this URL", err)
		default:
			d.note(StepResource, Skip, address, "%v", err)
		}
	}
	if namedErr != nil {
		return d.fail(StepResource, "", fmt.Errorf("there is no resource metadata at %s: %w", named, namedErr))
	}
	if d.challenge.Status != 0 {
		d.note(StepResource, Warn, "", "there is none, which only 2025-03-26 allows; the server is taken for its own issuer")
	}
	d.resource = oauthex.ProtectedResourceMetadata{Resource: canonical(d.server), AuthorizationServers: []string{origin(d.server)}}
	return nil
}

func (d *discovery) acceptResource(address string) error {
	// A token for the resource goes to this server, so the resource must be it or contain it.
	claimed, err := url.Parse(d.resource.Resource)
	if err != nil || claimed.Host == "" || !strings.HasPrefix(canonical(d.server)+"/", canonical(claimed)+"/") {
		return d.fail(StepResource, address, fmt.Errorf("the metadata is for the resource %q, not for %s", d.resource.Resource, canonical(d.server)))
	}
	if len(d.resource.AuthorizationServers) == 0 {
		return d.fail(StepResource, address, errors.New("the resource metadata lists no authorization_servers"))
	}
	d.resourceURL = address
	d.note(StepResource, Pass, address, "resource %s, with the issuer %s", d.resource.Resource, strings.Join(d.resource.AuthorizationServers, ", "))
	return nil
}

// findIssuer takes the first authorization server that works.
func (d *discovery) findIssuer(ctx context.Context) (err error) {
	start := len(d.steps)
	for _, issuer := range d.resource.AuthorizationServers {
		if err = d.tryIssuer(ctx, issuer); err != nil {
			continue
		}
		for i := start; i < len(d.steps); i++ {
			if d.steps[i].Outcome == Fail {
				d.steps[i].Outcome = Warn
			}
		}
		break
	}
	return err
}

func (d *discovery) tryIssuer(ctx context.Context, issuer string) error {
	u, err := checkURL(issuer)
	if err != nil {
		return d.fail(StepIssuer, "", err)
	}
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	base, path := origin(u), strings.TrimRight(u.EscapedPath(), "/")
	for _, address := range union(nil, []string{base + oauth + path, base + openID + path, base + path + openID}) {
		switch err := fetch(ctx, d.client, address, &d.issuer); {
		case err == nil:
			return d.acceptIssuer(address, issuer)
		case !fault.Is(err, fault.HTTP):
			return d.fail(StepIssuer, address, err)
		default:
			d.note(StepIssuer, Skip, address, "%v", err)
		}
	}
	switch {
	case d.resourceURL != "":
		return d.fail(StepIssuer, "", fmt.Errorf("%s publishes no authorization server metadata", issuer))
	case d.challenge.Status == 0:
		return errOpen
	}
	d.guessed, d.issuer = true, oauthex.AuthServerMeta{
		Issuer: issuer, AuthorizationEndpoint: base + "/authorize", TokenEndpoint: base + "/token", RegistrationEndpoint: base + "/register",
	}
	d.note(StepIssuer, Warn, "", "there is none, so login tries /authorize, /token and /register; the server may want an API key instead")
	return nil
}

func (d *discovery) acceptIssuer(address, issuer string) error {
	meta := d.issuer
	if strings.TrimSuffix(meta.Issuer, "/") != strings.TrimSuffix(issuer, "/") {
		return d.fail(StepIssuer, address, fmt.Errorf("the metadata names the issuer %q, but was looked up for %q", meta.Issuer, issuer))
	}
	if meta.TokenEndpoint == "" {
		return d.fail(StepIssuer, address, errors.New("the authorization server's metadata has no token_endpoint"))
	}
	for _, endpoint := range []string{meta.AuthorizationEndpoint, meta.TokenEndpoint, meta.RegistrationEndpoint, meta.RevocationEndpoint} {
		if _, err := checkURL(endpoint); endpoint != "" && err != nil {
			return d.fail(StepIssuer, address, fmt.Errorf("the endpoint %w", err))
		}
	}
	d.note(StepIssuer, Pass, address, "issuer %s, with tokens from %s", meta.Issuer, meta.TokenEndpoint)
	return nil
}

// codeFlowProblem says why a person cannot sign in.
func (d *discovery) codeFlowProblem() error {
	switch {
	case d.issuer.AuthorizationEndpoint == "":
		return fault.New(fault.Protocol, "%s has no authorization_endpoint", d.issuer.Issuer)
	case !d.guessed && !slices.Contains(d.issuer.CodeChallengeMethodsSupported, "S256"):
		return fault.New(fault.Protocol, "%s does not list S256 in code_challenge_methods_supported, and clients must not sign in without PKCE", d.issuer.Issuer)
	}
	return nil
}

// scopes are those to ask for when the user names none.
func (d *discovery) scopes() []string {
	if len(d.challenge.Scopes) > 0 {
		return d.challenge.Scopes
	}
	return d.resource.ScopesSupported
}
