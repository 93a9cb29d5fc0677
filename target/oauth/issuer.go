package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpg/target/base/fault"
)

// issuerMetadata is what an authorization server publishes of itself.
type issuerMetadata struct {
	oauthex.AuthServerMeta
	// MutualTLS has the endpoints for a client with a certificate (RFC 8705).
	MutualTLS struct {
		Token        string `json:"token_endpoint"`
		Registration string `json:"registration_endpoint"`
		Revocation   string `json:"revocation_endpoint"`
	} `json:"mtls_endpoint_aliases"`
}

func (m *issuerMetadata) useMutualTLSEndpoints() {
	m.TokenEndpoint = cmp.Or(m.MutualTLS.Token, m.TokenEndpoint)
	m.RegistrationEndpoint = cmp.Or(m.MutualTLS.Registration, m.RegistrationEndpoint)
	m.RevocationEndpoint = cmp.Or(m.MutualTLS.Revocation, m.RevocationEndpoint)
}

// findIssuer takes the first authorization server that works.
func (d *discovery) findIssuer(ctx context.Context) error {
	firstStep := len(d.steps)
	var err error
	for _, issuerURL := range d.resource.AuthorizationServers {
		d.issuerURL = issuerURL
		d.choices = d.choicesFor(issuerURL)
		err = d.tryIssuer(ctx)
		if err == nil {
			break
		}
	}
	if err != nil {
		return err
	}
	// With one that works, the failures of those before it stop nobody.
	for i := firstStep; i < len(d.steps); i++ {
		if d.steps[i].Outcome == Fail {
			d.steps[i].Outcome = Warn
		}
	}
	return nil
}

// tryIssuer looks for the metadata of d.issuerURL at each well-known URL.
func (d *discovery) tryIssuer(ctx context.Context) error {
	const oauthPath, openIDPath = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	u, err := checkURL(d.issuerURL)
	if err != nil {
		return d.fail(StepIssuer, "", err)
	}
	base := origin(u)
	path := strings.TrimRight(u.EscapedPath(), "/")
	addresses := union(nil, []string{base + oauthPath + path, base + openIDPath + path, base + path + openIDPath})
	for _, address := range addresses {
		metadata, err := fetch[issuerMetadata](ctx, d.client, address)
		if err == nil {
			d.issuer = metadata
			return d.acceptIssuer(address)
		}
		if !fault.Is(err, fault.HTTP) {
			return d.fail(StepIssuer, address, err)
		}
		d.note(StepIssuer, Skip, address, "%v", err)
	}
	if d.resourceURL != "" {
		return d.fail(StepIssuer, "", fmt.Errorf("%s publishes no authorization server metadata that can be read; mcpg inspector auth shows each URL tried", d.issuerURL))
	}
	if d.challenge.Status == 0 {
		return errNoSignIn
	}
	d.guessed = true
	d.issuer = issuerMetadata{AuthServerMeta: oauthex.AuthServerMeta{
		Issuer: d.issuerURL, AuthorizationEndpoint: base + "/authorize", TokenEndpoint: base + "/token", RegistrationEndpoint: base + "/register",
	}}
	d.note(StepIssuer, Warn, "", "there is none, so login tries /authorize, /token and /register; the server may want an API key instead")
	return nil
}

func (d *discovery) acceptIssuer(address string) error {
	if err := d.checkIssuerName(); err != nil {
		return d.fail(StepIssuer, address, err)
	}
	meta := &d.issuer
	if d.hasCertificate {
		meta.useMutualTLSEndpoints()
	}
	if meta.TokenEndpoint == "" {
		return d.fail(StepIssuer, address, errors.New("the authorization server's metadata has no token_endpoint"))
	}
	for _, endpoint := range []string{meta.AuthorizationEndpoint, meta.TokenEndpoint, meta.RegistrationEndpoint, meta.RevocationEndpoint} {
		if endpoint == "" {
			continue
		}
		if _, err := checkURL(endpoint); err != nil {
			return d.fail(StepIssuer, address, fmt.Errorf("the endpoint %w", err))
		}
	}
	if sameIssuer(meta.Issuer, d.issuerURL) {
		d.note(StepIssuer, Pass, address, "issuer %s, with tokens from %s", meta.Issuer, meta.TokenEndpoint)
	} else {
		d.note(StepIssuer, Warn, address, "the metadata names the issuer %q, but was looked up for %q; only --expect-issuer gets past this", meta.Issuer, d.issuerURL)
	}
	return nil
}

// checkIssuerName makes sure that the metadata is that of the issuer which was
// looked up (RFC 8414), or else of the one that the user expects.
func (d *discovery) checkIssuerName() error {
	named := d.issuer.Issuer
	expected := d.choices.ExpectIssuer
	switch {
	case named == "":
		return errors.New("the authorization server's metadata has no issuer")
	case expected != "" && (sameIssuer(named, expected) || fitsTemplate(expected, named)):
		return nil
	case d.given.ExpectIssuer != "":
		return fmt.Errorf("the metadata names the issuer %q, but --expect-issuer is %q", named, expected)
	case sameIssuer(named, d.issuerURL):
		d.choices.ExpectIssuer = "" // the saved login's choice is not needed any more
		return nil
	}
	return fmt.Errorf("the metadata names the issuer %q, but was looked up for %q; if you trust it, pass login --expect-issuer %s", named, d.issuerURL, shellQuote(named))
}

// isFromIssuer reports whether the iss that a browser brought back is the issuer's.
func (d *discovery) isFromIssuer(iss string) bool {
	expected := d.choices.ExpectIssuer
	if expected == "" {
		return iss == d.issuer.Issuer
	}
	if sameIssuer(expected, d.issuer.Issuer) {
		return fitsTemplate(iss, d.issuer.Issuer)
	}
	return iss == expected // one tenant of the many that the metadata stands for
}

func (d *discovery) listsS256() bool {
	return slices.Contains(d.issuer.CodeChallengeMethodsSupported, "S256")
}

// codeFlowProblem says why a person cannot sign in, or returns nil.
func (d *discovery) codeFlowProblem() error {
	const noPKCE = "%s does not list S256 in code_challenge_methods_supported, and clients must not sign in without PKCE; %s"
	methods := d.issuer.CodeChallengeMethodsSupported
	switch {
	case d.issuer.AuthorizationEndpoint == "":
		return fault.New(fault.Protocol, "%s has no authorization_endpoint", d.issuer.Issuer)
	case d.guessed, d.listsS256():
		return nil
	case len(methods) > 0:
		return fault.New(fault.Protocol, noPKCE, d.issuer.Issuer, "it has only "+strings.Join(methods, ", "))
	case !d.choices.AssumePKCE:
		return fault.New(fault.Protocol, noPKCE, d.issuer.Issuer, "if it has S256 all the same, as Entra ID does, pass login --assume-pkce")
	}
	return nil
}
