package client

import (
	"context"
	"net/http"

	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/target/wire"
)

// Centre is a served library for a verb that asks one thing. It opens no websocket.
type Centre struct{ client *Client }

// NewCentre returns the library that resolved settings lead to.
func NewCentre(settings push.Settings) (Centre, error) {
	httpClient, err := push.NewHTTPClient(settings)
	return Centre{&Client{base: settings.URL, token: settings.Token, http: httpClient, tokenAdvice: "use the one that user add gave you"}}, err
}

// View returns a view of the library by its name, as serve sent it.
func (c Centre) View(ctx context.Context, name string, query library.Query) (wire.JSON, error) {
	return fetch[wire.JSON](ctx, c.client, http.MethodGet, reviewPath(name, query), "")
}

// Recollect returns the sessions that match a question, as serve sent them.
func (c Centre) Recollect(ctx context.Context, prompt string, query library.Query) (wire.JSON, error) {
	return fetch[wire.JSON](ctx, c.client, http.MethodPost, reviewPath("recollect", query), wire.EmptyObject.With("prompt", wire.Quote(prompt)))
}

// Decide answers a held call, and returns it as its recorder then noted it.
func (c Centre) Decide(ctx context.Context, id string, approve bool, reason string) (library.Approval, error) {
	return remoteLibrary{c.client}.Decide(ctx, id, approve, reason)
}
