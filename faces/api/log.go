package api

import (
	"errors"
	"net/http"

	"mcpg/session/analysis/filter"
	"mcpg/session/service"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// frames streams its answer, which can be as large as the log.
func (s *server) frames(w http.ResponseWriter, r *http.Request) error {
	t, err := s.Hub.Target(r.PathValue("id"))
	if err != nil {
		return err
	}
	terms, badFilter := filter.Parse(r.URL.Query().Get("filter"), filter.SessionFields)
	after, badAfter := number(r, "after")
	limit, badLimit := number(r, "limit")
	if err := errors.Join(badFilter, badAfter, badLimit); err != nil {
		return err
	}
	if err := t.Log().Index(r.Context()); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	line := []byte(`{"frames":[`)
	count := 0
	for frame, err := range t.Frames(r.Context(), terms, int64(after)) {
		count++
		if count > 1 {
			line = append(line, ',')
		}
		line = recording.AppendFrame(line, frame)
		abortOn(err)
		_, err = w.Write(line)
		abortOn(err)
		line = line[:0]
		if count == limit {
			break
		}
	}
	_, err = w.Write(append(line, "]}\n"...))
	abortOn(err)
	return nil
}

// abortOn breaks the connection, so that half an answer cannot pass for a whole one.
func abortOn(err error) {
	if err != nil {
		panic(http.ErrAbortHandler)
	}
}

// paged answers with the page that ?filter=&offset=&limit=&around= ask for.
func paged[Row any](r *http.Request, page func(service.Query) (service.Page[Row], error)) (service.Page[Row], error) {
	offset, badOffset := number(r, "offset")
	limit, badLimit := number(r, "limit")
	around, badAround := number(r, "around")
	if err := errors.Join(badOffset, badLimit, badAround); err != nil {
		return service.Page[Row]{}, err
	}
	return page(service.Query{Filter: r.URL.Query().Get("filter"), Offset: offset, Limit: limit, Around: around})
}

func wirePage(t *service.Target, r *http.Request) (service.Page[service.Row], error) {
	return paged(r, t.Wire)
}

func logsPage(t *service.Target, r *http.Request) (service.Page[service.Row], error) {
	return paged(r, t.Logs)
}

func historyPage(t *service.Target, r *http.Request) (service.Page[service.Entry], error) {
	return paged(r, t.History)
}

// WholeFrame is what service.Target.Frame returns.
type WholeFrame struct {
	Row   service.Row `json:"row"`
	Frame wire.Frame  `json:"frame"`
}

func wholeFrame(t *service.Target, r *http.Request) (whole WholeFrame, err error) {
	position, err := number(r, "n")
	if err == nil {
		whole.Frame, whole.Row, err = t.Frame(position)
	}
	return whole, err
}

func recall(t *service.Target, r *http.Request) (service.Outcome, error) {
	call, err := number(r, "n")
	if err != nil {
		return service.Outcome{}, err
	}
	return t.Recall(call)
}
