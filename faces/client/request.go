package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// fetch sends a request, and decodes its answer.
func fetch[Answer any](ctx context.Context, c *Client, method, path string, body wire.JSON) (Answer, error) {
	var answer Answer
	err := c.exchange(ctx, method, path, body, func(response *http.Response) error {
		return json.NewDecoder(response.Body).Decode(&answer)
	})
	return answer, err
}

// send is fetch for a request whose answer is not needed.
func (c *Client) send(ctx context.Context, method, path string, body wire.JSON) error {
	_, err := fetch[wire.JSON](ctx, c, method, path, body)
	return err
}

// exchange sends a request, and passes a successful answer to read.
func (c *Client) exchange(ctx context.Context, method, path string, body wire.JSON, read func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, strings.NewReader(string(body)))
	if err != nil {
		return err
	}
	request.Header = c.header()
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreachable(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return c.refusal(response)
	}
	if err := read(response); err != nil {
		return c.unreachable(ctx, err)
	}
	return nil
}

func (c *Client) header() http.Header { return http.Header{"Authorization": {"Bearer " + c.token}} }

// unreachable describes a failure to talk to serve, unless the cause is that ctx was cancelled.
func (c *Client) unreachable(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fault.New(fault.Unreachable, "cannot reach serve at %s: %w", c.base, err)
}

// refusal reads the error in an answer that is not a success.
func (c *Client) refusal(response *http.Response) error {
	if response.StatusCode == http.StatusUnauthorized {
		return fault.New(fault.AuthRequired, "serve refuses the token; %s", c.tokenAdvice)
	}
	var body struct{ Error service.Failure }
	err := json.NewDecoder(response.Body).Decode(&body)
	if err != nil || body.Error.Message == "" {
		return fault.New(fault.HTTP, "%s answered HTTP %d, and not as serve does", c.base, response.StatusCode)
	}
	if response.StatusCode == http.StatusNotFound {
		return service.NotFound("%s", body.Error.Message)
	}
	return fault.New(body.Error.Code, "%s", body.Error.Message)
}
