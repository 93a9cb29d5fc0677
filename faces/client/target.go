package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"mcpg/faces/api"
	"mcpg/session/analysis/timeline"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// remoteTarget is a target of serve's, or a session of its library.
type remoteTarget struct {
	client *Client
	// These are the starts of its paths: under the documented API, and under the one for this program's faces.
	public, private string
}

func (c *Client) targetAt(path string) remoteTarget {
	return remoteTarget{client: c, public: "/api/v1" + path, private: "/api/ui" + path}
}

func (t remoteTarget) Connect(ctx context.Context) error {
	return t.client.send(ctx, http.MethodPost, t.public+"/connect", "")
}

func (t remoteTarget) Disconnect(ctx context.Context) error {
	return t.client.send(ctx, http.MethodPost, t.public+"/disconnect", "")
}

func (t remoteTarget) Choose(ctx context.Context, id int, choice service.Choice) error {
	return t.client.send(ctx, http.MethodPost, t.private+"/pending/"+strconv.Itoa(id), wire.Marshal(choice))
}

func (t remoteTarget) Catalog(ctx context.Context, query service.CatalogQuery) ([]service.ItemList, error) {
	values := url.Values{"only": query.Surfaces}
	if query.Fresh {
		values.Set("fresh", "")
	}
	return fetch[[]service.ItemList](ctx, t.client, http.MethodPost, t.private+"/catalog?"+values.Encode(), "")
}

func (t remoteTarget) Start(ctx context.Context, op string, params wire.JSON) (string, error) {
	return fetch[string](ctx, t.client, http.MethodPost, t.private+"/start/"+url.PathEscape(op), params)
}

// Await outlasts a broken link, as the call does.
func (t remoteTarget) Await(ctx context.Context, id string) (service.Outcome, error) {
	for ctx.Err() == nil {
		// While the call runs, serve answers null after a short wait.
		outcome, err := fetch[*service.Outcome](ctx, t.client, http.MethodGet, t.runPath(id), "")
		switch {
		case fault.Is(err, fault.Unreachable), fault.Is(err, fault.HTTP):
			sleep(ctx, longestRetryDelay)
		case err != nil:
			return service.Outcome{}, err
		case outcome != nil:
			return *outcome, nil
		}
	}
	return service.Outcome{}, ctx.Err()
}

func (t remoteTarget) Cancel(ctx context.Context, id string) error {
	return t.client.send(ctx, http.MethodDelete, t.runPath(id), "")
}

func (t remoteTarget) Resend(ctx context.Context, request service.Resending) (service.Resent, error) {
	return fetch[service.Resent](ctx, t.client, http.MethodPost, t.private+"/resend", wire.Marshal(request))
}

func (t remoteTarget) runPath(id string) string { return t.private + "/runs/" + url.PathEscape(id) }

func (t remoteTarget) Run(ctx context.Context, op string, params wire.JSON) (wire.JSON, error) {
	return fetch[wire.JSON](ctx, t.client, http.MethodPost, t.private+"/ops/"+url.PathEscape(op), params)
}

func (t remoteTarget) Command(ctx context.Context, op string, params wire.JSON) (string, error) {
	return fetch[string](ctx, t.client, http.MethodPost, t.private+"/command/"+op, params)
}

func fetchPage[Row any](ctx context.Context, t remoteTarget, list string, q service.Query) (service.Page[Row], error) {
	path := fmt.Sprintf("%s/%s?filter=%s&offset=%d&limit=%d&around=%d", t.private, list, url.QueryEscape(q.Filter), q.Offset, q.Limit, q.Around)
	return fetch[service.Page[Row]](ctx, t.client, http.MethodGet, path, "")
}

func (t remoteTarget) Wire(ctx context.Context, query service.Query) (service.Page[service.Row], error) {
	return fetchPage[service.Row](ctx, t, "wire", query)
}

