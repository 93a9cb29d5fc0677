package check

import (
	"fmt"
	"net/http"

	"mcpg/target/wire"
)

// tokenFacts is what the authorization rule remembers.
type tokenFacts struct {
	protected bool
	// challenge is a 401 that points at no metadata, and noMetadata a failed search for it.
	challenge, noMetadata *Excerpt
	pointed, hasMetadata  bool
	// oddRefusals have another status than 401, which binds only a server that uses OAuth.
	oddRefusals []Finding
}

// refusedOddly notes that a request without a good token was refused, and not with 401.
func (j *judge) refusedOddly(what string, status int) {
	j.auth.protected = true
	if len(j.auth.oddRefusals) < mostFindings && rules[authorization].covers(j.revision) {
		detail := fmt.Sprintf("%s got HTTP %d, not 401", what, status)
		j.auth.oddRefusals = append(j.auth.oddRefusals, Finding{Detail: detail, Frame: excerptOf(j.frame)})
	}
}

func (j *judge) resourceMetadata(x *exchange) {
	document, err := wire.ParseJSON(j.frame.Body)
	// Some servers answer any GET with a status page of their own.
	isMetadata := err == nil && (j.auth.pointed || document.Get("resource") != "" || document.Get("authorization_servers") != "")
	if x.status != http.StatusOK || !isMetadata {
		j.auth.noMetadata = excerptOf(j.frame)
		return
	}
	j.auth.hasMetadata = true
	for range document.Get("authorization_servers").Elements() {
		j.hold(authorization)
		return
	}
	j.find(authorization, Fail, "the resource metadata lists no authorization server")
}

func (j *judge) finishAuthorization() {
	auth := j.auth
	for _, refusal := range auth.oddRefusals {
		refusal.Outcome = Note
		if auth.hasMetadata || auth.pointed {
			refusal.Outcome = Fail
		}
		j.ledger.add(authorization, refusal)
	}
	add := func(outcome Outcome, at *Excerpt, detail string) {
		j.ledger.add(authorization, Finding{Outcome: outcome, Detail: detail, Frame: at})
	}
	switch {
	case !auth.protected || j.negotiated < structured:
	case auth.hasMetadata && auth.challenge != nil && j.negotiated == structured:
		add(Fail, auth.challenge, "a 401 has no resource_metadata in WWW-Authenticate")
	case auth.hasMetadata || auth.noMetadata == nil:
	case auth.pointed:
		add(Fail, auth.noMetadata, "the resource metadata that the 401 points at cannot be read")
	default:
		// The specification leaves room for a scheme of the server's own, such as a fixed token.
		add(Warn, auth.noMetadata, "the server wants a token and publishes no resource metadata, so clients cannot sign in by OAuth")
	}
}
