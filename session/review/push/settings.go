package push

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"mcpg/target/oauth"
	"mcpg/target/remote"
)

// TokenVariable holds the user's token at a centre.
const TokenVariable = oauth.CentreTokenVariable

// ErrNoToken means that no token was given for a centre, and none is saved.
var ErrNoToken = errors.New("give your token with --token or $" + TokenVariable)

// Settings say how to reach a centre, and as whom.
type Settings = oauth.Centre

// IsURL reports whether an argument names a centre, and not a file.
func IsURL(text string) bool {
	text = strings.ToLower(text)
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// Resolve checks what the user gave, and fills in the rest from what wrap has saved.
// The result's URL has no token in it. With ErrNoToken the result is otherwise whole.
func Resolve(given Settings) (Settings, error) {
	address, err := url.Parse(strings.TrimSpace(given.URL))
	if err != nil || !IsURL(address.String()) || address.Hostname() == "" || address.User != nil {
		return Settings{}, errors.New("a team's library is named by the URL that its serve printed, such as https://mcpg.example.com")
	}
	settings := given
	settings.URL = oauth.Canonical(address)
	settings.Token = strings.TrimSpace(cmp.Or(address.Query().Get("token"), given.Token))
	saved, err := oauth.SavedCentre(settings.URL)
	if err != nil && settings.Token == "" {
		return Settings{}, err
	}
	settings.Token = cmp.Or(settings.Token, saved.Token)
	settings.CACert = cmp.Or(settings.CACert, saved.CACert)
	settings.AllowHTTP = settings.AllowHTTP || saved.AllowHTTP
	switch {
	case !oauth.IsSecure(address) && !settings.AllowHTTP:
		return Settings{}, fmt.Errorf("%s would get your token and recordings unencrypted; use https, or add --allow-http if you trust the network", settings.URL)
	case strings.ContainsFunc(settings.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return Settings{}, errors.New("the token must be printable ASCII without spaces")
	case settings.Token == "":
		return settings, fmt.Errorf("there is no token for %s; %w", settings.URL, ErrNoToken)
	}
	return settings, nil
}

// NewHTTPClient returns a client for a centre. It follows no redirect, as the token is for one address.
func NewHTTPClient(settings Settings) (*http.Client, error) {
	transport, err := remote.Endpoint{CACert: settings.CACert}.NewTransport()
	if err != nil {
		return nil, err
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stay}, nil
}
