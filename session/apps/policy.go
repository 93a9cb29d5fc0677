package apps

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"mcpg/target/wire"
)

// The limits on the domains that one app declares. They keep its policy within what a header can carry.
const (
	mostDomains   = 100
	longestDomain = 300
)

// Use is what an app wants a domain for.
type Use string

// Each is the start of a key in a resource's _meta.ui.csp, such as connectDomains.
const (
	Connect  Use = "connect"
	Resource Use = "resource"
	Frame    Use = "frame"
	BaseURI  Use = "baseUri"
)

// Uses are all of them.
var Uses = []Use{Connect, Resource, Frame, BaseURI}

// Domain is a place on the network that an app declares.
type Domain struct {
	Use    Use    `json:"use"`
	Source string `json:"source"` // as it was declared
	// Refusal says why it cannot be allowed, if it cannot.
	Refusal string `json:"refusal,omitempty"`
}

func domainsOf(csp wire.JSON, pageHost string) ([]Domain, error) {
	domains := []Domain{}
	for _, use := range Uses {
		declared := csp.Get(string(use) + "Domains")
		if declared.IsString() {
			domains = append(domains, Domain{use, wire.Clip(declared.Str(), longestDomain), "it must be in a list"})
		}
		for _, source := range stringsOf(declared) {
			domain := Domain{Use: use, Source: wire.Clip(source, longestDomain)}
			if _, err := parseSource(source, pageHost); err != nil {
				domain.Refusal = err.Error()
			}
			domains = append(domains, domain)
		}
	}
	if len(domains) > mostDomains {
		return nil, fmt.Errorf("the app declares %d domains, and the limit is %d", len(domains), mostDomains)
	}
	return domains, nil
}

// sourcePattern is the part of a content policy's grammar that names hosts. It has no room for a
// keyword, a bare scheme, a bare star, or a character that would end a directive.
var sourcePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(?:https?|wss?)://)?((?:\*\.)?[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*)(?::([1-9]\d{0,4}|\*))?(?:/[\w./@%~+=-]*)?$`)
})

// endpoint is where a source leads. Its host may start with "*.", and its port may be "*" or empty.
type endpoint struct{ host, port string }

func parseSource(source, pageHost string) (endpoint, error) {
	match := sourcePattern().FindStringSubmatch(source)
	if match == nil || len(source) > longestDomain {
		return endpoint{}, errors.New("it is not a domain, such as https://api.example.com or https://*.example.com")
	}
	place := endpoint{strings.ToLower(match[1]), match[2]}
	if place.covers(pageHost) {
		return endpoint{}, errors.New("it may lead to the inspector itself")
	}
	return place, nil
}

// covers reports whether an endpoint may be the server of the page. That server also answers to
// localhost and to its addresses, so on its port any of those counts.
func (e endpoint) covers(pageHost string) bool {
	page := url.URL{Host: strings.ToLower(pageHost)}
	isDefault := func(port string) bool { return port == "" || port == "80" || port == "443" }
	samePort := e.port == "*" || e.port == page.Port() || isDefault(e.port) && isDefault(page.Port())
	if !samePort {
		return false
	}
	suffix, isWildcard := strings.CutPrefix(e.host, "*")
	if e.host == page.Hostname() || isWildcard && strings.HasSuffix(page.Hostname(), suffix) {
		return true
	}
	// A host whose last label is a number is an address, however it is spelled.
	lastLabel := e.host[strings.LastIndex(e.host, ".")+1:]
	return lastLabel == "localhost" || unicode.IsDigit(rune(lastLabel[0]))
}

// Policy is the headers of the document that an app runs in.
type Policy struct {
	// Content is the Content-Security-Policy. It also gives the document an origin that is equal to no other.
	Content string
	// Connections is the Connection-Allowlist. A browser that knows it also stops what a content
	// policy does not cover: WebRTC, and connecting or resolving names ahead of time.
	Connections string
}

// NewPolicy returns the policy that lets an app reach the given sources, and no others.
func NewPolicy(allowed map[Use][]string, pageHost string) (Policy, error) {
	var patterns []string
	for _, use := range Uses {
		for _, source := range allowed[use] {
			place, err := parseSource(source, pageHost)
			if err != nil {
				return Policy{}, fmt.Errorf("%q cannot be allowed: %w", wire.Clip(source, longestDomain), err)
			}
			patterns = append(patterns, place.pattern())
		}
	}
	if len(patterns) > mostDomains {
		return Policy{}, fmt.Errorf("%d domains cannot be allowed; the limit is %d", len(patterns), mostDomains)
	}
	sources := func(use Use, always ...string) string {
		return cmp.Or(strings.Join(slices.Concat(always, allowed[use]), " "), "'none'")
	}
	// No directive has 'self', as that would be the inspector's own server.
	directives := []string{
		"sandbox allow-scripts allow-forms",
		"default-src 'none'",
		"script-src " + sources(Resource, "'unsafe-inline'"),
		"style-src " + sources(Resource, "'unsafe-inline'"),
		"img-src " + sources(Resource, "data:", "blob:"),
		"media-src " + sources(Resource, "data:", "blob:"),
		"font-src " + sources(Resource, "data:"),
		"worker-src blob:",
		"connect-src " + sources(Connect),
		"frame-src " + sources(Frame),
		"base-uri " + sources(BaseURI),
		"form-action 'none'",
		"frame-ancestors 'self'",
	}
	return Policy{
		Content:     strings.Join(directives, "; "),
		Connections: "(" + strings.Join(patterns, " ") + ");redirects=allow;webrtc=block",
	}, nil
}

// pattern is the endpoint as a quoted URL pattern. The content policy narrows it to a scheme and a path.
func (e endpoint) pattern() string {
	return fmt.Sprintf(`"*://%s:*/*"`, e.host)
}
