package remote

import (
	"encoding/base64"
	"net/http"
	"strings"

	"mcpg/target/wire"
)

// Headers of the Streamable HTTP transport.
const (
	SessionHeader = "Mcp-Session-Id"
	VersionHeader = "Mcp-Protocol-Version"
)

// mirrorHeaders returns the headers that repeat a request's body in the
// stateless era. extra holds those that depend on a tool's schema.
func mirrorHeaders(message wire.Message, extra *wire.HTTP) http.Header {
	header := http.Header{}
	version := message.Params.Get("_meta", wire.MetaVersion).Str()
	if version == "" {
		return header
	}
	header.Set(VersionHeader, encodeValue(version))
	header.Set("Mcp-Method", encodeValue(message.Method))
	if subject := wire.Subject(message.Method, message.Params); subject != "" {
		header.Set("Mcp-Name", encodeValue(subject))
	}
	if extra != nil {
		for name, value := range extra.Headers {
			header.Set(name, encodeValue(value))
		}
	}
	return header
}

// What stands around a header's value when that is in Base64.
const prefix, suffix = "=?base64?", "?="

// DecodeValue returns the text of an Mcp-Name or Mcp-Param header.
func DecodeValue(value string) string {
	if data, ok := strings.CutPrefix(value, prefix); ok && strings.HasSuffix(data, suffix) {
		if text, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(data, suffix)); err == nil {
			return string(text)
		}
	}
	return value
}

// encodeValue wraps in Base64 a value that a header could not carry as it is.
func encodeValue(value string) string {
	unsafe := strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) ||
		strings.TrimSpace(value) != value ||
		strings.HasPrefix(value, prefix) && strings.HasSuffix(value, suffix)
	if !unsafe {
		return value
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(value)) + suffix
}

// IsEventStream reports whether a response's body is server-sent events.
func IsEventStream(header http.Header) bool {
	return strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/event-stream")
}
