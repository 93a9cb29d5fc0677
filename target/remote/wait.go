package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// UntilAnswered runs try again and again, for up to wait, while its error says
// that the server is not up. A try that has begun runs to its end.
func UntilAnswered(ctx context.Context, wait time.Duration, try func() error) error {
	const firstDelay, longestDelay = 50 * time.Millisecond, time.Second
	deadline := time.Now().Add(wait)
	for delay := firstDelay; ; delay = min(2*delay, longestDelay) {
		err := try()
		if wait <= 0 || !isDown(err) {
			return err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return fmt.Errorf("gave up after waiting %s: %w", wait, err)
		}
		if !pause(ctx, min(delay, left)) {
			return ctx.Err()
		}
	}
}

// isDown reports whether an error is one that a server gives while it starts:
// no connection, no answer, or a gateway's word that nothing is behind it yet.
func isDown(err error) bool {
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok {
		return isGatewayFailure(refusal.Status)
	}
	// These come from a server that is up, and waiting would not change them.
	if hasType[*clientCertificateError](err) || hasType[*tls.CertificateVerificationError](err) || speaksPlainHTTP(err) {
		return false
	}
	return fault.Is(err, fault.Unreachable) || fault.Is(err, fault.Timeout)
}

func isGatewayFailure(status int) bool {
	return status == http.StatusBadGateway || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout
}

// Await waits until the server answers an OPTIONS request in any way, for up to
// wait. It is for a proxy, which has no message of its own to try.
func (e Endpoint) Await(ctx context.Context, wait time.Duration) error {
	const requestTimeout = 5 * time.Second
	transport, err := e.NewTransport()
	if err != nil {
		return err
	}
	defer transport.CloseIdleConnections()
	return UntilAnswered(ctx, wait, func() error {
		requestCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		request, err := http.NewRequestWithContext(requestCtx, http.MethodOptions, e.URL.String(), nil)
		if err != nil {
			return err
		}
		maps.Copy(request.Header, e.Headers)
		request.Host = e.Headers.Get("Host")
		response, err := transport.RoundTrip(request)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return &explainedError{explanation: fault.New(fault.Unreachable, "%s", Explain(e.URL, err)), cause: err}
		}
		_ = response.Body.Close()
		if isGatewayFailure(response.StatusCode) {
			return fault.New(fault.HTTP, "the server answered %w", &wire.StatusError{Status: response.StatusCode})
		}
		return nil
	})
}

// explainedError reads as its explanation, and keeps the network's own error for isDown.
type explainedError struct{ explanation, cause error }

func (e *explainedError) Error() string   { return e.explanation.Error() }
func (e *explainedError) Unwrap() []error { return []error{e.explanation, e.cause} }

// pause sleeps, and reports whether it did so to the end.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
