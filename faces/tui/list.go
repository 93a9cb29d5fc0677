package tui

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

// list is a cursor in rows that are kept elsewhere. Only those on screen are drawn.
type list struct {
	count, cursor int
	top, height   int
}

func (l *list) move(by int) { l.cursor = clamp(l.cursor+by, 0, l.count-1) }

// resize sets the number of rows, and scrolls the cursor into view.
func (l *list) resize(count int) {
	l.count = count
	l.move(0)
	height := max(l.height, 1)
	l.top = clamp(clamp(l.top, l.cursor-height+1, l.cursor), 0, count-height)
}

func (l *list) actions() []action { return movementKeys(l.move, l.height) }

// pane draws the rows under a heading, if that is not empty.
func (l *list) pane(area rect, heading string, focused bool, row func(index, width int) string) pane {
	width, height := area.inner()
	p := pane{rect: area, focused: focused, scroll: l.move}
	if heading != "" {
		p.lines = []string{faint.paint("  " + heading)}
	}
	above := len(p.lines)
	l.height = height - above
	l.resize(l.count)
	for index := l.top; index < min(l.count, l.top+l.height); index++ {
		line := row(index, width-2)
		switch {
		case index != l.cursor:
			line = "  " + line
		case focused:
			line = selected.paint(fit("› "+ansi.Strip(line), width))
		default:
			line = strong.paint("› " + ansi.Strip(line))
		}
		p.lines = append(p.lines, line)
	}
	if l.count > 0 {
		p.note = fmt.Sprintf("%d of %d", l.cursor+1, l.count)
	}
	p.click = func(line int) {
		line -= above
		if line >= 0 && line < l.height && l.top+line < l.count {
			l.cursor = l.top + line
		}
	}
	return p
}
