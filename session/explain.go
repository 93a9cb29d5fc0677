package session

import (
	"errors"
	"fmt"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// maskedError is an error whose text has been redacted: error messages quote
// stderr and URLs, and end up in CI logs.
type maskedError struct {
	text string
	err  error
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.err }

// explain readies an error for a person. A JSON-RPC error is the server's
// answer and, like a result, is not redacted.
func (s *Session) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, wire.ErrClosed):
		return fault.New(fault.Unreachable, "%w", err)
	case fault.Is(err, fault.JSONRPC):
		failure, ok := errors.AsType[*wire.RPCError](err)
		if ok && failure.Data.Present() {
			return fmt.Errorf("%w: %s", err, wire.Clip(string(failure.Data.Compact()), 1000))
		}
		return err
	}
	err = s.adviseLogin(err)
	return &maskedError{s.redactor.Text(err.Error()), err}
}

// excerpt returns the start of a server's text, for a message. It masks before
// it cuts, since a credential that was cut short could no longer be recognised.
func (s *Session) excerpt(text string, length int) string {
	const longestCredential = 8 << 10
	masked := s.redactor.Text(wire.Clip(text, length+longestCredential))
	return wire.Clip(masked, length)
}
