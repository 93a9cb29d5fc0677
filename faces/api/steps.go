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

// onTimeline is onTarget for a route about steps, which may be those of the run that {agentRun} names.
func onTimeline[Body any](s *server, answer func(*service.Timeline, *http.Request) (Body, error)) handler {
	return asJSON(func(r *http.Request) (body Body, err error) {
		work := func(t *service.Timeline) (err error) {
			body, err = answer(t, r)
			return err
		}
		id := r.PathValue("agentRun")
		if id == "" {
			err = s.withTarget(r, func(t *service.Target) error { return work(t.Timeline) })
			return body, err
		}
		reader, err := s.reader(r)
		if err == nil {
			err = reader.WithRun(r.Context(), id, work)
		}
		return body, err
	})
}

func stepsPage(t *service.Timeline, r *http.Request) (service.Page[timeline.Row], error) {
	return paged(r, t.Steps)
}

func wholeStep(t *service.Timeline, r *http.Request) (timeline.Row, error) {
	n, err := number(r, "n")
	if err != nil {
		return timeline.Row{}, err
	}
	return t.Step(n)
}

func overview(t *service.Timeline, _ *http.Request) (service.Overview, error) { return t.Overview() }

func nextMarked(t *service.Timeline, r *http.Request) (service.Mark, error) {
	from, err := number(r, "from")
	if err != nil {
		return service.Mark{}, err
	}
	return t.NextMarked(service.Seek{Filter: r.URL.Query().Get("filter"), From: from, Backward: r.URL.Query().Get("backward") == "true"})
}
