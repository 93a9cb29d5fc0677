package shapes

import (
	"encoding/base64"
	"io"
	"math"
	"net/url"
	"strings"
	"time"

	"mcpg/target/wire"
)

// A scalar is a shape that is judged as a whole.
type scalar struct {
	wanted string // what a message calls it
	fits   func(wire.JSON) bool
}

func scalars() map[string]*scalar {
	return map[string]*scalar{
		"any":       {"anything", func(wire.JSON) bool { return true }},
		"nothing":   {"absent", func(wire.JSON) bool { return false }},
		"null":      {"null", func(value wire.JSON) bool { return value == wire.Null }},
		"boolean":   {"true or false", func(value wire.JSON) bool { return value == "true" || value == "false" }},
		"string":    {"a string", wire.JSON.IsString},
		"number":    {"a number", wire.JSON.IsNumber},
		"object":    {"an object", wire.JSON.IsObject},
		"integer":   {"an integer", isInteger},
		"fraction":  {"a number from 0 to 1", isFraction},
		"base64":    {"Base64", isBase64},
		"timestamp": {"a time such as 2025-01-12T15:00:58Z", isTimestamp},
		"url":       {"a URL", isURL},
	}
}

func isInteger(value wire.JSON) bool {
	return value.IsNumber() && value.Float() == math.Trunc(value.Float())
}

func isFraction(value wire.JSON) bool {
	return value.IsNumber() && value.Float() >= 0 && value.Float() <= 1
}

// isBase64 allows line breaks and missing padding, as clients do.
func isBase64(value wire.JSON) bool {
	unpadded := strings.TrimRight(value.Str(), "=\r\n")
	_, err := io.Copy(io.Discard, base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(unpadded)))
	return value.IsString() && err == nil
}

func isTimestamp(value wire.JSON) bool {
	_, err := time.Parse(time.RFC3339, value.Str())
	return err == nil
}

func isURL(value wire.JSON) bool {
	address, err := url.Parse(value.Str())
	return err == nil && address.IsAbs()
}
