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
	if frame.HTTP != nil {
		// A credential in a header is masked wherever else it turns up, this body included.
		for name, value := range frame.HTTP.Headers {
			redactor.LearnNamed(name, value)
		}
	}
	if frame.Channel == wire.Stderr {
		frame.Body = redactor.Text(frame.Body)
	} else {
		frame.Body = redactor.Frame(frame.Body)
	}
	if !utf8.ValidString(frame.Body) {
		frame.Body, frame.Lossy = strings.ToValidUTF8(frame.Body, "\uFFFD"), true
	}
	frame.Client = strings.ToValidUTF8(redactor.Text(frame.Client), "\uFFFD")
	if frame.HTTP != nil {
		info := *frame.HTTP
		info.URL, info.Error, info.Headers = redactor.Text(info.URL), redactor.Text(info.Error), maps.Clone(info.Headers)
		info.EventID = strings.ToValidUTF8(redactor.Text(info.EventID), "\uFFFD")
		for _, name := range slices.Sorted(maps.Keys(info.Headers)) {
			info.Headers[name] = redactor.Header(name, info.Headers[name])
		}
		frame.HTTP = &info
	}
	return frame
}
