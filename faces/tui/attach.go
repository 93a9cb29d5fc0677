package tui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"mcpg/faces/api"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// attached is the Backend of a running serve: requests go to its API, and its
// state comes over its websocket.
type attached struct {
	base, token string
	client      *http.Client
	mirror
}

// Attach connects to the serve that printed address, and stays connected until ctx ends.
func Attach(ctx context.Context, address string) (Backend, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.Query().Get("token") == "" {
		return nil, errors.New("--attach takes the whole URL that serve printed, as in 'http://127.0.0.1:7846/?token=…'")
	}
	a := &attached{
		base: parsed.Scheme + "://" + parsed.Host + strings.TrimSuffix(parsed.EscapedPath(), "/"), token: parsed.Query().Get("token"),
		// The token is for this address only.
		client: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	return a, a.follow(ctx)
}

func (a *attached) header() http.Header { return http.Header{"Authorization": {"Bearer " + a.token}} }

// unreachable words a failure to talk to serve, unless that is because ctx has ended.
func (a *attached) unreachable(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fault.New(fault.Unreachable, "cannot reach serve at %s: %w", a.base, err)
}

// refusal reads the error in an answer that is not a success.
func (a *attached) refusal(response *http.Response) error {
	var body struct{ Error service.Failure }
	switch err := json.NewDecoder(response.Body).Decode(&body); {
	case response.StatusCode == http.StatusUnauthorized:
		return fault.New(fault.AuthRequired, "serve refuses the token; attach with the URL that it printed last")
	case err != nil || body.Error.Message == "":
		return fault.New(fault.HTTP, "%s answered HTTP %d, and not as serve does", a.base, response.StatusCode)
	}
	return fault.New(body.Error.Code, "%s", body.Error.Message)
}

// exchange sends a request, and has read take a successful answer.
func (a *attached) exchange(ctx context.Context, method, path string, body wire.JSON, read func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, method, a.base+path, strings.NewReader(string(body)))
	if err != nil {
		return err
	}
	request.Header = a.header()
	request.Header.Set("Content-Type", "application/json")
	response, err := a.client.Do(request)
	if err != nil {
		return a.unreachable(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return a.refusal(response)
	}
	if err := read(response); err != nil {
		return a.unreachable(ctx, err)
	}
	return nil
}

func request[Answer any](ctx context.Context, a *attached, method, path string, body wire.JSON) (answer Answer, err error) {
	err = a.exchange(ctx, method, path, body, func(response *http.Response) error { return json.NewDecoder(response.Body).Decode(&answer) })
	return answer, err
}

// Open returns once Views has what it opened.
func (a *attached) Open(ctx context.Context, opening service.Opening) ([]service.View, error) {
	opened, err := request[api.Targets](ctx, a, http.MethodPost, "/api/ui/targets", wire.Marshal(opening))
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for len(opened.Targets) > 0 && ctx.Err() == nil {
		changed := a.Changed()
		if views, _ := a.Views(); slices.ContainsFunc(views, func(view service.View) bool { return view.ID == opened.Targets[0].ID }) {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return opened.Targets, err
}

func (a *attached) Remove(ctx context.Context, id string) error {
	t := a.target(id)
	return t.order(ctx, http.MethodDelete, t.public, "")
}

func (a *attached) Target(id string) (Target, error) { return a.target(id), nil }

func (a *attached) target(id string) attachedTarget {
	path := "/targets/" + url.PathEscape(id)
	return attachedTarget{serve: a, public: "/api/v1" + path, private: "/api/ui" + path}
}

func (a *attached) Library() Library {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.hasLibrary {
		return nil
	}
	return a
}

func reviewPath(view string, q library.Query) string {
	return fmt.Sprintf("/api/v1/review/%s?filter=%s&offset=%d&limit=%d", view, url.QueryEscape(q.Filter), q.Offset, q.Limit)
}

func (a *attached) Sessions(ctx context.Context, query library.Query) (library.Sessions, error) {
	return request[library.Sessions](ctx, a, http.MethodGet, reviewPath("sessions", query), "")
}

func (a *attached) Approvals(ctx context.Context, query library.Query) (library.Approvals, error) {
	return request[library.Approvals](ctx, a, http.MethodGet, reviewPath("approvals", query), "")
}

func (a *attached) Decide(ctx context.Context, id string, approve bool, reason string) (library.Approval, error) {
	decision := wire.Marshal(api.Decision{Approve: &approve, Reason: reason})
	return request[library.Approval](ctx, a, http.MethodPost, "/api/v1/review/approvals/"+url.PathEscape(id), decision)
}

func (a *attached) Borrow(_ context.Context, id string) (Loan, error) {
	path := "/review/sessions/" + url.PathEscape(id)
	return attachedTarget{serve: a, public: "/api/v1" + path, private: "/api/ui" + path}, nil
}
