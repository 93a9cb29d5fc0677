package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// statusError is an error with a status of its own.
type statusError struct {
	status  int
	code    fault.Code
	message string
}

func (r *statusError) Error() string { return r.message }

// writeError answers 4xx for a mistake of the caller's, 503 for a store that is down, and 502 for any other error, which is the target's.
func writeError(w http.ResponseWriter, err error) {
	failure := service.FailureOf(err)
	withStatus, hasStatus := errors.AsType[*statusError](err)
	var status int
	switch {
	case hasStatus:
		status = withStatus.status
		failure.Code = withStatus.code
	case errors.Is(err, service.ErrNotFound):
		status = http.StatusNotFound
		failure.Code = "not_found"
	case errors.Is(err, access.ErrForbidden):
		status = http.StatusForbidden
		failure.Code = "forbidden"
	case errors.Is(err, approval.ErrClosed), errors.Is(err, approval.ErrAnswered), errors.Is(err, approval.ErrUnheard):
		status = http.StatusConflict
		failure.Code = "conflict"
	case errors.Is(err, store.ErrUnavailable):
		status = http.StatusServiceUnavailable
		failure.Code = "unavailable"
		w.Header().Set("Retry-After", "1")
	case failure.Code == fault.Usage:
		status = http.StatusBadRequest
	default:
		status = http.StatusBadGateway
	}
	writeJSON(w, status, wire.EmptyObject.With("error", wire.Marshal(failure)))
}

func writeJSON(w http.ResponseWriter, status int, body wire.JSON) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintln(w, body)
}

// asJSON makes a handler of a function that returns the answer's body.
func asJSON[Body any](answer func(*http.Request) (Body, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := answer(r)
		if err == nil {
			writeJSON(w, http.StatusOK, wire.Marshal(body))
		}
		return err
	}
}

// onTarget is asJSON for a route about one target.
func onTarget[Body any](s *server, answer func(*service.Target, *http.Request) (Body, error)) handler {
	return asJSON(func(r *http.Request) (body Body, err error) {
		err = s.withTarget(r, func(t *service.Target) error {
			body, err = answer(t, r)
			return err
		})
		return body, err
	})
}

// withTarget hands work the target that {id} names, or the library's session that {session} does.
func (s *server) withTarget(r *http.Request, work func(*service.Target) error) error {
	id := r.PathValue("session")
	if id != "" {
		reader, err := s.reader(r)
		if err != nil {
			return err
		}
		return reader.WithTarget(r.Context(), id, work)
	}
	t, err := s.Hub.Target(r.PathValue("id"))
	if err != nil {
		return err
	}
	return work(t)
}

// readObject reads a request's body, which is a JSON object or nothing.
func readObject(r *http.Request) (wire.JSON, error) {
	text, err := io.ReadAll(textfile.NewReader(http.MaxBytesReader(nil, r.Body, wire.DefaultMaxFrameBytes)))
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return "", &statusError{http.StatusRequestEntityTooLarge, fault.Usage, fmt.Sprintf("the body is over %d bytes", tooLarge.Limit)}
	}
	if err != nil {
		return "", err
	}
	body, err := wire.ParseJSON(cmp.Or(strings.TrimSpace(string(text)), "{}"))
	if err != nil {
		return "", fmt.Errorf("the body is %w", err)
	}
	if !body.IsObject() {
		return "", errors.New("the body must be a JSON object")
	}
	return body.Compact(), nil
}

func decode[Body any](r *http.Request) (body Body, err error) {
	text, err := readObject(r)
	if err != nil {
		return body, err
	}
	err = json.Unmarshal([]byte(text), &body)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("in the body, %q cannot be a JSON %s", wrongType.Field, wrongType.Value)
	}
	return body, err
}

// number reads a path's or a query's whole number, which is 0 if absent.
func number(r *http.Request, name string) (int, error) {
	text := cmp.Or(r.PathValue(name), r.URL.Query().Get(name), "0")
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 && name != "offset" {
		return 0, fmt.Errorf("%s must be a whole number from 0 up, not %q", name, text)
	}
	return n, nil
}
