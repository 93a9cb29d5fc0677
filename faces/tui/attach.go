package tui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/faces/api"
	"mcpg/session/browse"
	"mcpg/target/fault"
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
		mirror: mirror{changed: make(chan struct{})},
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
	var body struct{ Error browse.Failure }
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
func (a *attached) Open(ctx context.Context, opening browse.Opening) ([]browse.View, error) {
	opened, err := request[api.Targets](ctx, a, http.MethodPost, "/api/ui/targets", wire.Marshal(opening))
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for len(opened.Targets) > 0 && ctx.Err() == nil {
		changed := a.Changed()
		if views, _ := a.Views(); slices.ContainsFunc(views, func(view browse.View) bool { return view.ID == opened.Targets[0].ID }) {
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
	return attachedTarget{a, id}.order(ctx, http.MethodDelete, "", "")
}

func (a *attached) Target(id string) (Target, error) { return attachedTarget{a, id}, nil }

type attachedTarget struct {
	serve *attached
	id    string
}

func (t attachedTarget) public() string  { return "/api/v1/targets/" + url.PathEscape(t.id) }
func (t attachedTarget) private() string { return "/api/ui/targets/" + url.PathEscape(t.id) }

// order makes a request whose answer the websocket also brings.
func (t attachedTarget) order(ctx context.Context, method, path string, body wire.JSON) error {
	_, err := request[wire.JSON](ctx, t.serve, method, t.public()+path, body)
	return err
}

func (t attachedTarget) Connect(ctx context.Context) error {
	return t.order(ctx, http.MethodPost, "/connect", "")
}

func (t attachedTarget) Disconnect(ctx context.Context) error {
	return t.order(ctx, http.MethodPost, "/disconnect", "")
}

func (t attachedTarget) Answer(ctx context.Context, id int, reply browse.Reply) error {
	return t.order(ctx, http.MethodPost, "/pending/"+strconv.Itoa(id), wire.Marshal(reply))
}

func (t attachedTarget) Run(ctx context.Context, id, op string, params wire.JSON) (wire.JSON, error) {
	return request[wire.JSON](ctx, t.serve, http.MethodPost, t.public()+"/ops/"+op+"?run="+url.QueryEscape(id), params)
}

func (t attachedTarget) Command(ctx context.Context, op string, params wire.JSON) (string, error) {
	return request[string](ctx, t.serve, http.MethodPost, t.private()+"/command/"+op, params)
}

func requestPage[Row any](ctx context.Context, t attachedTarget, list string, q browse.Query) (browse.Page[Row], error) {
	path := fmt.Sprintf("%s/%s?filter=%s&offset=%d&limit=%d&around=%d", t.private(), list, url.QueryEscape(q.Filter), q.Offset, q.Limit, q.Around)
	return request[browse.Page[Row]](ctx, t.serve, http.MethodGet, path, "")
}

func (t attachedTarget) Wire(ctx context.Context, query browse.Query) (browse.Page[browse.Row], error) {
	return requestPage[browse.Row](ctx, t, "wire", query)
}

func (t attachedTarget) Logs(ctx context.Context, query browse.Query) (browse.Page[browse.Row], error) {
	return requestPage[browse.Row](ctx, t, "logs", query)
}

func (t attachedTarget) History(ctx context.Context, query browse.Query) (browse.Page[browse.Entry], error) {
	return requestPage[browse.Entry](ctx, t, "history", query)
}

func (t attachedTarget) Frame(ctx context.Context, position int) (wire.Frame, error) {
	whole, err := request[api.WholeFrame](ctx, t.serve, http.MethodGet, t.private()+"/wire/"+strconv.Itoa(position), "")
	return whole.Frame, err
}

func (t attachedTarget) Exchange(ctx context.Context, call int) (browse.Exchange, error) {
	return request[browse.Exchange](ctx, t.serve, http.MethodGet, t.private()+"/history/"+strconv.Itoa(call), "")
}

func (t attachedTarget) Export(ctx context.Context, out io.Writer) (int64, string, error) {
	var summary api.Exported
	err := t.serve.exchange(ctx, http.MethodGet, t.public()+"/export", "", func(response *http.Response) error {
		if _, err := io.Copy(out, response.Body); err != nil {
			return err
		}
		return json.Unmarshal([]byte(response.Trailer.Get(api.ExportTrailer)), &summary)
	})
	return summary.Frames, summary.Kinds, err
}
