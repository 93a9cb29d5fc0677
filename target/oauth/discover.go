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

// errNoSignIn means that there is nothing to sign in to.
var errNoSignIn = errors.New("the server asks for no sign-in, and publishes no OAuth metadata")

// mostDocumentBytes limits a metadata document or a registration's reply.
const mostDocumentBytes = 1 << 20

// discovery is the search for a server's authorization server. It fetches the
// documents itself: oauthex hides what each URL answered, and refuses much that
// hosted servers publish, such as a resource with a trailing slash.
type discovery struct {
	client         *http.Client
	server         *url.URL
	hasCertificate bool // for mutual TLS
	challenge      Challenge
	given          Choices // those made for this login
	earlier        *login  // the saved login, or nil
	steps          []Step

	resource    oauthex.ProtectedResourceMetadata
	resourceURL string // where resource was found; empty for a server that has none
	issuer      issuerMetadata
	issuerURL   string  // what the resource metadata calls the issuer
	choices     Choices // those that hold for the issuer
	guessed     bool    // issuer holds the default endpoints of 2025-03-26
}

// discover returns the steps that it took, also where it fails.
func (a *Account) discover(ctx context.Context, challenge Challenge, given Choices, earlier *login) (*discovery, error) {
	client, err := a.httpClient()
	d := &discovery{
		client: client, server: a.config.Endpoint.URL, hasCertificate: a.hasCertificate(),
		challenge: challenge, given: given, earlier: earlier,
	}
	if err != nil {
		return d, err
	}
	err = d.findResource(ctx)
	if err == nil {
		err = d.findIssuer(ctx)
	}
	return d, cmp.Or(ctx.Err(), err)
}

// choicesFor returns the choices that hold for an issuer. Those of the saved
// login were made for its issuer, and loosen no check for any other.
func (d *discovery) choicesFor(issuerURL string) Choices {
	if d.earlier != nil && sameIssuer(d.earlier.issuerURL(), issuerURL) {
		return d.given.over(d.earlier.Choices)
	}
	return d.given
}

// earlierAtIssuer returns the saved login if it came from the issuer that was found, or else nil.
func (d *discovery) earlierAtIssuer() *login {
	if d.earlier == nil || d.earlier.Issuer != d.issuer.Issuer || !sameIssuer(d.earlier.issuerURL(), d.issuerURL) {
		return nil
	}
	return d.earlier
}

func (d *discovery) note(id string, outcome Outcome, address, format string, args ...any) {
	d.steps = append(d.steps, Step{ID: id, Outcome: outcome, URL: address, Detail: fmt.Sprintf(format, args...)})
}

// fail notes the step at which discovery breaks. An error without a code is the server's fault.
func (d *discovery) fail(id, address string, err error) error {
	d.note(id, Fail, address, "%v", err)
	if fault.Is(err, fault.Usage) {
		return fault.New(fault.Protocol, "%w", err)
	}
	return err
}

// fetch reads a JSON document. The error's code is Protocol for a URL that is
// unsafe, Unreachable for no answer, and HTTP for an answer that is no such document.
func fetch[T any](ctx context.Context, client *http.Client, address string) (T, error) {
	var document T
	if _, err := checkURL(address); err != nil {
		return document, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return document, err
	}
	response, err := client.Do(request)
	if err != nil {
		return document, explainUnreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return document, fault.New(fault.HTTP, "%s", describeStatus(response))
	}
	body := textfile.NewReader(io.LimitReader(response.Body, mostDocumentBytes))
	err = json.NewDecoder(body).Decode(&document)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:]
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(field, "it"), wrongType.Value)
	}
	if err != nil {
		return document, fault.New(fault.HTTP, "the answer (%s) is not a metadata document: %w", response.Header.Get("Content-Type"), err)
	}
	return document, nil
}

// findResource reads the server's resource metadata, from the URL in its challenge or a well-known one.
func (d *discovery) findResource(ctx context.Context) error {
	root := origin(d.server) + "/.well-known/oauth-protected-resource"
	named := d.challenge.metadataURL
	addresses := union(nil, []string{named, root + strings.TrimRight(d.server.EscapedPath(), "/"), root})
	var namedErr error
	for _, address := range addresses {
		if address == "" {
			continue
		}
		resource, err := fetch[oauthex.ProtectedResourceMetadata](ctx, d.client, address)
		switch {
		case err == nil:
			d.resource = resource
			return d.acceptResource(address)
		case fault.Is(err, fault.Protocol) && d.challenge.Status == 0:
			return errNoSignIn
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
	resource := d.resource.Resource
	issuers := d.resource.AuthorizationServers
	if d.isOwnResource(resource) {
		if len(issuers) == 0 {
			return d.fail(StepResource, address, errors.New("the resource metadata lists no authorization_servers"))
		}
		d.resourceURL = address
		d.note(StepResource, Pass, address, "resource %s, with the issuer %s", resource, strings.Join(issuers, ", "))
		return nil
	}
	// A token for some other resource would be handed to this server, so only the user may name that resource.
	mismatch := fmt.Sprintf("the metadata is for the resource %q, not for %s", resource, canonical(d.server))
	issuers = slices.DeleteFunc(slices.Clone(issuers), func(issuer string) bool { return d.choicesFor(issuer).Resource == nil })
	if len(issuers) == 0 {
		return d.fail(StepResource, address, fmt.Errorf("%s; if this server should get tokens for that, pass login --resource %s", mismatch, shellQuote(resource)))
	}
	d.resource.AuthorizationServers = issuers
	d.resourceURL = address
	d.note(StepResource, Warn, address, "%s; only --resource gets past this", mismatch)
	return nil
}

// isOwnResource reports whether a resource is the server's URL or a parent of it.
func (d *discovery) isOwnResource(resource string) bool {
	claimed, err := url.Parse(resource)
	return err == nil && claimed.Host != "" && strings.HasPrefix(canonical(d.server)+"/", canonical(claimed)+"/")
}

// resourceParameter is the resource that tokens are asked for, or "" to name none.
func (d *discovery) resourceParameter() string {
	if d.choices.Resource != nil {
		return *d.choices.Resource
	}
	return d.resource.Resource
}

// defaultScopes are those to ask for when the user names none.
func (d *discovery) defaultScopes() []string {
	if len(d.challenge.Scopes) > 0 {
		return d.challenge.Scopes
	}
	return d.resource.ScopesSupported
}
