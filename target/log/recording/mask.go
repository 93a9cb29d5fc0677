package recording

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpg/redact"
	"mcpg/target/wire"
)

// Mask returns a frame as a file may hold it: redacted, and in UTF-8.
func Mask(redactor *redact.Redactor, frame wire.Frame) wire.Frame {
	isRequest := frame.Direction == wire.Sent
	if frame.HTTP != nil {
		// The URL and the headers come first, since the body may repeat a credential of theirs.
		info := *frame.HTTP
		for name, value := range info.Headers {
			if isRequest {
				redactor.LearnRequestHeader(name, value)
			} else {
				redactor.LearnNamed(name, value)
			}
		}
		info.URL = redactor.URL(info.URL)
		frame.HTTP = &info
	}
	if frame.Channel == wire.Stderr {
		frame.Body = redactor.Text(frame.Body)
	} else {
		frame.Body = redactor.Frame(frame.Body)
	}
	if !utf8.ValidString(frame.Body) {
		frame.Body = strings.ToValidUTF8(frame.Body, "\uFFFD")
		frame.Lossy = true
	}
	frame.Client = strings.ToValidUTF8(redactor.Text(frame.Client), "\uFFFD")
	if frame.HTTP != nil {
		frame.HTTP.Error = redactor.Text(frame.HTTP.Error)
		frame.HTTP.EventID = strings.ToValidUTF8(redactor.Text(frame.HTTP.EventID), "\uFFFD")
		frame.HTTP.Headers = maskHeaders(redactor, frame.HTTP.Headers, isRequest)
	}
	return frame
}

// maskHeaders returns a redacted copy of headers. It goes by name, so that markers
// get the same numbers in every run.
func maskHeaders(redactor *redact.Redactor, headers map[string]string, isRequest bool) map[string]string {
	masked := maps.Clone(headers)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if isRequest {
			masked[name] = redactor.RequestHeader(name, headers[name])
		} else {
			masked[name] = redactor.Header(name, headers[name])
		}
	}
	return masked
}
