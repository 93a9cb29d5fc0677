package tui

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"mcpg/faces/api"
	"mcpg/session/analysis/timeline"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// attachedTarget is a target of serve's, or a session of its library.
type attachedTarget struct {
	serve *attached
	// These are the starts of its paths.
	public, private string
}

// order makes a request whose answer the websocket also brings.
func (t attachedTarget) order(ctx context.Context, method, path string, body wire.JSON) error {
	_, err := request[wire.JSON](ctx, t.serve, method, path, body)
	return err
}

func (t attachedTarget) Connect(ctx context.Context) error {
	return t.order(ctx, http.MethodPost, t.public+"/connect", "")
}

func (t attachedTarget) Disconnect(ctx context.Context) error {
	return t.order(ctx, http.MethodPost, t.public+"/disconnect", "")
}

func (t attachedTarget) Choose(ctx context.Context, id int, choice service.Choice) error {
	return t.order(ctx, http.MethodPost, t.private+"/pending/"+strconv.Itoa(id), wire.Marshal(choice))
}

func (t attachedTarget) Shelves(ctx context.Context, names []string) ([]service.Shelf, error) {
	return request[[]service.Shelf](ctx, t.serve, http.MethodPost, t.private+"/catalog?fresh&"+url.Values{"only": names}.Encode(), "")
}

func (t attachedTarget) Run(ctx context.Context, id, op string, params wire.JSON) (wire.JSON, error) {
	return request[wire.JSON](ctx, t.serve, http.MethodPost, t.private+"/ops/"+op+"?run="+url.QueryEscape(id), params)
}

func (t attachedTarget) Command(ctx context.Context, op string, params wire.JSON) (string, error) {
	return request[string](ctx, t.serve, http.MethodPost, t.private+"/command/"+op, params)
}

func requestPage[Row any](ctx context.Context, t attachedTarget, list string, q service.Query) (service.Page[Row], error) {
	path := fmt.Sprintf("%s/%s?filter=%s&offset=%d&limit=%d&around=%d", t.private, list, url.QueryEscape(q.Filter), q.Offset, q.Limit, q.Around)
	return request[service.Page[Row]](ctx, t.serve, http.MethodGet, path, "")
}

func (t attachedTarget) Wire(ctx context.Context, query service.Query) (service.Page[service.Row], error) {
	return requestPage[service.Row](ctx, t, "wire", query)
}

func (t attachedTarget) Logs(ctx context.Context, query service.Query) (service.Page[service.Row], error) {
	return requestPage[service.Row](ctx, t, "logs", query)
}

func (t attachedTarget) History(ctx context.Context, query service.Query) (service.Page[service.Entry], error) {
	return requestPage[service.Entry](ctx, t, "history", query)
}

func (t attachedTarget) Frame(ctx context.Context, position int) (wire.Frame, error) {
	whole, err := request[api.WholeFrame](ctx, t.serve, http.MethodGet, t.private+"/wire/"+strconv.Itoa(position), "")
	return whole.Frame, err
}

func (t attachedTarget) Exchange(ctx context.Context, call int) (service.Exchange, error) {
	return request[service.Exchange](ctx, t.serve, http.MethodGet, t.private+"/history/"+strconv.Itoa(call), "")
}

func (t attachedTarget) Export(ctx context.Context, out io.Writer) (int64, string, error) {
	var summary api.Exported
	err := t.serve.exchange(ctx, http.MethodGet, t.public+"/export", "", func(response *http.Response) error {
		if _, err := io.Copy(out, response.Body); err != nil {
			return err
		}
		return json.Unmarshal([]byte(response.Trailer.Get(api.ExportTrailer)), &summary)
	})
	return summary.Frames, summary.Kinds, err
}

func (t attachedTarget) View(ctx context.Context) (service.View, error) {
	return request[service.View](ctx, t.serve, http.MethodGet, t.private, "")
}

func (t attachedTarget) Steps(ctx context.Context, query service.Query) (service.Page[timeline.Row], error) {
	return requestPage[timeline.Row](ctx, t, "timeline", query)
}

func (t attachedTarget) Step(ctx context.Context, number int) (timeline.Row, error) {
	return request[timeline.Row](ctx, t.serve, http.MethodGet, t.private+"/timeline/"+strconv.Itoa(number), "")
}

func (t attachedTarget) Overview(ctx context.Context) (service.Overview, error) {
	return request[service.Overview](ctx, t.serve, http.MethodGet, t.private+"/overview", "")
}

func (t attachedTarget) NextMarked(ctx context.Context, seek service.Seek) (service.Mark, error) {
	path := fmt.Sprintf("%s/next-marked?filter=%s&from=%d&backward=%t", t.private, url.QueryEscape(seek.Filter), seek.From, seek.Backward)
	return request[service.Mark](ctx, t.serve, http.MethodGet, path, "")
}

func (t attachedTarget) WriteSteps(ctx context.Context, filter string, out io.Writer) error {
	return t.serve.exchange(ctx, http.MethodGet, t.public+"/steps?filter="+url.QueryEscape(filter), "", func(response *http.Response) error {
		_, err := io.Copy(out, response.Body)
		return err
	})
}

func (t attachedTarget) Diagnose(ctx context.Context) (service.Diagnosis, error) {
	return request[service.Diagnosis](ctx, t.serve, http.MethodPost, t.private+"/diagnose", "")
}

func (t attachedTarget) StartSignIn(ctx context.Context, how service.SignInRequest) (string, error) {
	visit, err := request[api.Visit](ctx, t.serve, http.MethodPost, t.private+"/sign-in", wire.Marshal(how))
	return visit.URL, err
}

func (t attachedTarget) PasteSignIn(ctx context.Context, address string) error {
	return t.order(ctx, http.MethodPost, t.private+"/sign-in/paste", wire.Marshal(api.Visit{URL: address}))
}

func (t attachedTarget) CancelSignIn(ctx context.Context) error {
	return t.order(ctx, http.MethodDelete, t.private+"/sign-in", "")
}
