package oauth

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"mcpg/target/base/textfile"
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
// without an ID has yet to be registered.
func chooseClient(request Request, d *discovery) (identity, error) {
	earlier := d.earlierAtIssuer()
	// An issuer may have forgotten a client that it registered on the spot, and would say so only
	// in the browser. So one is reused only when more scope is needed, which shows that its token is good.
	reusable := earlier != nil && (earlier.Client.Source != sourceDynamic || d.challenge.lacksScope())
	switch {
	case request.ClientID != "":
		return givenClient(request, d.issuer)
	case request.MetadataURL != "" && d.issuer.ClientIDMetadataDocumentSupported:
		return identity{Source: sourceDocument, ID: request.MetadataURL, RedirectURI: request.RedirectURI}, nil
	case reusable:
		client := earlier.Client
		client.RedirectURI = cmp.Or(request.RedirectURI, client.RedirectURI)
		return client, nil
	case d.issuer.RegistrationEndpoint != "" && !request.ClientCredentials:
		return identity{Source: sourceDynamic, RedirectURI: request.RedirectURI}, nil
	case d.issuer.ClientIDMetadataDocumentSupported && !request.ClientCredentials:
		return identity{}, fmt.Errorf("%s does not register clients; pass --client-id or --client-metadata-url", d.issuer.Issuer)
	}
	return identity{}, fmt.Errorf("this needs a client that is registered with %s; pass its --client-id", d.issuer.Issuer)
}

// givenClient is the client that a request names.
func givenClient(request Request, issuer issuerMetadata) (identity, error) {
	client := identity{
		Source: sourceUser, ID: request.ClientID, Secret: request.ClientSecret, Method: secretMethod(issuer),
		KeyID: request.KeyID, RedirectURI: request.RedirectURI,
	}
	if request.KeyFile == "" {
		client.Key = request.Key
		return client, nil
	}
	var err error
	client.KeyFile, err = filepath.Abs(request.KeyFile) // it is read again for each token, from any folder
	return client, err
}

// secretMethod is the way to send a secret, if the issuer allows only one.
func secretMethod(issuer issuerMetadata) string {
	basic := slices.Contains(issuer.TokenEndpointAuthMethodsSupported, methodBasic)
	post := slices.Contains(issuer.TokenEndpointAuthMethodsSupported, methodPost)
	switch {
	case basic && !post:
		return methodBasic
	case post && !basic:
		return methodPost
	}
	return ""
}

func (c identity) hasKey() bool { return c.Key != "" || c.KeyFile != "" }

// assertion signs the JWT of private_key_jwt (RFC 7523), which only the audience will accept.
func (c identity) assertion(audience string) (string, error) {
	key, method, err := c.signingKey()
	if err != nil {
		return "", err
	}
	now := time.Now()
	token := jwt.NewWithClaims(method, jwt.MapClaims{
		"iss": c.ID, "sub": c.ID, "aud": audience, "jti": rand.Text(), "iat": now.Unix(), "exp": now.Add(5 * time.Minute).Unix(),
	})
	if c.KeyID != "" {
		token.Header["kid"] = c.KeyID
	}
	return token.SignedString(key)
}

// signingKey reads the client's private key, and returns it with the method that suits it.
func (c identity) signingKey() (crypto.PrivateKey, jwt.SigningMethod, error) {
	text := c.Key
	if c.KeyFile != "" {
		var err error
		text, err = textfile.Read(c.KeyFile)
		if err != nil {
			return nil, nil, err
		}
	}
	// openssl ecparam -genkey puts the curve's parameters ahead of the key.
	_, rest, ok := strings.Cut(text, "-----END EC PARAMETERS-----")
	if ok {
		text = rest
	}
	rsaKey, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(text))
	if err == nil {
		return rsaKey, jwt.SigningMethodRS256, nil
	}
	edKey, err := jwt.ParseEdPrivateKeyFromPEM([]byte(text))
	if err == nil {
		return edKey, jwt.SigningMethodEdDSA, nil
	}
	ecKey, err := jwt.ParseECPrivateKeyFromPEM([]byte(text))
	if err == nil {
		return ecKey, curveMethod(ecKey), nil
	}
	return nil, nil, fmt.Errorf("%s is not an unencrypted RSA, EC or Ed25519 private key in PEM", cmp.Or(c.KeyFile, "the client's key"))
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
