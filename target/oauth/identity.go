package oauth

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// Where a client's id comes from.
const (
	sourceUser     = "pre-registered"
	sourceDocument = "metadata-document"
	sourceDynamic  = "dynamic"
)

// How a client proves itself at the token endpoint.
const (
	methodNone  = "none"
	methodBasic = "client_secret_basic"
	methodPost  = "client_secret_post"
)

// identity is this program as a client of one issuer.
type identity struct {
	Source string `json:"source"`
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	// Method is how Secret is sent. If the issuer has not said, both ways are tried.
	Method  string `json:"method,omitempty"`
	Key     string `json:"key,omitempty"`
	KeyFile string `json:"keyFile,omitempty"`
	KeyID   string `json:"keyId,omitempty"`
	// RedirectURI is empty if any port will do.
	RedirectURI string `json:"redirectUri,omitempty"`
}

// chooseClient picks a client in the specification's order of preference. One
// without an ID has yet to be registered. earlier is the last login, or nil.
func chooseClient(request Request, d *discovery, earlier *login) (identity, error) {
	client := identity{RedirectURI: request.RedirectURI}
	known := earlier != nil && earlier.Issuer == d.issuer.Issuer
	switch {
	case request.ClientID != "":
		client.Source, client.ID, client.Secret = sourceUser, request.ClientID, request.ClientSecret
		client.Method, client.KeyID = secretMethod(d.issuer), request.KeyID
		if request.KeyFile == "" {
			client.Key = request.Key
			return client, nil
		}
		var err error
		client.KeyFile, err = filepath.Abs(request.KeyFile)
		return client, err
	case request.MetadataURL != "" && d.issuer.ClientIDMetadataDocumentSupported:
		client.Source, client.ID = sourceDocument, request.MetadataURL
		return client, nil
	// An issuer may have forgotten a dynamic client, and would tell only the
	// browser. One is reused just after its token was seen to be good.
	case known && (earlier.Client.Source != sourceDynamic || d.challenge.lacksScope()):
		client = earlier.Client
		client.RedirectURI = cmp.Or(request.RedirectURI, client.RedirectURI)
		return client, nil
	case d.issuer.RegistrationEndpoint != "" && !request.ClientCredentials:
		client.Source = sourceDynamic
		return client, nil
	case d.issuer.ClientIDMetadataDocumentSupported && !request.ClientCredentials:
		return client, fmt.Errorf("%s does not register clients; pass --client-id or --client-metadata-url", d.issuer.Issuer)
	}
	return client, fmt.Errorf("this needs a client that is registered with %s; pass its --client-id", d.issuer.Issuer)
}

// secretMethod is the way to send a secret, if the issuer allows only one.
func secretMethod(issuer oauthex.AuthServerMeta) string {
	basic, post := slices.Contains(issuer.TokenEndpointAuthMethodsSupported, methodBasic), slices.Contains(issuer.TokenEndpointAuthMethodsSupported, methodPost)
	switch {
	case basic == post:
		return ""
	case basic:
		return methodBasic
	}
	return methodPost
}

func (a *Account) register(ctx context.Context, d *discovery, redirectURI string, scopes []string) (identity, error) {
	metadata := &oauthex.ClientRegistrationMetadata{
		ClientName: "mcpg inspector", ApplicationType: "native", RedirectURIs: []string{redirectURI}, Scope: strings.Join(scopes, " "),
		GrantTypes: []string{grantCode}, ResponseTypes: []string{"code"}, TokenEndpointAuthMethod: methodNone,
	}
	if grants := d.issuer.GrantTypesSupported; len(grants) == 0 || slices.Contains(grants, "refresh_token") {
		metadata.GrantTypes = append(metadata.GrantTypes, "refresh_token")
	}
	if methods := d.issuer.TokenEndpointAuthMethodsSupported; len(methods) > 0 && !slices.Contains(methods, methodNone) {
		metadata.TokenEndpointAuthMethod = cmp.Or(secretMethod(d.issuer), methodBasic)
	}
	granted, err := oauthex.RegisterClient(ctx, d.issuer.RegistrationEndpoint, metadata, d.client)
	if _, ok := errors.AsType[*url.Error](err); ok {
		return identity{}, unreached(err)
	} else if err != nil && d.guessed {
		return identity{}, fault.New(fault.AuthRequired, "the server publishes no OAuth metadata, and takes no registration at /register; it may want an API key, with --bearer or --header")
	} else if err != nil {
		return identity{}, fault.New(fault.AuthRequired, "%s did not register a client, so pass one with --client-id: %s", d.issuer.Issuer, wire.Clip(err.Error(), 300))
	}
	a.learnSecret("client_secret", granted.ClientSecret)
	return identity{
		Source: sourceDynamic, ID: granted.ClientID, Secret: granted.ClientSecret, RedirectURI: redirectURI,
		Method: cmp.Or(granted.TokenEndpointAuthMethod, secretMethod(d.issuer)),
	}, nil
}

func (c identity) hasKey() bool { return c.Key != "" || c.KeyFile != "" }

// assertion signs the JWT of private_key_jwt (RFC 7523), which only issuer will accept.
func (c identity) assertion(issuer string) (string, error) {
	text := c.Key
	if c.KeyFile != "" {
		var err error
		if text, err = textfile.Read(c.KeyFile); err != nil {
			return "", err
		}
	}
	now := time.Now()
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{
		"iss": c.ID, "sub": c.ID, "aud": issuer, "jti": rand.Text(), "iat": now.Unix(), "exp": now.Add(5 * time.Minute).Unix(),
	})
	if c.KeyID != "" {
		token.Header["kid"] = c.KeyID
	}
	use := func(method jwt.SigningMethod) { token.Method, token.Header["alg"] = method, method.Alg() }
	if key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(text)); err == nil {
		return token.SignedString(key)
	}
	if key, err := jwt.ParseEdPrivateKeyFromPEM([]byte(text)); err == nil {
		use(jwt.SigningMethodEdDSA)
		return token.SignedString(key)
	}
	// openssl ecparam -genkey puts the curve's parameters ahead of the key.
	if _, rest, ok := strings.Cut(text, "-----END EC PARAMETERS-----"); ok {
		text = rest
	}
	if key, err := jwt.ParseECPrivateKeyFromPEM([]byte(text)); err == nil {
		use(curveMethod(key))
		return token.SignedString(key)
	}
	return "", fmt.Errorf("%s is not an unencrypted RSA, EC or Ed25519 private key in PEM", cmp.Or(c.KeyFile, "the client's key"))
}

func curveMethod(key *ecdsa.PrivateKey) jwt.SigningMethod {
	switch key.Params().BitSize {
	case 384:
		return jwt.SigningMethodES384
	case 521:
		return jwt.SigningMethodES512
	}
	return jwt.SigningMethodES256
}
