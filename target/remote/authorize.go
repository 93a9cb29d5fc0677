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
	// Renew is told that a request with token was denied, after being retried
	// that many times. It reports whether there is a better token to try.
	Renew(ctx context.Context, token string, refusal *http.Response, retries int) bool
}

type noRenewalKey struct{}

// WithoutRenewal returns a context in which a denied request is not tried again with a new token.
func WithoutRenewal(ctx context.Context) context.Context {
	return context.WithValue(ctx, noRenewalKey{}, true)
}

// start sends a request and waits for the head of its response. A request that
// is denied is sent again if its token can be renewed; the wire shows both.
func (t *Target) start(ctx context.Context, method string, to *url.URL, header http.Header, body string) (*exchange, error) {
	auth := t.endpoint.Auth
	if auth == nil || !SameOrigin(to, t.endpoint.URL) {
		return t.startOnce(ctx, method, to, header, body)
	}
	for retries := 0; ; retries++ {
		header.Del("Authorization")
		token := auth.Token(ctx)
		if token != "" {
			header.Set("Authorization", "Bearer "+token)
		}
		x, err := t.startOnce(ctx, method, to, header, body)
		if err != nil {
			return nil, err
		}
		if !isDenial(x.response) || ctx.Value(noRenewalKey{}) != nil {
			return x, nil
		}
		// A redirect or a probe may have left the token out, and then it is not the token that was denied.
		last := x.response.Request
		tokenWasSent := SameOrigin(last.URL, to) && last.Header.Get("Authorization") == header.Get("Authorization")
		if !tokenWasSent || !auth.Renew(ctx, token, x.response, retries) {
			return x, nil
		}
		_ = x.refusal() // this puts the denial on the wire; the retry decides how the request ends
	}
}
