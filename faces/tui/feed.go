package tui

import (
	"context"
	"slices"

	"mcpg/faces/display"
	"mcpg/session/analysis/filter"
	"mcpg/session/service"
)

// feedKind is what tells one long list from another.
type feedKind[Row any] struct {
	name, empty string
	// version changes when the rows may have.
	version func() string
	fetch   func(context.Context, service.Query) (service.Page[Row], error)
	// identify returns a row's number for Query.Around, and what changes when its detail does.
	identify func(Row) (id int, version string)
	heading  func(width int) string
	line     func(row Row, width int) string
	// detail runs in the background.
	detail func(context.Context, Row) (document, error)
	// rowActions may be nil.
	rowActions func(Row) []action
	// same is set for a library's list, whose rows change places instead of growing at the end.
	// It finds the row that the cursor was on, so that the cursor can stay with it.
	same func(was, now Row) bool
}

// feed is a screen with a growing, filtered list and the detail of one row. It
// holds a few screens of rows, however long the log is.
type feed[Row any] struct {
	*app
	feedKind[Row]
	list      list
	following bool
	filter    string
	around    int // the row to put the cursor on, once it is fetched
	anchor    int // the row that the person chose, which a half-typed filter may hide

	page    service.Page[Row]
	fetched feedVersion
	loading bool
	failure error

	text        pager
	textFor     detailVersion
	loadingText bool
	reading     bool // the detail has the focus
}

type feedVersion struct {
	epoch           int
	version, filter string
}

type detailVersion struct {
	id, epoch int
	version   string
}

func newFeed[Row any](a *app, kind feedKind[Row]) *feed[Row] {
	return &feed[Row]{app: a, feedKind: kind, following: kind.same == nil}
}

func (f *feed[Row]) title() string { return f.name }

func (f *feed[Row]) rowAt(index int) (row Row, ok bool) {
	index -= f.page.Offset
	if index < 0 || index >= len(f.page.Rows) {
		return row, false
	}
	return f.page.Rows[index], true
}

func (f *feed[Row]) refresh() {
	f.refreshRows()
	f.refreshText()
}

func (f *feed[Row]) refreshRows() {
	// Rows are fetched before the cursor reaches them, so scrolling never shows a gap.
	reach := clamp(f.height, 1, 240)
	version := feedVersion{f.epoch, f.version(), f.filter}
	coversAbove := f.page.Offset <= max(0, f.list.cursor-reach)
	coversBelow := f.page.Offset+len(f.page.Rows) >= min(f.page.Total, f.list.cursor+reach)
	complete := coversAbove && coversBelow && !f.page.Scanning && f.around == 0
	// A fetch that failed is tried again only when the version changes.
	upToDate := version == f.fetched && (complete || f.failure != nil)
	if f.loading || upToDate {
		return
	}
	query := service.Query{Filter: f.filter, Offset: max(0, f.list.cursor-2*reach), Limit: 4 * reach, Around: f.around}
	if f.following {
		query.Offset = -1
		query.Limit = 2 * reach
		query.Around = 0
	}
	f.fetched = version
	f.loading = true
	f.spawn(func(ctx context.Context) func() {
		page, err := f.fetch(ctx, query)
		return func() {
			f.loading = false
			f.failure = err
			if err == nil && query.Filter == f.filter {
				f.receive(page, query.Around)
			}
		}
	})
}

func (f *feed[Row]) receive(page service.Page[Row], around int) {
	was, had := f.rowAt(f.list.cursor)
	f.page = page
	f.list.count = page.Total
	if f.same != nil {
		at := slices.IndexFunc(page.Rows, func(row Row) bool { return had && f.same(was, row) })
		if at >= 0 {
			f.list.cursor = page.Offset + at
		}
	} else if f.following {
		f.list.cursor = page.Total - 1
		f.around = 0
	} else if around != 0 && around == f.around {
		at := slices.IndexFunc(page.Rows, func(row Row) bool {
			id, _ := f.identify(row)
			return id >= around
		})
		f.list.cursor = page.Offset + at
		if at < 0 {
			f.list.cursor = page.Total - 1
		}
		if at >= 0 || !page.Scanning {
			f.around = 0
		}
	}
	f.list.resize(page.Total)
}

func (f *feed[Row]) refreshText() {
	row, ok := f.rowAt(f.list.cursor)
	if !ok || f.loadingText {
		return
	}
	version := detailVersion{epoch: f.epoch}
	version.id, version.version = f.identify(row)
	if version == f.textFor {
		return
	}
	f.textFor = version
	f.loadingText = true
	f.spawn(func(ctx context.Context) func() {
		detail, err := f.detail(ctx, row)
		if err != nil {
			detail = document{problems: []string{err.Error()}}
		}
		return func() {
			f.loadingText = false
			f.text.show(detail)
		}
	})
}

