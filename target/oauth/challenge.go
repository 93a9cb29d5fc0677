package oauth

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Challenge is what a server said when it refused a request.
type Challenge struct {
	Status int    // 401, 403 or a gateway's redirect; 0 if the server refused nothing
	Header string // WWW-Authenticate as it came
	Scopes []string

	bearer      bool   // the Bearer scheme is offered
	code        string // the error parameter
	metadataURL string
	unreadable  error
}

// ParseChallenge reads a refusal's status and WWW-Authenticate header.
func ParseChallenge(status int, header string) Challenge {
	// A parameter such as realm="" is valid, but fails the whole header in oauthex.
	emptyParameter := regexp.MustCompile(`[\w-]+=""\s*(,\s*|$)`)
	cleaned := strings.TrimRight(emptyParameter.ReplaceAllString(header, ""), ", ")
	offers, err := oauthex.ParseWWWAuthenticate([]string{cleaned})
	challenge := Challenge{Status: status, Header: header, unreadable: err}

	// An access gateway may name the metadata under a scheme of its own, and still take bearer tokens.
	at := slices.IndexFunc(offers, func(offer oauthex.Challenge) bool { return offer.Params["resource_metadata"] != "" })
	if at >= 0 {
		challenge.metadataURL = offers[at].Params["resource_metadata"]
	}
	bearerAt := slices.IndexFunc(offers, func(offer oauthex.Challenge) bool { return offer.Scheme == "bearer" })
	if bearerAt >= 0 {
		challenge.bearer = true
		at = bearerAt
	}
	if at >= 0 {
		params := offers[at].Params
		challenge.code = params["error"]
		challenge.Scopes = strings.Fields(params["scope"])
		challenge.metadataURL = cmp.Or(params["resource_metadata"], challenge.metadataURL)
	}
	return challenge
}

func (c Challenge) lacksScope() bool { return c.code == "insufficient_scope" }

func (c Challenge) isRedirect() bool { return c.Status/100 == 3 }

// lacksToken reports whether the request had no token, or one that is not good.
func (c Challenge) lacksToken() bool { return c.Status == http.StatusUnauthorized || c.isRedirect() }

// Answerable reports whether signing in may help. With a plain 403 it does not.
func (c Challenge) Answerable() bool { return c.lacksToken() || c.lacksScope() }

// NamesOAuth reports whether the server has said that it takes a login's token. Many that take one do not say so.
func (c Challenge) NamesOAuth() bool { return c.bearer || c.metadataURL != "" }

// union returns the items of both lists, in order and without repeats of those in more.
func union(items, more []string) []string {
	all := slices.Clone(items)
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// covers reports whether scopes has all that are wanted.
func covers(scopes, wanted []string) bool { return len(union(scopes, wanted)) == len(scopes) }
