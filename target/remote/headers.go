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
	subject := wire.Subject(message.Method, message.Params)
	if subject != "" {
		header.Set("Mcp-Name", encodeValue(subject))
	}
	if extra != nil {
		for name, value := range extra.Headers {
			header.Set(name, encodeValue(value))
		}
	}
	return header
}

// These stand around a header's value when that is in Base64.
const (
	base64Prefix = "=?base64?"
	base64Suffix = "?="
)

// DecodeValue returns the text of an Mcp-Name or Mcp-Param header.
func DecodeValue(value string) string {
	data, hasPrefix := strings.CutPrefix(value, base64Prefix)
	data, hasSuffix := strings.CutSuffix(data, base64Suffix)
	if !hasPrefix || !hasSuffix {
		return value
	}
	text, err := base64.StdEncoding.DecodeString(data)
	if err != nil {
		return value
	}
	return string(text)
}

// encodeValue wraps in Base64 a value that a header could not carry as it is.
func encodeValue(value string) string {
	unprintable := strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
	padded := strings.TrimSpace(value) != value
	looksEncoded := strings.HasPrefix(value, base64Prefix) && strings.HasSuffix(value, base64Suffix)
	if !unprintable && !padded && !looksEncoded {
		return value
	}
	return base64Prefix + base64.StdEncoding.EncodeToString([]byte(value)) + base64Suffix
}

// IsEventStream reports whether a response's body is server-sent events.
func IsEventStream(header http.Header) bool {
	return strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/event-stream")
}
