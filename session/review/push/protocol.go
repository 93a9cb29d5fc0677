// Package push carries recordings from the machines of agents to a team's
// library, the centre, and carries the answers to held calls back.
//
// A session travels in pieces of whole lines. Each piece names the position that
// it follows, and the centre adds it only there, so that one sent twice is stored
// once. After any doubt the sender asks for the position. docs/api.md has the routes.
package push

import (
	"errors"
	"net/http"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/store"
	"mcpg/target/base/fault"
)

const (
	// pieceBytes is the size that a sender keeps a piece to, unless one line is longer.
	pieceBytes = 1 << 20
	// windowBytes is the largest zstd window that a centre unpacks.
	windowBytes = 8 << 20
)

// The reasons for which a centre refuses a piece, beside those of its store.
var (
	ErrInvalid  = errors.New("these are not the lines of a recording")
	ErrTooLarge = errors.New("it is over the centre's limit")
	ErrBusy     = errors.New("this user is pushing faster than the centre's limit")
)

// Refusal is how one of the protocol's errors travels.
type Refusal struct {
	Status int
	Code   fault.Code
	cause  error
	// final says that sending the same session again cannot help.
	final bool
}

var refusals = []Refusal{
	{http.StatusConflict, "wrong_position", store.ErrPosition, false},
	{http.StatusConflict, "id_taken", store.ErrTaken, true},
	{http.StatusGone, "deleted", store.ErrDeleted, true},
	{http.StatusBadRequest, "invalid_lines", ErrInvalid, true},
	{http.StatusRequestEntityTooLarge, "too_large", ErrTooLarge, true},
	{http.StatusTooManyRequests, "too_fast", ErrBusy, false},
}

// RefusalOf returns the form of an error, if it is one of the protocol's.
func RefusalOf(err error) (Refusal, bool) {
	for _, refusal := range refusals {
		if errors.Is(err, refusal.cause) {
			return refusal, true
		}
	}
	return Refusal{}, false
}

// Answers is the body that brings a recorder the answers to its held calls.
type Answers struct {
	Answers []approval.Answer `json:"answers"`
}
