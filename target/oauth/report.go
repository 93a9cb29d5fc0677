package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Outcome is how a step went.
type Outcome string

// The outcomes. A URL that was tried and need not exist is skipped.
const (
	Pass Outcome = "pass"
	Warn Outcome = "warn"
	Fail Outcome = "fail"
	Skip Outcome = "skip"
)

// The ids of steps, in the order that they are taken.
const (
	StepChallenge    = "challenge"
	StepResource     = "resource-metadata"
	StepIssuer       = "issuer-metadata"
	StepPKCE         = "pkce"
	StepRegistration = "registration"
	StepScopes       = "scopes"
	StepStrict       = "strict-clients"
	StepCredential   = "credential"
)

// Step is one thing that a client does on its way to a token. An id repeats for each URL tried.
type Step struct {
	ID      string  `json:"id"`
	Outcome Outcome `json:"outcome"`
	URL     string  `json:"url,omitempty"`
	Detail  string  `json:"detail"`
}

// Report is what a client finds when it sets out to sign in.
type Report struct {
	OK        bool     `json:"ok"`        // no step failed
	Protected bool     `json:"protected"` // the server refuses strangers, or publishes how to sign in
	Summary   string   `json:"summary"`
	Resource  string   `json:"resource,omitempty"`
	Issuer    string   `json:"issuer,omitempty"`
	Steps     []Step   `json:"steps"`
	Login     *Summary `json:"login,omitempty"`
}

// Add appends a step. The first that fails becomes the summary.
func (r *Report) Add(step Step) {
	r.Steps = append(r.Steps, step)
	if step.Outcome == Fail && r.OK {
		r.OK = false
		r.Summary = "Sign-in breaks at " + step.ID + ": " + step.Detail
	}
}

// Diagnose takes the steps of discovery, and neither registers nor signs in.
// trouble is what went wrong with a request that drew no challenge, if anything.
func (a *Account) Diagnose(ctx context.Context, challenge Challenge, trouble error) (Report, error) {
	saved, _ := a.load() // the credential step tells of a file that cannot be read
	d, err := a.discover(ctx, challenge, Choices{}, saved)
	if d.client == nil || ctx.Err() != nil {
		return Report{}, err
	}
	report := Report{OK: true, Protected: !errors.Is(err, errNoSignIn), Summary: "The server asks for no sign-in."}
	if err == nil && d.guessed {
		report.Summary = "The server wants a credential, but publishes no OAuth metadata."
		report.Resource = d.resource.Resource
	} else if err == nil {
		report.Summary = "The server takes OAuth tokens from " + d.issuer.Issuer + "."
		report.Resource = d.resource.Resource
		report.Issuer = d.issuer.Issuer
		d.judgePKCE()
		d.judgeRegistration()
		d.note(StepScopes, Pass, "", "%s", cmp.Or(strings.Join(d.defaultScopes(), " "), "none are named, so none are asked for"))
		d.askSDK(ctx)
	}
	report.Add(judgeChallenge(challenge, trouble))
	for _, step := range d.steps {
		report.Add(step)
	}
	return report, nil
}

func judgeChallenge(c Challenge, trouble error) Step {
	step := func(outcome Outcome, detail string) Step {
		return Step{ID: StepChallenge, Outcome: outcome, Detail: detail}
	}
	switch {
	case c.Status == 0 && trouble != nil:
		return step(Fail, "a request without a token got neither an answer nor a 401: "+trouble.Error())
	case c.Status == 0:
		return step(Pass, "the handshake and the lists need no token")
	case c.isRedirect():
		return step(Warn, fmt.Sprintf("a request without a token got HTTP %d, and most clients only sign in on a 401: %s", c.Status, c.Header))
	case c.Status != http.StatusUnauthorized:
		return step(Warn, "a request without a token got HTTP 403, and clients only sign in on a 401")
	case c.Header == "":
		return step(Warn, "HTTP 401 without a WWW-Authenticate header")
	case c.unreadable != nil:
		return step(Warn, "HTTP 401 with a WWW-Authenticate header that cannot be read: "+c.unreadable.Error())
	case !c.bearer:
		return step(Warn, "HTTP 401 that does not offer the Bearer scheme: "+c.Header)
	}
	return step(Pass, "HTTP 401, "+c.Header)
}

func (d *discovery) judgePKCE() {
	grants := d.issuer.GrantTypesSupported
	onlyMachines := slices.Contains(grants, grantCredentials) && !slices.Contains(grants, grantCode)
	err := d.codeFlowProblem()
	switch {
	case err == nil && d.listsS256():
		d.note(StepPKCE, Pass, "", "S256, at %s", d.issuer.AuthorizationEndpoint)
	case err == nil:
		d.note(StepPKCE, Warn, "", "the issuer does not list S256 in code_challenge_methods_supported; only --assume-pkce gets past this")
	case onlyMachines:
		d.note(StepPKCE, Skip, "", "the issuer serves only machines; use login --client-credentials")
	default:
		d.note(StepPKCE, Fail, "", "%v", err)
	}
}

func (d *discovery) judgeRegistration() {
	var ways []string
	if d.issuer.ClientIDMetadataDocumentSupported {
		ways = append(ways, "client metadata documents")
	}
	if d.issuer.RegistrationEndpoint != "" {
		ways = append(ways, "dynamic registration at "+d.issuer.RegistrationEndpoint)
	}
	if len(ways) > 0 {
		d.note(StepRegistration, Pass, "", "%s", strings.Join(ways, "; "))
	} else {
		d.note(StepRegistration, Warn, "", "only clients registered beforehand can sign in; login needs --client-id")
	}
}

// askSDK runs the Go SDK's own discovery, which forgives less than ours, so
// that a server's author learns of a fault that would stop other clients.
func (d *discovery) askSDK(ctx context.Context) {
	if err := d.discoverAsSDK(ctx); err != nil {
		d.note(StepStrict, Warn, "", "the Go SDK's client refuses this metadata: %v", err)
	}
}

func (d *discovery) discoverAsSDK(ctx context.Context) error {
	if d.resourceURL != "" {
		// The SDK expects the server's URL as the resource, but its origin in the well-known document at the root.
		resource := origin(d.server) + d.server.EscapedPath()
		if d.challenge.metadataURL != d.resourceURL && strings.HasSuffix(d.resourceURL, "/oauth-protected-resource") {
			resource = origin(d.server)
		}
		if _, err := oauthex.GetProtectedResourceMetadata(ctx, d.resourceURL, resource, d.client); err != nil {
			return err
		}
	}
	if d.codeFlowProblem() != nil {
		return nil // the pkce step has told of that
	}
	issuer := d.resource.AuthorizationServers[0]
	metadata, err := auth.GetAuthServerMetadata(ctx, issuer, d.client)
	if err == nil && metadata == nil {
		return errors.New("it finds no metadata for " + issuer)
	}
	return err
}
