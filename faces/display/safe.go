// Package display words a server's data as text for a terminal. The verbs and
// the terminal UI share it.
package display

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"mcpg/target/base/invisible"
	"mcpg/target/wire"
)

// isTerminalControl reports whether a terminal would obey a character, not show it.
func isTerminalControl(r rune) bool {
	if r >= ' ' && r <= '~' {
		return false // most text, so tried first
	}
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

func escape(text, below256 string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isTerminalControl) {
		return text
	}
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		switch {
		case !isTerminalControl(r):
			out.WriteRune(r)
		case r < 256:
			fmt.Fprintf(&out, below256, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// Safe spells out control characters, so that a terminal shows them and does
// not obey them. Line breaks and tabs stay.
func Safe(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), `\x%02x`) }

// Line is Safe on one line, with runs of white space closed up and hidden characters spelled out.
func Line(text string) string { return Revealed(strings.Join(strings.Fields(text), " ")) }

// Revealed is Safe that also spells out the characters that a model reads and a person does not see.
func Revealed(text string) string { return Safe(invisible.Spell(text)) }

// JSONLine returns a value on one line that is safe for a terminal and means the same.
func JSONLine(value wire.JSON) string { return escape(string(value.Compact()), `\u%04x`) }

// Size words a number of bytes.
func Size(bytes int) string {
	size := float64(bytes)
	for _, unit := range []string{"kB", "MB", "GB"} {
		size /= 1000
		if bytes >= 1000 && (size < 999.95 || unit == "GB") {
			return fmt.Sprintf("%.1f %s", size, unit)
		}
	}
	return fmt.Sprintf("%d B", bytes)
}

// Duration words a length of time to about three digits.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Milliseconds is Duration for a number of them.
func Milliseconds(ms float64) string { return Duration(time.Duration(ms * float64(time.Millisecond))) }

// Count words a number of things whose plural ends in s.
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
