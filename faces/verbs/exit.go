package verbs

import (
	"errors"
	"fmt"
	"syscall"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

var exitCodes = map[fault.Code]int{
	fault.Usage:        1,
	fault.Protocol:     2,
	fault.HTTP:         2,
	fault.TooLarge:     2,
	fault.NotRecorded:  2,
	fault.AuthRequired: 3,
	fault.Unreachable:  4,
	fault.Timeout:      4,
	fault.JSONRPC:      5,
	fault.Cancelled:    130,
	// These come from a team's library.
	"forbidden":   3,
	"unavailable": 4,
}

// exitCodeOf is never 0, whatever code a serve has sent.
func exitCodeOf(code fault.Code) int { return max(exitCodes[code], 1) }

// silentExit ends a verb that has already printed all there is to say.
type silentExit int

func (e silentExit) Error() string { return fmt.Sprintf("exit %d", int(e)) }

const (
	// errFailedResult follows a printed result that reports failure: isError, or a failed gate.
	errFailedResult silentExit = 5
	errClosedPipe   silentExit = 128 + 13
)

// failedCall is a call's error, with any lines of the server's stderr that may explain it.
type failedCall struct {
	err    error
	stderr string
}

func (f *failedCall) Error() string { return f.err.Error() }
func (f *failedCall) Unwrap() error { return f.err }

func stderrBehind(err error) string {
	if failed, ok := errors.AsType[*failedCall](err); ok {
		return failed.stderr
	}
	return ""
}

// exit reports a verb's error, and returns the exit code for it.
func (a *app) exit(err error) int {
	a.console.clearStatus()
	if errors.Is(err, syscall.EPIPE) && fault.Is(err, fault.Usage) {
		err = errClosedPipe
	}
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[silentExit](err); ok {
		return int(code)
	}
	code := fault.CodeOf(err)
	message := err.Error()
	if code == fault.Cancelled {
		message = "cancelled"
	}
	if a.json {
		a.console.line(display.JSONLine(wire.EmptyObject.With("error", errorJSON(err, message))))
	} else {
		a.noteStderr(stderrBehind(err))
		a.console.line(a.console.paint(red, "error: ") + display.Safe(message))
	}
	return exitCodeOf(code)
}

func errorJSON(err error, message string) wire.JSON {
	report := wire.EmptyObject.With("code", wire.Quote(string(fault.CodeOf(err)))).With("message", wire.Quote(message))
	if failure, ok := errors.AsType[*wire.RPCError](err); ok {
		report = report.With("jsonrpc", wire.Marshal(failure))
	}
	lines := stderrBehind(err)
	if lines != "" {
		report = report.With("stderr", wire.Quote(lines))
	}
	return report.With("nearest", service.NearestArguments(err))
}
