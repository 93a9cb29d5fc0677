package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"mcpg/faces/display"
	"mcpg/session/service"
)

// tone is a meaning that text is coloured by. Colours come from the terminal's
// own palette, and none carries a meaning that the words do not.
type tone int

const (
	plain tone = iota
	faint
	strong
	accent
	good
	bad
	notable
	selected
)

func (t tone) paint(text string) string {
	style := lipgloss.NewStyle()
	switch t {
	case plain:
		return text
	case faint:
		style = style.Faint(true)
	case strong:
		style = style.Bold(true)
	case accent:
		style = style.Foreground(lipgloss.Cyan)
	case good:
		style = style.Foreground(lipgloss.Green)
	case bad:
		style = style.Foreground(lipgloss.Red)
	case notable:
		style = style.Foreground(lipgloss.Magenta)
	case selected:
		style = style.Reverse(true)
	}
	return style.Render(text)
}

// onLight makes the accent blue, as most palettes' cyan is too pale for text on white.
var onLight = strings.NewReplacer(
	ansi.Style{}.ForegroundColor(lipgloss.Cyan).String(), ansi.Style{}.ForegroundColor(lipgloss.Blue).String())

// wrap makes text from anywhere safe, breaks it into lines, and paints them.
func (t tone) wrap(text string, width int) []string {
	if text == "" {
		return nil
	}
	var lines []string
	for line := range strings.SplitSeq(display.Safe(text), "\n") {
		for _, part := range breakLine(expandTabs(line), width) {
			lines = append(lines, t.paint(part))
		}
	}
	return lines
}

// expandTabs keeps columns in line, as a terminal would.
func expandTabs(line string) string {
	const stop = 8
	cells := strings.Split(line, "\t")
	for i, cell := range cells[:len(cells)-1] {
		cells[i] += strings.Repeat(" ", stop-widthOf(cell)%stop)
	}
	return strings.Join(cells, "")
}

// firstColumn is a line's indent, or a label that is padded to line up what follows it.
var firstColumn = regexp.MustCompile(`^(?:[a-z]{1,8}  +| *)`)

// breakLine wraps a safe line at spaces where it can, and hangs the rest under its start.
func breakLine(line string, width int) []string {
	if len(line) <= width {
		return []string{line}
	}
	lead := firstColumn.FindString(line)
	text := line[len(lead):]
	most := max(width, 0) / 2
	if len(lead) > most {
		lead = line[:min(most, len(line)-len(strings.TrimLeft(line, " ")))]
		text = strings.TrimLeft(line, " ")
	}
	parts := indented(strings.Split(ansi.Wrap(text, max(width-len(lead), 2), ""), "\n"), len(lead))
	parts[0] = lead + parts[0][len(lead):]
	return parts
}

func widthOf(text string) int { return ansi.StringWidth(text) }

// fit cuts or pads a line to exactly a width.
func fit(line string, width int) string {
	if width <= 0 {
		return ""
	}
	has := widthOf(line)
	if has > width {
		line = ansi.Truncate(line, width, "…")
		has = widthOf(line)
	}
	return line + strings.Repeat(" ", max(0, width-has))
}

// shorten cuts a line that is wider than width.
func shorten(line string, width int) string { return fit(line, min(widthOf(line), width)) }

func fitRight(text string, width int) string {
	return strings.Repeat(" ", max(0, width-widthOf(text))) + text
}

// spread puts right at the end of a line, and cuts left to make room.
func spread(left, right string, width int) string {
	if right == "" {
		return fit(left, width)
	}
	return fit(fit(left, width-widthOf(right)-1)+" "+right, width)
}

// joined leaves out the empty parts.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

func clamp(n, least, most int) int { return max(least, min(n, most)) }

func clock(ms int64, width int) string {
	if width >= 110 {
		return time.UnixMilli(ms).Format("15:04:05.000")
	}
	return time.UnixMilli(ms).Format(time.TimeOnly)
}

func latency(ms *float64) string {
	if ms == nil {
		return ""
	}
	return display.Milliseconds(*ms)
}

// facts lines up names and values, and leaves out the empty values.
func facts(pairs ...string) string {
	var lines []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			lines = append(lines, fmt.Sprintf("%-9s %s", pair[0], display.Line(pair[1])))
		}
	}
	return strings.Join(lines, "\n")
}

// outcomeCell words a call's outcome in ten columns.
func outcomeCell(outcome string) string {
	status := service.Status(outcome)
	word := display.Status(status)
	switch status {
	case service.StatusInputRequired:
		word = "asks"
	case service.StatusProtocolError:
		word = "rpc error"
	case service.StatusTransportError:
		word = "transport"
	case service.StatusAuthRequired:
		word = "sign in"
	default:
	}
	return statusTone(status).paint(word)
}

// keepEnd cuts the start off a text that is wider than width.
func keepEnd(text string, width int) string {
	return ansi.TruncateLeft(text, widthOf(text)-width+1, "…")
}
