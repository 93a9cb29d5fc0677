package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// document is something to read. Only its title must be safe already.
type document struct {
	title string
	// problems go above the text.
	problems []string
	readable string
	// raw, if set, is the other way to see it; rawIsJSON lets it be indented.
	raw       string
	rawIsJSON bool
	// attachments are the images, audio and blobs that readable only names.
	attachments []service.Attachment
}

// previewBytes is how much of a document is shown. Copying and saving take it all.
const previewBytes = 256 << 10

// pager scrolls and searches a document.
type pager struct {
	document
	// extraActions are keys that go with this document, when it is shown over a screen.
	extraActions []action

	showRaw      bool
	lines        []string // wrapped to width; nil when stale
	problemLines int      // how many of them are problems
	width        int
	top, height  int
	searchText   string
	found        int // the line of the last match
}

func (p *pager) show(d document) {
	p.replace(d)
	p.top = 0
}

// replace shows a newer state of the same document, at the same place.
func (p *pager) replace(d document) {
	p.document = d
	p.lines = nil
}

func (p *pager) toggleRaw() {
	p.showRaw = !p.showRaw
	p.show(p.document)
}

// update is show, unless that would only lose the place.
func (p *pager) update(d document) {
	if d.title != p.title || d.readable != p.readable || d.raw != p.raw || !slices.Equal(d.problems, p.problems) {
		p.show(d)
	}
}

func (p *pager) isRaw() bool { return p.showRaw && p.raw != "" }

// savesBytes reports whether S saves the attachments, in place of the text that names them.
func (p *pager) savesBytes() bool { return len(p.attachments) > 0 && !p.isRaw() }

func (p *pager) whole() string {
	if !p.isRaw() {
		return p.readable
	}
	if p.rawIsJSON {
		return wire.JSON(p.raw).Indent()
	}
	return p.raw
}

func (p *pager) layOut(width int) {
	if p.lines != nil && p.width == width {
		return
	}
	p.width = width
	p.lines = append([]string{}, plain.wrap(strings.Join(p.problems, "\n"), width)...)
	p.problemLines = len(p.lines)
	text := p.whole()
	if len(text) > previewBytes {
		key := "S"
		if p.savesBytes() {
			key = "T"
		}
		text = wire.Clip(text, previewBytes) + "\n\n[The start of " + display.Size(len(text)) + ". " + key + " saves all of it.]"
	}
	p.lines = append(p.lines, plain.wrap(text, width)...)
}

func (p *pager) move(by int) { p.top = clamp(p.top+by, 0, len(p.lines)-p.height) }

func (p *pager) seek(step int) bool {
	searchText := strings.ToLower(p.searchText)
	for range p.lines {
		p.found = (p.found + step + len(p.lines)) % len(p.lines)
		if strings.Contains(strings.ToLower(p.lines[p.found]), searchText) {
			p.top = p.found - p.height/3
			return true
		}
	}
	return false
}

// contentActions apply also while the pager is only beside what has the focus.
func (p *pager) contentActions(a *app) []action {
	other := "raw"
	has := p.readable != "" || p.raw != ""
	if p.showRaw {
		other = "readable"
	}
	return []action{
		on("r", other, p.toggleRaw).when(p.raw != ""),
		on("y", "copy", func() { a.copy(p.whole()) }).when(has),
		on("S", "save the text to a file", func() { a.saveText(p.whole()) }).when(has && !p.savesBytes()).helpOnly(),
		on("S", "save the file", func() { a.saveAttachments(p.attachments) }).when(p.savesBytes()),
		on("T", "save the text to a file", func() { a.saveText(p.whole()) }).when(p.savesBytes()).helpOnly(),
		on("J", "scroll the text down", func() { p.move(wheelLines) }).when(has).helpOnly(),
		on("K", "scroll the text up", func() { p.move(-wheelLines) }).when(has).helpOnly(),
	}
}

func (p *pager) actions(a *app) []action {
	seek := func(step int) {
		if p.searchText != "" && !p.seek(step) {
			a.warn("Not found: " + p.searchText)
		}
	}
	find := prompt{label: "find", done: func(text string) {
		p.searchText = text
		p.found = p.top - 1
		seek(1)
	}}
	return append(append(p.contentActions(a),
		on("/", "find", func() { a.ask(find, "") }),
		on("n", "next", func() { seek(1) }).when(p.searchText != ""),
		on("N", "previous match", func() { seek(-1) }).when(p.searchText != "").helpOnly(),
	), movementKeys(p.move, p.height)...)
}

const wheelLines = 3

func (p *pager) pane(area rect, focused bool) pane {
	width, height := area.inner()
	p.layOut(width)
	p.height = height
	p.move(0)
	end := min(len(p.lines), p.top+height)
	drawn := pane{rect: area, title: p.title, focused: focused, scroll: func(notches int) { p.move(notches * wheelLines) }}
	for i := p.top; i < end; i++ {
		line := p.lines[i]
		switch {
		case p.searchText != "" && strings.Contains(strings.ToLower(line), strings.ToLower(p.searchText)):
			drawn.lines = append(drawn.lines, selected.paint(line))
		case i < p.problemLines:
			drawn.lines = append(drawn.lines, bad.paint(line))
		default:
			drawn.lines = append(drawn.lines, paintKey(line))
		}
	}
	if len(p.lines) > height {
		drawn.note = fmt.Sprintf("%d–%d of %d", p.top+1, end, len(p.lines))
	}
	if p.isRaw() {
		drawn.note = joined(" · ", "raw", drawn.note)
	}
	return drawn
}

// paintKey colours the key on a line of indented JSON.
func paintKey(line string) string {
	name, rest, found := strings.Cut(line, `":`)
	if found && strings.HasPrefix(strings.TrimLeft(name, " "), `"`) {
		return accent.paint(name+`"`) + ":" + rest
	}
	return line
}

// resultDocument words what an operation gave back.
func resultDocument(op string, result wire.JSON) document {
	readable := display.Result(service.MethodOf(op), result)
	return document{readable: cmp.Or(readable, "(no content)"), raw: string(result), rawIsJSON: true, attachments: service.Attachments(result, "")}
}
