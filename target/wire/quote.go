package wire

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// unescaped maps the byte after a backslash to the byte that the pair stands for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Quote returns text as a JSON string.
func Quote(text string) JSON {
	return JSON(AppendQuoted(make([]byte, 0, len(text)+2), strings.ToValidUTF8(text, "\uFFFD")))
}

// AppendQuoted appends text, which must be UTF-8, as a JSON string.
func AppendQuoted(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		n := plainLength(text)
		dst = append(dst, text[:n]...)
		if n == len(text) {
			return append(dst, '"')
		}
		c := text[n]
		switch c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
		text = text[n+1:]
	}
}

// unescape decodes the inside of a valid JSON string.
func unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		n := strings.IndexByte(text, '\\')
		if n < 0 || n == len(text)-1 {
			out.WriteString(text)
			return out.String()
		}
		out.WriteString(text[:n])
		text = text[n:]
		r, length := unicodeEscape(text)
		if length == 0 {
			out.WriteByte(unescaped[text[1]])
			text = text[2:]
			continue
		}
		out.WriteRune(r)
		text = text[length:]
	}
}

// unicodeEscape reads a leading \uXXXX, or the two of a surrogate pair. The length is 0 if there is none.
func unicodeEscape(text string) (r rune, length int) {
	const single = len(`\u0000`)
	high, ok := hexEscape(text)
	if !ok {
		return 0, 0
	}
	low, _ := hexEscape(text[single:])
	pair := utf16.DecodeRune(high, low)
	if pair != '\uFFFD' {
		return pair, 2 * single
	}
	return high, single
}

// hexEscape reads a leading \uXXXX.
func hexEscape(text string) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	code, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(code), err == nil
}
