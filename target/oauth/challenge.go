package oauth

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// Challenge is what a server said when it refused a request.
type Challenge struct {
	Status int    // 401 or 403; 0 if the server refused nothing
	Header string // WWW-Authenticate as it came
	Scopes []string

	bearer      bool
	code        string
	metadataURL string
	unreadable  error
}

// ParseChallenge reads a refusal's status and WWW-Authenticate header.
func ParseChallenge(status int, header string) Challenge {
	challenge := Challenge{Status: status, Header: header}
	// A parameter such as realm="" is valid, but fails the whole header in oauthex.
	emptyParameter := regexp.MustCompile(`[\w-]+=""\s*(,\s*|$)`)
	offers, err := oauthex.ParseWWWAuthenticate([]string{strings.TrimRight(emptyParameter.ReplaceAllString(header, ""), ", ")})
	challenge.unreadable = err
	if at := slices.IndexFunc(offers, func(offer oauthex.Challenge) bool { return offer.Scheme == "bearer" }); at >= 0 {
		params := offers[at].Params
		challenge.bearer, challenge.code, challenge.metadataURL = true, params["error"], params["resource_metadata"]
		challenge.Scopes = strings.Fields(params["scope"])
	}
	return challenge
}

func (c Challenge) lacksScope() bool { return c.code == "insufficient_scope" }

// Answerable reports whether signing in is an answer. To a plain 403 it is not.
func (c Challenge) Answerable() bool { return c.Status == http.StatusUnauthorized || c.lacksScope() }

func union(scopes, more []string) []string {
	all := slices.Clone(scopes)
	for _, scope := range more {
		if !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}

func covers(scopes, wanted []string) bool { return len(union(scopes, wanted)) == len(scopes) }