func (t remoteTarget) Logs(ctx context.Context, query service.Query) (service.Page[service.Row], error) {
	return fetchPage[service.Row](ctx, t, "logs", query)
}

func (t remoteTarget) History(ctx context.Context, query service.Query) (service.Page[service.Entry], error) {
	return fetchPage[service.Entry](ctx, t, "history", query)
}

func (t remoteTarget) Frame(ctx context.Context, position int) (wire.Frame, error) {
	whole, err := fetch[api.WholeFrame](ctx, t.client, http.MethodGet, t.private+"/wire/"+strconv.Itoa(position), "")
	return whole.Frame, err
}

func (t remoteTarget) Recall(ctx context.Context, call int) (service.Outcome, error) {
	return fetch[service.Outcome](ctx, t.client, http.MethodGet, t.private+"/history/"+strconv.Itoa(call), "")
}

func (t remoteTarget) Export(ctx context.Context, request service.ExportRequest, out io.Writer) (service.Exported, error) {
	query := url.Values{"filter": {request.Filter}}
	if request.Steps {
		query.Set("format", "steps")
	}
	if request.IsScenario() {
		query.Set("format", "scenario")
		query.Set("calls", strings.Trim(string(wire.Marshal(request.Calls)), "[]"))
	}
	var exported service.Exported
	err := t.client.exchange(ctx, http.MethodGet, t.public+"/export?"+query.Encode(), "", func(response *http.Response) error {
		if _, err := io.Copy(out, response.Body); err != nil {
			return err
		}
		return json.Unmarshal([]byte(response.Trailer.Get(api.ExportTrailer)), &exported)
	})
	return exported, err
}

func (t remoteTarget) Mask(ctx context.Context, patterns []string) error {
	return t.client.send(ctx, http.MethodPost, t.public+"/mask?"+url.Values{"pattern": patterns}.Encode(), "")
}

func (t remoteTarget) View(ctx context.Context) (service.View, error) {
	return fetch[service.View](ctx, t.client, http.MethodGet, t.private, "")
}

func (t remoteTarget) Steps(ctx context.Context, query service.Query) (service.Page[timeline.Row], error) {
	return fetchPage[timeline.Row](ctx, t, "timeline", query)
}

func (t remoteTarget) Step(ctx context.Context, number int) (timeline.Row, error) {
	return fetch[timeline.Row](ctx, t.client, http.MethodGet, t.private+"/timeline/"+strconv.Itoa(number), "")
}

func (t remoteTarget) Overview(ctx context.Context) (service.Overview, error) {
	return fetch[service.Overview](ctx, t.client, http.MethodGet, t.private+"/overview", "")
}

func (t remoteTarget) NextMarked(ctx context.Context, seek service.Seek) (service.Mark, error) {
	path := fmt.Sprintf("%s/next-marked?filter=%s&from=%d&backward=%t", t.private, url.QueryEscape(seek.Filter), seek.From, seek.Backward)
	return fetch[service.Mark](ctx, t.client, http.MethodGet, path, "")
}

func (t remoteTarget) Diagnose(ctx context.Context) (service.Diagnosis, error) {
	return fetch[service.Diagnosis](ctx, t.client, http.MethodPost, t.private+"/diagnose", "")
}

func (t remoteTarget) StartSignIn(ctx context.Context, how service.SignInRequest) (string, error) {
	visit, err := fetch[api.Visit](ctx, t.client, http.MethodPost, t.private+"/sign-in", wire.Marshal(how))
	return visit.URL, err
}

func (t remoteTarget) PasteSignIn(ctx context.Context, address string) error {
	return t.client.send(ctx, http.MethodPost, t.private+"/sign-in/paste", wire.Marshal(api.Visit{URL: address}))
}

func (t remoteTarget) CancelSignIn(ctx context.Context) error {
	return t.client.send(ctx, http.MethodDelete, t.private+"/sign-in", "")
}
