package service

import (
	"cmp"
	"encoding/base64"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"mcpg/target/wire"
)

// Download is content that a face is about to save.
type Download struct {
	URI      string `json:"uri"` // or any word to name it after
	MimeType string `json:"mime_type"`
	IsText   bool   `json:"is_text"`
}

// FileName is a name that is safe in any folder, and keeps what the server told of the content's name and type.
func (d Download) FileName() string {
	const plainText = `"dGV4dA=="` // Base64 that is sniffed as text
	if !d.IsText {
		return resourceFileName(d.URI, d.MimeType, "")
	}
	// Servers call any source file plain text, which says less than its own extension.
	if strings.HasPrefix(d.MimeType, "text/plain") {
		d.MimeType = ""
	}
	return resourceFileName(d.URI, d.MimeType, plainText)
}

// resourceFileName names a file after the last part of a resource's URI.
func resourceFileName(uri, mimeType string, data wire.JSON) string {
	end := strings.IndexAny(uri, "?#")
	if end >= 0 {
		uri = uri[:end]
	}
	unescaped, err := url.PathUnescape(uri)
	if err == nil {
		uri = unescaped
	}
	uri = strings.TrimRight(uri, `/\`)
	name := uri[strings.LastIndexAny(uri, `/\:`)+1:]
	own := path.Ext(name)
	if !isExtension(own) {
		own = ""
	}
	return safeStem(strings.TrimSuffix(name, own)) + extensionFor(mimeType, strings.ToLower(own), data)
}

func isExtension(text string) bool {
	const longest = 10
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	return len(text) > 1 && len(text) <= longest && strings.Trim(strings.ToLower(text[1:]), alphanumeric) == ""
}

// safeStem makes a server's text into a file name without its extension:
// one that is not hidden, not read as a flag or a path, and not a device on Windows.
func safeStem(text string) string {
	const mostCharacters = 50
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	characters := []rune(strings.Join(words, "-"))
	stem := string(characters[:min(len(characters), mostCharacters)])
	device := strings.TrimRight(strings.ToLower(stem), "0123456789")
	if slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, device) {
		return stem + "_"
	}
	return cmp.Or(stem, "resource")
}

// extensionFor chooses an extension by the media type. Where that says nothing,
// the name's own extension stays, and without one the first bytes decide.
func extensionFor(mimeType, own string, data wire.JSON) string {
	known := extensionsOf(mimeType)
	switch {
	case slices.Contains(known, own):
		return own
	case len(known) > 0:
		return known[0]
	case own != "":
		return own
	}
	if data == "" {
		return ".bin"
	}
	const sniffedCharacters = 700
	encoded := data.Str()
	start, _ := base64.StdEncoding.DecodeString(encoded[:min(len(encoded), sniffedCharacters)]) // what it has decoded will do
	sniffed := extensionsOf(http.DetectContentType(start))
	if len(sniffed) > 0 {
		return sniffed[0]
	}
	return ".bin"
}

// extensionsOf returns a media type's extensions, the usual one first. The common types are
// listed here, since the system's table is unordered and may be missing.
func extensionsOf(mimeType string) []string {
	mediaType, _, _ := mime.ParseMediaType(mimeType) // a malformed type has no extension
	system, _ := mime.ExtensionsByType(mediaType)
	var usual string
	switch mediaType {
	case "application/octet-stream":
		return nil
	case "image/jpeg", "image/jpg":
		usual = ".jpg"
	case "image/svg+xml":
		usual = ".svg"
	case "audio/mpeg", "audio/mp3":
		usual = ".mp3"
	case "audio/wav", "audio/wave", "audio/x-wav":
		usual = ".wav"
	case "audio/mp4":
		usual = ".m4a"
	case "text/plain":
		usual = ".txt"
	case "text/markdown":
		usual = ".md"
	case "application/gzip", "application/x-gzip":
		usual = ".gz"
	case "image/png", "image/gif", "image/webp", "image/bmp", "image/tiff", "audio/ogg", "audio/flac", "audio/aac", "audio/webm",
		"video/mp4", "video/webm", "text/html", "text/csv", "text/xml", "application/xml", "application/json", "application/pdf", "application/zip":
		usual = "." + path.Base(mediaType)
	default:
		return system
	}
	return append([]string{usual}, system...)
}
