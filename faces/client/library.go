package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"mcpg/faces/api"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// Library returns serve's library, as the token's user may see it, or nil if serve has none.
func (c *Client) Library() library.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hasLibrary {
		return nil
	}
	return remoteLibrary{c}
}

type remoteLibrary struct{ *Client }

func (l remoteLibrary) Snapshot() library.Snapshot {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.snapshot
}

func reviewPath(view string, query library.Query) string {
	return fmt.Sprintf("/api/v1/review/%s?filter=%s&offset=%d&limit=%d", view, url.QueryEscape(query.Filter), query.Offset, query.Limit)
}

func (l remoteLibrary) Sessions(ctx context.Context, query library.Query) (library.Sessions, error) {
	return fetch[library.Sessions](ctx, l.Client, http.MethodGet, reviewPath("sessions", query), "")
}

func (l remoteLibrary) Runs(ctx context.Context, query library.Query) (library.Runs, error) {
	return fetch[library.Runs](ctx, l.Client, http.MethodGet, reviewPath("runs", query), "")
}

func (l remoteLibrary) RunTimeline(id string) service.TimelineClient {
	return l.targetAt("/review/runs/" + url.PathEscape(id))
}

func (l remoteLibrary) Approvals(ctx context.Context, query library.Query) (library.Approvals, error) {
	return fetch[library.Approvals](ctx, l.Client, http.MethodGet, reviewPath("approvals", query), "")
}

func (l remoteLibrary) Decide(ctx context.Context, id string, approve bool, reason string) (library.Approval, error) {
	decision := wire.Marshal(api.Decision{Approve: &approve, Reason: reason})
	return fetch[library.Approval](ctx, l.Client, http.MethodPost, "/api/v1/review/approvals/"+url.PathEscape(id), decision)
}

func (l remoteLibrary) OpenSession(ctx context.Context, id string) (service.TargetClient, error) {
	session := l.targetAt("/review/sessions/" + url.PathEscape(id))
	if _, err := session.View(ctx); err != nil {
		return nil, err
	}
	return session, nil
}
