package api

import (
	"errors"
	"net/http"

	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/service"
)

func (s *server) steps(w http.ResponseWriter, r *http.Request) error {
	t, err := s.Hub.Target(r.PathValue("id"))
	if err != nil {
		return err
	}
	return writeSteps(t, w, r)
}

// writeSteps streams its answer, which can be as large as the log.
func writeSteps(t *service.Target, w http.ResponseWriter, r *http.Request) error {
	terms, badFilter := filter.Parse(r.URL.Query().Get("filter"), filter.SessionFields)
	after, badAfter := number(r, "after")
	limit, badLimit := number(r, "limit")
	if err := errors.Join(badFilter, badAfter, badLimit, t.Log().Index(r.Context())); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	abortOn(t.WriteSteps(w, terms, after, limit))
	return nil
}

func stepsPage(t *service.Target, r *http.Request) (service.Page[timeline.Row], error) {
	return paged(r, t.Steps)
}

func wholeStep(t *service.Target, r *http.Request) (timeline.Row, error) {
	n, err := number(r, "n")
	if err != nil {
		return timeline.Row{}, err
	}
	return t.Step(n)
}

func overview(t *service.Target, _ *http.Request) (service.Overview, error) { return t.Overview() }

func nextMarked(t *service.Target, r *http.Request) (service.Mark, error) {
	from, err := number(r, "from")
	if err != nil {
		return service.Mark{}, err
	}
	return t.NextMarked(service.Seek{Filter: r.URL.Query().Get("filter"), From: from, Backward: r.URL.Query().Get("backward") == "true"})
}
