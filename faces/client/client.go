// Package client is the service of a running serve, over HTTP. Requests go to its
// API, and its state comes over its websocket.
package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcpg/faces/api"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// Client is a connection to one serve. It is safe for concurrent use.
type Client struct {
	base  string // the URL that paths are added to
	token string
	http  *http.Client
	// tokenAdvice says what to do about a token that is refused.
	tokenAdvice string
	mirror
}

var _ service.Client = (*Client)(nil)

// Attach connects to the serve that printed address. It stays connected, or keeps trying to, until ctx ends.
func Attach(ctx context.Context, address string) (*Client, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !isServeURL(parsed) {
		return nil, errors.New("--attach takes the whole URL that serve printed, as in 'http://127.0.0.1:7846/?token=…'")
	}
	c := &Client{
		base:        parsed.Scheme + "://" + parsed.Host + strings.TrimSuffix(parsed.EscapedPath(), "/"),
		token:       parsed.Query().Get("token"),
		tokenAdvice: "attach with the URL that it printed last",
		// Redirects are not followed, as the token is for this address only.
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	if err := c.follow(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

func isServeURL(address *url.URL) bool {
	isHTTP := address.Scheme == "http" || address.Scheme == "https"
	return isHTTP && address.Host != "" && address.Query().Get("token") != ""
}

// Open adds and connects what a person has written as a target.
func (c *Client) Open(ctx context.Context, opening service.Opening) ([]service.View, error) {
	opened, err := fetch[api.Targets](ctx, c, http.MethodPost, "/api/ui/targets", wire.Marshal(opening))
	if err != nil || len(opened.Targets) == 0 {
		return nil, err
	}
	last := opened.Targets[len(opened.Targets)-1]
	c.awaitState(ctx, func() bool { return c.hasTarget(last.ID) })
	return opened.Targets, nil
}

// Remove closes a target and forgets it.
func (c *Client) Remove(ctx context.Context, id string) error {
	if err := c.send(ctx, http.MethodDelete, "/api/v1/targets/"+url.PathEscape(id), ""); err != nil {
		return err
	}
	c.awaitState(ctx, func() bool { return !c.hasTarget(id) })
	return nil
}

// Target returns one of the targets that Views has.
func (c *Client) Target(id string) (service.TargetClient, error) {
	if !c.hasTarget(id) {
		return nil, service.NotFound("there is no target %q", id)
	}
	return c.targetAt("/targets/" + url.PathEscape(id)), nil
}

func (c *Client) hasTarget(id string) bool {
	views, _ := c.Views()
	return slices.ContainsFunc(views, func(view service.View) bool { return view.ID == id })
}

// awaitState waits for the websocket to bring the effect of a request. It gives up
// after a while, as another face may have undone that effect already.
func (c *Client) awaitState(ctx context.Context, reached func() bool) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for {
		changed := c.Changed()
		if reached() {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
