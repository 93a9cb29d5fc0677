package shared

import (
	"errors"

	"mcpg/target/base/fault"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// ErrRestarted is wrapped by the error that ends a caller's connection when the
// server is restarted on purpose. The caller can attach again at once.
var ErrRestarted = errors.New("the server was restarted")

// Failure is an error on its way to another process, with the causes that callers look for.
type Failure struct {
	Code      fault.Code     `json:"code"`
	Message   string         `json:"message"`
	Refusal   *wire.RPCError `json:"refusal,omitempty"`
	Miss      *replay.Miss   `json:"miss,omitempty"`
	Restarted bool           `json:"restarted,omitempty"`
}

// FailureOf returns nil for a nil error.
func FailureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	failure := &Failure{Code: fault.CodeOf(err), Message: err.Error(), Restarted: errors.Is(err, ErrRestarted)}
	failure.Refusal, _ = errors.AsType[*wire.RPCError](err)
	failure.Miss, _ = errors.AsType[*replay.Miss](err)
	return failure
}

// Err is the reverse of FailureOf.
func (f *Failure) Err() error {
	if f == nil {
		return nil
	}
	rebuilt := &receivedError{message: f.Message}
	if f.Refusal != nil {
		rebuilt.causes = append(rebuilt.causes, f.Refusal)
	}
	if f.Miss != nil {
		rebuilt.causes = append(rebuilt.causes, f.Miss)
	}
	if f.Restarted {
		rebuilt.causes = append(rebuilt.causes, ErrRestarted)
	}
	return fault.New(f.Code, "%w", rebuilt)
}

type receivedError struct {
	message string
	causes  []error
}

func (e *receivedError) Error() string   { return e.message }
func (e *receivedError) Unwrap() []error { return e.causes }
