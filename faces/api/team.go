package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/store"
)

// ready tells a load balancer whether to send requests here. Anyone may ask, so it gives no cause.
func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	if s.Library != nil && s.Library.Ping(ctx) != nil {
		http.Error(w, "the library is not ready", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// handlerOf refuses the routes of targets where those are off. Any admin's route that is not
// known to be the library's counts as one, so that a new route is off too.
func (s *server) handlerOf(r route) handler {
	isOfLibrary := strings.Contains(r.pattern, "/review/") || strings.HasPrefix(r.pattern, "/api/v1/push/") || r.pattern == "/api/ui/users"
	if !s.TargetsOff || r.role != access.Admin || isOfLibrary {
		return r.handle
	}
	return func(http.ResponseWriter, *http.Request) error {
		return &statusError{http.StatusForbidden, "forbidden", "targets are off here, as they start programs; start serve with --allow-targets"}
	}
}

// audit takes ?user=, ?action= and ?session=, beside a listing's offset and limit.
func audit(reader library.Reader, r *http.Request) (library.Audit, error) {
	query, err := queryOf(r)
	if err != nil {
		return library.Audit{}, err
	}
	if query.Filter != "" {
		return library.Audit{}, errors.New("the audit log takes no filter; narrow it with user, action or session")
	}
	values := r.URL.Query()
	return reader.Audit(r.Context(), store.EventMatch{User: values.Get("user"), Action: values.Get("action"), SessionID: values.Get("session")}, query)
}

func deleteSession(reader library.Reader, r *http.Request) (*library.Session, error) {
	return reader.Delete(r.Context(), r.PathValue("session"))
}

// noteExport logs the export of the library's session that a request names, if it names one.
func (s *server) noteExport(r *http.Request) error {
	id := r.PathValue("session")
	if id == "" {
		return nil
	}
	reader, err := s.reader(r)
	if err != nil {
		return err
	}
	return reader.NoteExport(r.Context(), id)
}
