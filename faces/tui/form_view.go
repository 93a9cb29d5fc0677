package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/faces/display"
	"mcpg/session/schema"
	"mcpg/target/wire"
)

// formLayout is a form as lines.
type formLayout struct {
	lines  []string
	starts []int // the first line of each row
	// caret and end are the caret's line, and the last line of its row.
	caret, end int
}

// layOut draws the form below an introduction.
func (f *form) layOut(intro []string, width int, focused bool) formLayout {
	f.current()
	out := formLayout{lines: slices.Clone(intro)}
	rows := f.rows()
	if f.brief {
		rows = rows[:len(rows)-1]
	}
	if len(intro) > 0 && len(rows) > 0 {
		out.lines = append(out.lines, "")
	}
	labels := 0
	for _, row := range rows {
		if row.set != nil {
			labels = max(labels, min(widthOf(row.name())+2, width*2/5))
		}
	}
	unplaced := slices.Clone(f.problems)
	for i, row := range rows {
		if row.kind == submitRow {
			for _, problem := range unplaced {
				out.lines = append(out.lines, bad.wrap(problem.Message, width)...)
			}
		}
		active := focused && i == f.cursor
		lines, caret := f.drawRow(row, labels, width, active)
		unplaced = slices.DeleteFunc(unplaced, func(problem schema.Problem) bool {
			here := row.set != nil && row.path == problem.Path
			if here {
				lines = append(lines, indented(bad.wrap(problem.Message, width-4), 4)...)
			}
			return here
		})
		out.starts = append(out.starts, len(out.lines))
		if active {
			out.caret = len(out.lines) + caret
			out.end = len(out.lines) + len(lines) - 1
		}
		out.lines = append(out.lines, lines...)
	}
	return out
}

func (f *form) pane(area rect, title string, intro []string, focused bool) pane {
	width, height := area.inner()
	out := f.layOut(intro, width, focused)
	if focused {
		if f.cursor == 0 {
			f.top = 0
		}
		f.top = min(max(f.top, out.end-height+1), out.caret)
	}
	f.top = clamp(f.top, 0, len(out.lines)-height)
	p := pane{rect: area, title: title, focused: focused, lines: out.lines[f.top:], scroll: f.move}
	if !focused {
		p.scroll = func(notches int) { f.top += notches * wheelLines }
	}
	below := len(out.lines) - f.top - height
	if below > 0 {
		p.note = fmt.Sprintf("↓ %d more", below)
	}
	p.click = func(line int) {
		after, _ := slices.BinarySearch(out.starts, f.top+line+1)
		f.cursor = max(after-1, 0)
	}
	return p
}

func indented(lines []string, by int) []string {
	for i := range lines {
		lines[i] = strings.Repeat(" ", by) + lines[i]
	}
	return lines
}

func (r formRow) name() string {
	name := strings.Repeat("  ", max(r.depth, 0)) + display.Line(r.label)
	if r.field.Required {
		name += "*"
	}
	return name
}

func (f *form) drawRow(row formRow, labels, width int, active bool) (lines []string, caret int) {
	marker := "  "
	label := plain
	if active {
		marker = accent.paint("› ")
		label = strong
	}
	margin := strings.Repeat("  ", max(row.depth, 0))
	switch row.kind {
	case submitRow:
		if active {
			label = selected
		}
		return []string{marker + label.paint("[ "+row.label+" ]")}, 0
	case addRow:
		return []string{marker + label.paint(row.name())}, 0
	case tickRow:
		box := "[ ] "
		if row.ticked {
			box = "[x] "
		}
		return []string{marker + margin + label.paint(box+display.Line(row.label))}, 0
	}
	if row.depth < 0 {
		labels = 0
	}
	lines, caret = f.drawValue(row, width-labels-2, active)
	lines = append([]string{marker + label.paint(fit(row.name(), labels-1)) + fit("", min(labels, 1)) + lines[0]}, indented(lines[1:], labels+2)...)
	if row.depth < 0 || f.brief {
		return lines, caret
	}
	about := cmp.Or(row.field.Description, row.field.Title)
	if active {
		about = joined(" · ", about, strings.Join(row.field.Hints, ", "))
		return append(lines, indented(faint.wrap(about, width-len(margin)-4), len(margin)+4)...), caret
	}
	if about != "" {
		lines = append(lines, margin+"    "+faint.paint(display.Line(wire.Clip(about, 4*width))))
	}
	return lines, caret
}

func (f *form) drawValue(row formRow, width int, active bool) (lines []string, caret int) {
	state := row.state
	switch {
	case row.kind == textRow && active:
		lines, caret = f.input.draw(width, row.field.Secret)
		if state.Text == "" {
			lines[0] += row.placeholder()
		}
		return lines, caret
	case row.kind == textRow && state.Text != "" && row.field.Secret:
		return []string{"••••••••"}, 0
	case row.kind == textRow && state.Text != "" && row.depth < 0:
		return plain.wrap(wire.Clip(state.Text, 8<<10), width), 0
	case row.kind == textRow && state.Text != "":
		return []string{accent.paint(display.Line(strings.ReplaceAll(wire.Clip(state.Text, 4*width), "\n", "↵")))}, 0
	case (row.kind == choiceRow || row.kind == variantRow) && state.Mode != schema.ModeNull:
		return row.drawChoices(width, active), 0
	}
	return []string{row.placeholder()}, 0
}

// drawChoices shows all of a few choices while they are being picked from.
func (r formRow) drawChoices(width int, active bool) []string {
	const few = 12
	labels, picked := r.choices()
	if !active || len(labels) > few {
		if picked < 0 {
			return []string{r.placeholder()}
		}
		return []string{accent.paint("‹ " + display.Line(labels[picked]) + " ›")}
	}
	lines := []string{""}
	for i, label := range labels {
		option := "○ " + display.Line(label)
		if i == picked {
			option = accent.paint("● " + display.Line(label))
		}
		last := len(lines) - 1
		if lines[last] == "" || widthOf(lines[last])+widthOf(option)+2 <= width {
			lines[last] = joined("  ", lines[last], option)
		} else {
			lines = append(lines, option)
		}
	}
	return lines
}

// placeholder says what a field without text sends, or else what it takes.
func (r formRow) placeholder() string {
	field := r.field
	state := r.state
	switch {
	case state.Mode == schema.ModeNull:
		return accent.paint("null")
	case state.Mode != schema.ModeValue:
	case field.Control == schema.ControlText || field.Control == schema.ControlMultiline:
		return accent.paint(`""`)
	case field.Control == schema.ControlObject && len(state.Children) == 0:
		return accent.paint("{}")
	case r.kind == groupRow && field.Control != schema.ControlObject:
		return accent.paint(display.Count(len(state.Items), "item"))
	}
	takes := cmp.Or(field.Format, string(field.Control))
	labels, _ := r.choices()
	if r.kind != groupRow && len(labels) > 0 {
		takes = strings.Join(labels, " | ")
	}
	takes = "‹" + wire.Clip(takes, 400) + "›"
	if field.Default != "" {
		takes += " default " + wire.Clip(field.Default, 400)
	}
	return faint.paint(display.Line(takes))
}
