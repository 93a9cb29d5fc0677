package wire

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"mcpg/target/base/fault"
)

// StatusError is an HTTP error status, with what the response said about it.
type StatusError struct {
	Status  int
	Headers map[string]string
	Body    string
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status)))
	failure := e.Unwrap()
	if failure != nil {
		return text + ": " + failure.Error()
	}
	if strings.Contains(e.Headers["Content-Type"], "html") {
		return text + ", with a web page"
	}
	body := strings.Join(strings.Fields(Clip(e.Body, 300)), " ")
	if body != "" {
		return text + ": " + body
	}
	return text
}

// Unwrap returns the JSON-RPC error in the body, if there is one.
func (e *StatusError) Unwrap() error {
	member := JSON(strings.TrimSpace(e.Body)).Get("error")
	if member.Get("code").IsNumber() {
		return ParseError(member)
	}
	return nil
}

// Err explains a frame that tells of a failed HTTP exchange. A live call and
// its replay both get their error here.
func (f Frame) Err() error {
	if f.HTTP.Error != "" {
		return fault.New(fault.Unreachable, "%s", f.HTTP.Error)
	}
	status := &StatusError{Status: f.HTTP.Status, Headers: f.HTTP.Headers, Body: f.Body}
	code, advice := fault.HTTP, ""
	switch {
	case f.Denied():
		code = fault.AuthRequired
		advice = "; pass a valid credential with --bearer or --header"
		challenge := status.Headers["Www-Authenticate"]
		if challenge != "" {
			advice += " (the server asks for: " + challenge + ")"
		}
	case status.Headers["Retry-After"] != "":
		advice = "; retry after " + status.Headers["Retry-After"]
	case status.Headers["Location"] != "" && (status.Status == http.StatusTemporaryRedirect || status.Status == http.StatusPermanentRedirect):
		// These are followed, so one that is left ends a long chain.
		advice = "; its redirects go round in a loop, through " + status.Headers["Location"]
	case status.Headers["Location"] != "" && status.Status != http.StatusMovedPermanently:
		advice = "; if it has moved, try " + status.Headers["Location"] + " (if that is a gateway's sign-in page, pass a credential with --bearer or --header)"
	case status.Headers["Location"] != "":
		advice = "; it has moved, so try " + status.Headers["Location"]
	case status.Status == http.StatusNotFound, status.Status == http.StatusMethodNotAllowed:
		advice = "; check the URL's path, which is often /mcp or /sse"
	}
	return fault.New(code, "the server answered %w%s", status, advice)
}

// Denied reports whether the frame is an HTTP response that asks for a credential; see IsDenial.
func (f Frame) Denied() bool {
	return f.HTTP != nil && f.HTTP.Status >= 300 && IsDenial(f.HTTP.Status, f.HTTP.Headers["Www-Authenticate"])
}

// IsDenial reports whether a response asks for a credential: a 401, a 403, or a redirect
// with a WWW-Authenticate challenge, by which an access gateway leads to its sign-in page.
func IsDenial(status int, challenge string) bool {
	challenges := status/100 == 3 && challenge != ""
	return challenges || status == http.StatusUnauthorized || status == http.StatusForbidden
}

// Provisional reports whether the frame is a refusal that clients recover from
// by themselves: by signing in, a new session, or mended headers.
func (f Frame) Provisional() bool {
	if !f.Failed() {
		return false
	}
	refusal, ok := errors.AsType[*RPCError](f.Err())
	return f.Denied() || f.HTTP.Status == http.StatusNotFound || ok && refusal.Code == CodeHeaderMismatch
}

// Clip shortens text to about limit bytes, for quoting in a message.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// Unreadable explains a malformed message that stood where the answer to a request should.
func (f Frame) Unreadable(message Message, method string) error {
	if f.Truncated {
		return fault.New(fault.TooLarge, "the answer to %s is over the frame size limit; raise it with --max-frame-bytes", method)
	}
	return fault.New(fault.Protocol, "the answer to %s cannot be read (%s): %s", method, message.Problem, Clip(f.Body, 200))
}

// Contrast clips two texts to about limit bytes each, around the first place where they differ.
func Contrast(a, b string, limit int) (string, string) {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	start := shared - limit/4
	if start <= 0 || max(len(a), len(b)) <= limit {
		return Clip(a, limit), Clip(b, limit)
	}
	for start > 0 && !utf8.RuneStart(a[start]) {
		start--
	}
	return "…" + Clip(a[start:], limit), "…" + Clip(b[start:], limit)
}
