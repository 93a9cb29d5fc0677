package remote

import (
	"context"
	"net/http"
	"net/url"
)

// Authorizer supplies an endpoint's bearer tokens. It is safe for concurrent use.
type Authorizer interface {
	// Token returns the token to send now, or "" if there is none.
	Token(ctx context.Context) string
	// Renew hears that a request with token got a 401 or 403, after being
	// retried that many times, and reports whether a better token is now at hand.
	Renew(ctx context.Context, token string, refusal *http.Response, retries int) bool
}

// start sends a request and waits for the head of its response. A request that
// is refused goes again if its token can be renewed; the wire shows both.
func (t *Target) start(ctx context.Context, method string, to *url.URL, header http.Header, body string) (*exchange, error) {
	auth := t.endpoint.Auth
	if auth == nil || !SameOrigin(to, t.endpoint.URL) {
		return t.startOnce(ctx, method, to, header, body)
	}
	for retries := 0; ; retries++ {
		token := auth.Token(ctx)
		if header.Del("Authorization"); token != "" {
			header.Set("Authorization", "Bearer "+token)
		}
		x, err := t.startOnce(ctx, method, to, header, body)
		if err != nil {
			return nil, err
		}
		denied := x.response.StatusCode == http.StatusUnauthorized || x.response.StatusCode == http.StatusForbidden
		// A refusal says nothing of a token that a redirect or a probe left out.
		last := x.response.Request
		ours := SameOrigin(last.URL, to) && last.Header.Get("Authorization") == header.Get("Authorization")
		if !denied || !ours || !auth.Renew(ctx, token, x.response, retries) {
			return x, nil
		}
		_ = x.refusal() // the retry decides how the request ends
	}
}
