package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own

	"mcpg/session/analysis/export"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/library"
)

var errNoLibrary = &statusError{http.StatusNotFound, "not_found", "there is no library; start serve with --library DIR"}

// reader returns the library as the request's user may see it.
func (s *server) reader(r *http.Request) (library.Reader, error) {
	if s.Library == nil {
		return library.Reader{}, errNoLibrary
	}
	if strings.HasPrefix(r.URL.Path, "/api/v1/") {
		// A caller that goes away must not cut short a reading that others wait for.
		s.Library.Glance(s.life)
	}
	return s.Library.As(userOf(r)).Audited(), nil
}

// onLibrary is asJSON for a route about the library.
func onLibrary[Body any](s *server, answer func(library.Reader, *http.Request) (Body, error)) handler {
	return asJSON(func(r *http.Request) (body Body, err error) {
		reader, err := s.reader(r)
		if err != nil {
			return body, err
		}
		return answer(reader, r)
	})
}

// listing serves a view that takes ?filter=&offset=&limit=&zone=&match=.
func listing[Body any](s *server, view func(library.Reader, context.Context, library.Query) (Body, error)) handler {
	return onLibrary(s, func(reader library.Reader, r *http.Request) (body Body, err error) {
		query, err := queryOf(r)
		if err != nil {
			return body, err
		}
		return view(reader, r.Context(), query)
	})
}

func queryOf(r *http.Request) (library.Query, error) {
	offset, badOffset := number(r, "offset")
	limit, badLimit := number(r, "limit")
	if offset < 0 {
		badOffset = errors.New("offset must be a whole number from 0 up")
	}
	zone, badZone := zoneOf(r)
	bySession, badMatch := matchesSessions(r)
	query := library.Query{Filter: r.URL.Query().Get("filter"), Offset: offset, Limit: limit, Zone: zone, BySession: bySession}
	return query, errors.Join(badOffset, badLimit, badZone, badMatch)
}

func zoneOf(r *http.Request) (*time.Location, error) {
	name := r.URL.Query().Get("zone")
	if name == "" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("there is no time zone %q; give a name such as Europe/Lisbon", name)
	}
	return zone, nil
}

func matchesSessions(r *http.Request) (bool, error) {
	switch r.URL.Query().Get("match") {
	case "", "steps":
		return false, nil
	case "sessions":
		return true, nil
	}
	return false, errors.New("match must be steps or sessions")
}

func sessionRow(reader library.Reader, r *http.Request) (*library.Session, error) {
	return reader.Session(r.Context(), r.PathValue("session"))
}

func runRow(reader library.Reader, r *http.Request) (*library.Run, error) {
	return reader.Run(r.Context(), r.PathValue("agentRun"))
}

// stepWalk is Reader.Steps or Reader.RunSteps.
type stepWalk func(library.Reader, context.Context, string, string, func(*timeline.Step) error) error

// librarySteps serves the steps of the session or run that a part of the path names.
func (s *server) librarySteps(part string, walk stepWalk) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		return s.streamSteps(w, r, r.PathValue(part), walk)
	}
}

// streamSteps streams its answer, which can be as large as the recordings.
func (s *server) streamSteps(w http.ResponseWriter, r *http.Request, id string, walk stepWalk) error {
	reader, noLibrary := s.reader(r)
	after, badAfter := number(r, "after")
	limit, badLimit := number(r, "limit")
	if err := errors.Join(noLibrary, badAfter, badLimit); err != nil {
		return err
	}
	var list *export.List
	begin := func() *export.List {
		if list == nil {
			w.Header().Set("Content-Type", "application/json")
			list = export.OpenList(w, "", "steps", "\n")
		}
		return list
	}
	count := 0
	full := errors.New("the limit is reached")
	err := walk(reader, r.Context(), id, r.URL.Query().Get("filter"), func(step *timeline.Step) error {
		if step.Step <= after {
			return nil
		}
		err := begin().Add(step.JSON())
		count++
		if err == nil && count == limit {
			return full
		}
		return err
	})
	if err != nil && list == nil {
		return err
	}
	if !errors.Is(err, full) {
		abortOn(err)
	}
	abortOn(begin().Close(""))
	return nil
}

func share(reader library.Reader, r *http.Request) (library.Share, error) {
	sharing, err := decode[library.Sharing](r)
	if err != nil {
		return library.Share{}, err
	}
	return reader.Share(r.Context(), r.PathValue("session"), sharing)
}

// Decision is the body that answers a held call.
type Decision struct {
	Approve *bool  `json:"approve"`
	Reason  string `json:"reason"`
}

func decide(reader library.Reader, r *http.Request) (library.Approval, error) {
	decision, err := decode[Decision](r)
	if err == nil && decision.Approve == nil {
		err = errors.New(`the body must say "approve": true or false`)
	}
	if err != nil {
		return library.Approval{}, err
	}
	return reader.Decide(r.Context(), r.PathValue("id"), *decision.Approve, decision.Reason)
}

func recollect(reader library.Reader, r *http.Request) (library.Recollection, error) {
	question, badBody := decode[struct {
		Prompt string `json:"prompt"`
	}](r)
	query, badQuery := queryOf(r)
	if err := errors.Join(badBody, badQuery); err != nil {
		return library.Recollection{}, err
	}
	return reader.Recollect(r.Context(), question.Prompt, query)
}
