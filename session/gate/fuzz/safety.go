package fuzz

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcpg/target/wire"
)

// role is what a server may do with a value, as far as that limits what is sent.
type role int

const (
	plain role = iota
	roleURL
	roleHost
	roleEmail
	// roleWait is a time to wait. A tool that waits for as long as it was asked to does not hang.
	roleWait
)

// longestWait is the largest number sent as a time, in whichever unit, if the schema allows it.
const longestWait = 0.05

func (r role) isAddress() bool { return r == roleURL || r == roleHost || r == roleEmail }

var formatRoles = map[string]role{
	"uri": roleURL, "url": roleURL, "iri": roleURL, "uri-reference": roleURL, "iri-reference": roleURL, "uri-template": roleURL,
	"hostname": roleHost, "idn-hostname": roleHost, "ipv4": roleHost, "ipv6": roleHost, "ipvanyaddress": roleHost,
	"email": roleEmail, "idn-email": roleEmail,
}

type safetyPatterns struct {
	word, named, bare *regexp.Regexp
	// byName and byDescription hold the words that give each role.
	byName, byDescription map[role]*regexp.Regexp
}

var safety = sync.OnceValue(func() safetyPatterns {
	return safetyPatterns{
		word:  regexp.MustCompile(`[A-Z]+s\b|[A-Z]?[a-z]+|[A-Z]+`),
		named: regexp.MustCompile(`(?://(?:[^/@\s]*@)?|\w@)([^/?#\s:]+)`),
		bare:  regexp.MustCompile(`(?i)\blocalhost\b|\b\d{1,3}(?:\.\d{1,3}){3}\b|::1\b|\w\.(?:com|org|net|edu|gov|io|dev|ai|app|co|local|internal)\b`),
		byName: map[role]*regexp.Regexp{
			roleURL:   regexp.MustCompile(`\b(?:\w*ur[li]|href|link|endpoint|webhook|callback|proxy|origin|website|dsn|connection string)s?$`),
			roleHost:  regexp.MustCompile(`\b(?:host|host ?name|domain|domain name|fqdn|server|site|ip|ipv|addr|address|addresse|nameserver)s?$`),
			roleEmail: regexp.MustCompile(`\b(?:e ?mail|email address|email addresse|recipient|cc|bcc)s?$`),
			roleWait:  regexp.MustCompile(`\b(?:duration|delay|sleep|wait|timeout|pause|interval|seconds|secs|ms|millis|milliseconds)\b`),
		},
		byDescription: map[role]*regexp.Regexp{
			roleURL:   regexp.MustCompile(`\bur[li]s?\b|(?:"|e\.g\.?|like|such as|example)[,: ]*https?://`),
			roleHost:  regexp.MustCompile(`\b(?:host|host ?name|domain name|ip address)(?:e?s)?\b`),
			roleEmail: regexp.MustCompile(`\be-?mail address`),
			roleWait:  regexp.MustCompile(`\b(?:to (?:wait|sleep)|delay)\b`),
		},
	}
})

// roleOf goes by a place's format, then by its name, and then by its description and examples.
func roleOf(name string, forms []*form) role {
	description := ""
	takesText := len(forms) == 0
	takesNumber := false
	for _, f := range forms {
		byFormat := formatRoles[f.Keyword("format").Str()]
		if byFormat != plain {
			return byFormat
		}
		description += " " + strings.ToLower(f.Keyword("description").Str()+" "+string(f.Keyword("default")+f.Keyword("examples")))
		isFree := len(f.Values()) == 0
		takesText = takesText || isFree && (f.Type == "string" || f.Type == "array" || f.Type == "object" && len(f.Names()) == 0)
		takesNumber = takesNumber || f.Type == "number" || f.Type == "integer"
	}
	var possible []role
	if takesText {
		possible = []role{roleEmail, roleURL, roleHost}
	}
	if takesNumber {
		possible = append(possible, roleWait)
	}
	words := strings.ToLower(strings.Join(safety().word.FindAllString(name, -1), " "))
	for _, r := range possible {
		if safety().byName[r].MatchString(words) {
			return r
		}
	}
	for _, r := range possible {
		if safety().byDescription[r].MatchString(description) {
			return r
		}
	}
	return plain
}

// mayBeSent reports whether a value names no host outside .invalid, which never resolves, and asks for no long wait.
// Everything that is sent passes this test, however it was made.
func (p *place) mayBeSent(value wire.JSON) bool {
	return p.every(value, func(at *place, f *form, part wire.JSON) bool {
		switch {
		case part.IsObject():
			return f == nil || !slices.ContainsFunc(f.Names(), func(name string) bool {
				return part.Get(name) == "" && f.member(name).hasUnsafeDefault()
			})
		case part.IsArray():
			return true
		case part == wire.Null:
			return !at.hasUnsafeDefault()
		case at.role == roleWait:
			return wire.JSON(part.Text()).Float() <= at.shortestWait() && isHarmless(plain, part.Str())
		case part.IsString():
			return isHarmless(at.role, part.Str())
		}
		return !at.role.isAddress() // a number can be read as an IP address
	})
}

// shortestWait is longestWait, unless the schema allows nothing so small.
func (p *place) shortestWait() float64 {
	shortest := longestWait
	for _, f := range p.forms {
		if f.Type == "number" || f.Type == "integer" {
			shortest = max(shortest, f.simplest().Float())
		}
	}
	return shortest
}

// hasUnsafeDefault reports whether leaving a value out would have the server use a real host, or wait.
func (p *place) hasUnsafeDefault() bool {
	return slices.ContainsFunc(p.forms, func(f *form) bool {
		fallback := f.Keyword("default")
		if p.role == roleWait {
			return fallback.Float() > p.shortestWait()
		}
		return p.role.isAddress() && fallback.IsString() && fallback.Str() != "" && !isHarmless(p.role, fallback.Str())
	})
}

func isHarmless(r role, text string) bool {
	for _, found := range safety().named.FindAllStringSubmatch(text, -1) {
		if !strings.HasSuffix(found[1], ".invalid") {
			return false
		}
	}
	switch {
	case safety().bare.MatchString(text):
		return false
	case r == roleHost:
		// A plain word may be a machine on the local network, and an empty text this one.
		return strings.HasSuffix(text, ".invalid") && !strings.ContainsAny(text, "/:?#,; \t\n\\")
	case r == roleEmail:
		return text == "" || strings.HasSuffix(text, ".invalid") && !strings.ContainsAny(text, ",; \t\n")
	case r == roleURL:
		parsed, err := url.Parse(text)
		return text == "" || isHarmless(roleHost, text) || err == nil && strings.HasSuffix(parsed.Hostname(), ".invalid")
	}
	return true
}
