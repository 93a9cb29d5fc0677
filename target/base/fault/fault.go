// Package fault names the ways an operation can fail. The codes are part of
// the public interface: they appear in JSON errors and decide exit codes.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// Code is the kind of a failure.
type Code string

// The kinds of failure.
const (
	Usage        Code = "usage"
	Protocol     Code = "protocol"
	HTTP         Code = "http"
	TooLarge     Code = "response_too_large"
	NotRecorded  Code = "not_recorded"
	AuthRequired Code = "auth_required"
	Unreachable  Code = "unreachable"
	Timeout      Code = "timeout"
	JSONRPC      Code = "jsonrpc"
	Cancelled    Code = "cancelled"
)

type coded struct {
	code Code
	err  error
}

func (c *coded) Error() string { return c.err.Error() }
func (c *coded) Unwrap() error { return c.err }

// New formats an error as fmt.Errorf does and gives it a code.
func New(code Code, format string, args ...any) error {
	return &coded{code, fmt.Errorf(format, args...)}
}

// CodeOf returns the outermost code in err's chain. An error without one arose
// on this machine, from the caller's input or files, so it counts as Usage.
func CodeOf(err error) Code {
	if found, ok := errors.AsType[*coded](err); ok {
		return found.code
	}
	if errors.Is(err, context.Canceled) {
		return Cancelled
	}
	return Usage
}

// Is reports whether err is a failure of the given kind.
func Is(err error, code Code) bool { return err != nil && CodeOf(err) == code }

// Cause drops the system call and path from a file error, for a message that
// names the file in its own words.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