// move pauses, unless it asks to go past the end.
func (f *feed[Row]) move(by int) {
	toTheEnd := by == allTheWay && f.same == nil
	f.following = toTheEnd || f.following && by > 0
	f.around = 0
	f.anchor = 0
	f.list.move(by)
}

func (f *feed[Row]) toggleFollowing() {
	f.following = !f.following
	if f.following {
		f.move(allTheWay)
	}
}

// goToTop goes to the first row, whichever that is when they have been fetched again.
func (f *feed[Row]) goToTop() {
	f.page.Rows = nil
	f.list.cursor = 0
	f.fetched = feedVersion{}
	f.reading = false
}

// jump puts the cursor on the row with an id, or the next that the filter shows.
func (f *feed[Row]) jump(id int) {
	f.following = false
	f.around = id
	f.anchor = id
}

// readDetail gives the detail the focus, and stops the list from moving under it.
func (f *feed[Row]) readDetail() {
	f.reading = true
	f.following = false
}

func (f *feed[Row]) language() (fields []filter.Field, hint string) {
	if f.same != nil {
		return filter.LibraryFields, "agent: server: verdict: decision: tool: since:7d -not words"
	}
	return filter.SessionFields, "tool: method: outcome: decision: dir: id: slower:200ms -not words"
}

// setFilter leaves the last good filter in force while another is half typed.
func (f *feed[Row]) setFilter(text string) error {
	fields, _ := f.language()
	if _, err := filter.Parse(text, fields); err != nil {
		return err
	}
	row, ok := f.rowAt(f.list.cursor)
	if ok && !f.following && f.anchor == 0 {
		f.anchor, _ = f.identify(row)
	}
	f.filter = text
	f.around = f.anchor
	return nil
}

// askFilter edits text, and goes back to first if that is dropped.
func (f *feed[Row]) askFilter(text, first string) {
	_, hint := f.language()
	f.ask(prompt{
		label: "filter", hint: hint,
		changed: func(text string) { _ = f.setFilter(text) }, // its error is shown on enter
		done: func(text string) {
			if err := f.setFilter(text); err != nil {
				f.askFilter(text, first)
				f.fail(err)
			}
		},
	}, text)
	f.prompt.first = first
}

func (f *feed[Row]) actions() []action {
	var own []action
	row, has := f.rowAt(f.list.cursor)
	if has && f.rowActions != nil {
		own = f.rowActions(row)
	}
	if f.reading {
		return slices.Concat([]action{on("esc left h", "back", func() { f.reading = false })}, own, f.text.actions(f.app))
	}
	if has {
		own = append(own, f.text.contentActions(f.app)...)
	}
	does := "follow"
	if f.following {
		does = "pause"
	}
	return slices.Concat([]action{
		on("enter right l", "open", f.readDetail).when(has),
		on("/", "filter", func() { f.askFilter(f.filter, f.filter) }),
		on("esc", "clear filter", func() { f.fail(f.setFilter("")) }).when(f.filter != ""),
		on("space f", does, f.toggleFollowing).when(f.same == nil),
	}, own, movementKeys(f.move, f.list.height))
}

func (f *feed[Row]) panes(area rect) []pane {
	if f.following {
		return f.panesWith(area, good.paint("following"))
	}
	return f.panesWith(area, notable.paint("paused"))
}

// panesWith returns the list and the detail, or else only a message. state goes in the title.
func (f *feed[Row]) panesWith(area rect, state string) []pane {
	title := joined(" · ", joined(" /", f.name, display.Line(f.filter)), state)
	if f.page.Scanning {
		title += " · searching…"
	}
	switch {
	case f.failure != nil && f.linkErr == nil:
		return []pane{message(area, title, f.failure.Error(), bad)}
	case f.page.Total == 0 && (f.page.Scanning || f.page.Rows == nil):
		return []pane{message(area, title, "Reading…", faint)}
	case f.page.Total == 0 && f.filter != "":
		return []pane{message(area, title, "Nothing matches.", faint)}
	case f.page.Total == 0:
		return []pane{message(area, title, f.empty, faint)}
	}
	first, second := area.listAndDetail(f.reading)
	width, _ := first.inner()
	rows := f.list.pane(first, f.heading(width-2), !f.reading, func(index, width int) string {
		if row, ok := f.rowAt(index); ok {
			return f.line(row, width)
		}
		return ""
	})
	choose := rows.click
	rows.title = title
	rows.scroll = func(notches int) { f.move(notches * wheelLines) }
	rows.click = func(line int) {
		f.reading = false
		f.following = false
		f.anchor = 0
		choose(line)
	}
	text := f.text.pane(second, f.reading)
	text.click = func(int) { f.readDetail() }
	return []pane{rows, text}
}
