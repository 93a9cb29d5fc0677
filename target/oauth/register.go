package oauth

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// register has the issuer make a client for a login (RFC 7591). It reads only the
// fields of the reply that it needs: issuers give the others all kinds of types,
// such as a list for scope, for any of which oauthex refuses the whole reply.
func (a *Account) register(ctx context.Context, d *discovery, l *login, redirectURI string) (identity, error) {
	metadata := wire.Marshal(clientMetadata(d.issuer, redirectURI, l.AskedScopes))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.issuer.RegistrationEndpoint, strings.NewReader(string(metadata)))
	if err != nil {
		return identity{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := d.client.Do(request)
	if err != nil {
		return identity{}, explainUnreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(textfile.NewReader(io.LimitReader(response.Body, mostDocumentBytes)))
	if err != nil {
		return identity{}, fault.New(fault.Unreachable, "%s broke off its answer: %w", d.issuer.RegistrationEndpoint, err)
	}
	reply, _ := wire.ParseJSON(string(body)) // what is not JSON has no fields
	client := identity{
		Source: sourceDynamic, ID: stringOrNumber(reply.Get("client_id")), Secret: stringOrNumber(reply.Get("client_secret")),
		Method: cmp.Or(reply.Get("token_endpoint_auth_method").Str(), secretMethod(d.issuer)), RedirectURI: redirectURI,
	}
	a.learnSecret("client_secret", client.Secret)

	code := reply.Get("error").Str()
	description := reply.Get("error_description").Str()
	var problem string
	switch {
	case response.StatusCode/100 == 2 && client.ID != "":
		return client, nil
	case d.guessed:
		return identity{}, fault.New(fault.AuthRequired, "the server publishes no OAuth metadata, and takes no registration at /register; it may want an API key, with --bearer or --header")
	case code != "":
		problem = describeError(code, description) + adviseOnRefusal(l, code, description)
	case response.StatusCode/100 != 2:
		refusal := wire.StatusError{Status: response.StatusCode, Headers: wire.FlattenHeaders(response.Header), Body: string(body)}
		problem = refusal.Error()
	case !reply.IsObject():
		problem = "its reply is not a JSON object"
	default:
		problem = "its reply has no client_id that is a string or a number"
	}
	return identity{}, fault.New(fault.AuthRequired, "%s did not register a client, so pass one with --client-id: %s", d.issuer.Issuer, problem)
}

func stringOrNumber(value wire.JSON) string {
	if value.IsNumber() {
		return string(value)
	}
	return value.Str()
}

// clientMetadata describes this program to an issuer, asking only for what that offers.
func clientMetadata(issuer issuerMetadata, redirectURI string, scopes []string) oauthex.ClientRegistrationMetadata {
	metadata := oauthex.ClientRegistrationMetadata{
		ClientName: "mcpg inspector", ApplicationType: "native", RedirectURIs: []string{redirectURI}, Scope: strings.Join(scopes, " "),
		GrantTypes: []string{grantCode}, ResponseTypes: []string{"code"}, TokenEndpointAuthMethod: methodNone,
	}
	grants := issuer.GrantTypesSupported
	if len(grants) == 0 || slices.Contains(grants, grantRefresh) {
		metadata.GrantTypes = append(metadata.GrantTypes, grantRefresh)
	}
	methods := issuer.TokenEndpointAuthMethodsSupported
	if len(methods) > 0 && !slices.Contains(methods, methodNone) {
		metadata.TokenEndpointAuthMethod = cmp.Or(secretMethod(issuer), methodBasic)
	}
	return metadata
}
