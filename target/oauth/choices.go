package oauth

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// scopeOffline asks an issuer for a refresh token.
const scopeOffline = "offline_access"

// Choices get past an issuer that departs from the specification. They are kept
// with the login, and hold for later logins while the server names the same issuer.
type Choices struct {
	// AssumePKCE signs in with S256 though the issuer does not say which methods it has.
	AssumePKCE bool `json:"assumePkce,omitempty"`
	// Resource is sent as the resource parameter in place of the server's own. If it is "", none is sent.
	Resource *string `json:"resource,omitempty"`
	// ExpectIssuer is the name that the issuer goes by, where that is not the URL that the server gives for it.
	ExpectIssuer string `json:"expectIssuer,omitempty"`
}

// over returns the choices, with earlier ones where none is made.
func (c Choices) over(earlier Choices) Choices {
	return Choices{
		AssumePKCE:   c.AssumePKCE || earlier.AssumePKCE,
		Resource:     cmp.Or(c.Resource, earlier.Resource),
		ExpectIssuer: cmp.Or(c.ExpectIssuer, earlier.ExpectIssuer),
	}
}

// Flags returns the choices as they are written for login.
func (c Choices) Flags() string {
	var flags []string
	if c.AssumePKCE {
		flags = append(flags, "--assume-pkce")
	}
	if c.Resource != nil {
		flags = append(flags, "--resource "+shellQuote(*c.Resource))
	}
	if c.ExpectIssuer != "" {
		flags = append(flags, "--expect-issuer "+shellQuote(c.ExpectIssuer))
	}
	return strings.Join(flags, " ")
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// sameIssuer reports whether two URLs name one issuer, but for a trailing slash.
func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// fitsTemplate reports whether an issuer is the one that template names, or one of
// them: Entra ID's endpoints for several tenants have {tenantid} in a tenant's place.
func fitsTemplate(issuer, template string) bool {
	before, after, isTemplate := strings.Cut(template, "{tenantid}")
	if issuer == template || !isTemplate {
		return issuer == template
	}
	pattern := "^" + regexp.QuoteMeta(before) + `[\w.-]+` + regexp.QuoteMeta(after) + "$"
	fits, _ := regexp.MatchString(pattern, issuer) // a pattern that is not UTF-8 fits nothing
	return fits
}

// adviseOnRefusal returns the flag that may get past an issuer's error, as the end of a sentence.
func adviseOnRefusal(l *login, code, description string) string {
	description = strings.ToLower(description)
	// Entra ID does not always use invalid_target. AADSTS901002 and AADSTS9010010 are its codes for this.
	aboutResource := code == "invalid_target" || strings.Contains(description, "aadsts90100") ||
		strings.Contains(description, "resource parameter")
	// Keycloak answers invalid_scope, or at its token endpoint "Offline tokens not allowed".
	aboutOffline := code == "invalid_scope" || strings.Contains(description, "offline")
	switch {
	case aboutResource && l.Resource == "":
		return "; no resource was named, so pass the one that the issuer knows with login --resource URI"
	case aboutResource:
		return fmt.Sprintf("; if it does not know the resource %s, pass the one that it does with login --resource URI, or send none with --resource ''", l.Resource)
	case aboutOffline && slices.Contains(l.AskedScopes, scopeOffline):
		others := slices.DeleteFunc(slices.Clone(l.AskedScopes), func(scope string) bool { return scope == scopeOffline })
		return "; if this client may not have offline_access, leave that out with login --scope " + shellQuote(strings.Join(others, " "))
	case code == "invalid_scope":
		return "; name the scopes to ask for with login --scope"
	}
	return ""
}
