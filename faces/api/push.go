package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/session/review/store"
	"mcpg/target/wire"
)

// pushBodyTimeout is how long one piece may take to arrive.
const pushBodyTimeout = 15 * time.Minute

// pushRoutes are those of the push protocol.
func (s *server) pushRoutes() []route {
	return []route{
		{"GET", "/api/v1/push", access.Recorder, s.onPush(pushUser)},
		{"GET", "/api/v1/push/{pushed}", access.Recorder, s.onPush(s.pushPosition)},
		{"POST", "/api/v1/push/{pushed}", access.Recorder, s.onPush(s.pushPiece)},
		{"GET", "/api/v1/push/{pushed}/answers", access.Recorder, s.onPush(s.pushAnswers)},
		{"PUT", "/api/v1/push/{pushed}/share", access.Admin, s.onPush(s.pushSharing)},
	}
}

// onPush gives the protocol's errors their statuses.
func (s *server) onPush(answer func(*http.Request, push.Request) (wire.JSON, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if s.Library == nil {
			return errNoLibrary
		}
		if r.Method == http.MethodPost {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(pushBodyTimeout)) // every real connection can
		}
		body, err := answer(r, push.Request{User: userOf(r), Session: r.PathValue("pushed"), Owner: r.URL.Query().Get("owner")})
		if errors.Is(err, push.ErrBusy) {
			w.Header().Set("Retry-After", "1")
		}
		refusal, isRefusal := push.RefusalOf(err)
		if isRefusal {
			return &statusError{refusal.Status, refusal.Code, err.Error()}
		}
		if err == nil {
			writeJSON(w, http.StatusOK, body)
		}
		return err
	}
}

func pushUser(_ *http.Request, request push.Request) (wire.JSON, error) {
	return wire.Marshal(request.User), nil
}

func (s *server) pushPosition(r *http.Request, request push.Request) (wire.JSON, error) {
	position, err := s.receiver.Position(r.Context(), request)
	return wire.Marshal(position), err
}

func (s *server) pushPiece(r *http.Request, request push.Request) (wire.JSON, error) {
	query := r.URL.Query()
	size, badSize := strconv.ParseUint(cmp.Or(query.Get("size"), "0"), 10, 62)
	sum, badSum := strconv.ParseUint(cmp.Or(query.Get("sum"), "0"), 10, 32)
	if badSize != nil || badSum != nil {
		return "", errors.New("size and sum must be the whole numbers of the session's position")
	}
	piece := push.Incoming{
		At:   store.Position{Size: int64(size), Sum: uint32(sum)},
		Live: query.Get("live") == "true", Body: r.Body, Encoding: r.Header.Get("Content-Encoding"),
	}
	if s.Access != "" && size == 0 {
		var err error
		piece.Audience, err = s.Access.AudienceOf(request.User.Name)
		if err != nil {
			return "", errors.New("the access file cannot be read") // the cause may quote it
		}
	}
	position, err := s.receiver.Append(r.Context(), request, piece)
	return wire.Marshal(position), err
}

func (s *server) pushAnswers(r *http.Request, request push.Request) (wire.JSON, error) {
	known, err := number(r, "known")
	if err != nil {
		return "", err
	}
	answers, err := s.receiver.Answers(r.Context(), request, known)
	return wire.Marshal(answers), err
}

func (s *server) pushSharing(r *http.Request, request push.Request) (wire.JSON, error) {
	sharing, err := decode[library.Sharing](r)
	if err != nil {
		return "", err
	}
	return wire.EmptyObject, s.receiver.Share(r.Context(), request, sharing)
}
