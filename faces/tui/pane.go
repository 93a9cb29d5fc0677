package tui

import "strings"

type rect struct{ x, y, width, height int }

func (r rect) holds(x, y int) bool {
	return r.x <= x && x < r.x+r.width && r.y <= y && y < r.y+r.height
}

// inner is the room within a pane's border and padding.
func (r rect) inner() (width, height int) { return max(r.width-4, 1), max(r.height-2, 1) }

func (r rect) splitLeft(width int) (left, right rect) {
	return rect{r.x, r.y, width, r.height}, rect{r.x + width, r.y, r.width - width, r.height}
}

func (r rect) splitTop(height int) (top, bottom rect) {
	return rect{r.x, r.y, r.width, height}, rect{r.x, r.y + height, r.width, r.height - height}
}

// sidebar splits off a list whose longest entry has the given width.
func (r rect) sidebar(longest int) (list, rest rect) {
	return r.splitLeft(clamp(longest+6, r.width/5, r.width*2/5))
}

// wideWindow is the width from which a list and its detail go side by side.
const wideWindow = 180

// listAndDetail gives the detail most of a narrow window while it is being read.
func (r rect) listAndDetail(reading bool) (list, detail rect) {
	switch {
	case r.width >= wideWindow:
		return r.splitLeft(r.width * 3 / 5)
	case reading:
		return r.splitTop(min(max(4, r.height/5), r.height-2))
	}
	return r.splitTop(r.height * 3 / 5)
}

// pane is a titled box of lines, which are already safe. A screen's panes tile
// its area, and come in order from left to right.
type pane struct {
	rect
	title, note string // in the top and bottom borders
	focused     bool
	// bare leaves out the sides, so that the mouse can select lines without them.
	bare   bool
	lines  []string
	scroll func(notches int)
	click  func(line int)
	// slide takes the column at which the bottom border is clicked or dragged.
	slide func(x int)
}

func (p pane) draw(canvas []string) {
	if p.height < 2 {
		return
	}
	edge := faint
	heading := plain
	if p.focused {
		edge = accent
		heading = strong
	}
	label := func(text string, t tone) string {
		if text == "" {
			return ""
		}
		return " " + t.paint(shorten(text, p.width-6)) + " "
	}
	rule := func(beside string) string { return strings.Repeat("─", max(0, p.width-3-widthOf(beside))) }
	title := label(p.title, heading)
	note := label(p.note, plain)
	side := edge.paint("│")
	canvas[p.y] += edge.paint("╭─") + title + edge.paint(rule(title)+"╮")
	for i := range p.height - 2 {
		line := ""
		if i < len(p.lines) {
			line = p.lines[i]
		}
		if !p.bare {
			line = side + " " + fit(line, p.width-4) + " " + side
		}
		canvas[p.y+1+i] += line
	}
	canvas[p.y+p.height-1] += edge.paint("╰"+rule(note)) + note + edge.paint("─╯")
}

// message is a pane that only says something.
func message(area rect, title, text string, t tone) pane {
	width, _ := area.inner()
	return pane{rect: area, title: title, lines: t.wrap(text, width)}
}
