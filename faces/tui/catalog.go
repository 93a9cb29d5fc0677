package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target/wire"
)

// item is a tool, resource, template or prompt.
type item struct {
	surface    wire.Surface
	name       string // what identifies it
	definition wire.JSON
}

// catalogKind is what tells the tools, resources and prompts screens apart.
type catalogKind struct {
	name, op, verb string
	surfaces       []wire.Surface
	// The rest may be nil. badge is a safe remark on an item, in its list and above its form.
	badge        func(item) (short, long string)
	extraActions func(*catalog) []action
}

type focus int

const (
	onList focus = iota
	onForm
	onText
)

// catalog is a screen with a list of what the server offers, and for each item a form and a result.
type catalog struct {
	*workspace
	catalogKind
	listed, shown []item
	// unlisted are items asked for by name that the server's list lacks.
	unlisted []item
	failure  error
	fetched  [2]int // the Catalog and epoch that listed is as of
	loading  bool
	// whenListed runs once the list is there.
	whenListed func()

	filter  string
	list    list
	benches map[string]*workbench
	focus   focus
	zoomed  bool
}

func newCatalog(w *workspace, kind catalogKind) *catalog {
	return &catalog{workspace: w, catalogKind: kind, fetched: [2]int{-1}, benches: map[string]*workbench{}}
}

func (c *catalog) title() string { return c.name }

func (c *catalog) refresh() {
	if stamp := [2]int{c.view.Catalog, c.epoch}; c.ready() && !c.loading && c.fetched != stamp {
		c.fetched, c.loading = stamp, true
		c.fetch()
	}
	if run := c.whenListed; run != nil && !c.loading {
		c.whenListed = nil
		run()
	}
}

func (c *catalog) fetch() {
	var names []string
	for _, surface := range c.surfaces {
		names = append(names, surface.Name)
	}
	c.spawn(func(ctx context.Context) func() {
		var items []item
		shelves, failure := c.target.Shelves(ctx, names)
		for _, shelf := range shelves {
			if failure == nil && shelf.Error != nil {
				failure = errors.New(shelf.Error.Message)
			}
			for _, it := range shelf.Items {
				items = append(items, item{c.surfaces[slices.Index(names, shelf.Surface)], it.Key, wire.JSON(it.Definition)})
			}
		}
		return func() {
			if c.loading, c.failure = false, failure; failure == nil || len(items) > 0 {
				c.listed = items
			}
			if c.sift(c.filter); len(c.shown) > 0 {
				c.fail(failure)
			}
		}
	})
}

// sift shows the items that have every word of the filter, and keeps the cursor on its item.
func (c *catalog) sift(filter string) {
	was, _ := c.selected()
	all := slices.Clone(c.listed)
	for _, extra := range c.unlisted {
		if !slices.ContainsFunc(c.listed, func(it item) bool { return it.name == extra.name }) {
			all = append(all, extra)
		}
	}
	// Those whose names match come before those that only mention the words.
	var named, described []item
	for _, it := range all {
		if hasWords(it.name, filter) {
			named = append(named, it)
		} else if hasWords(it.name+" "+it.definition.Get("name").Str()+" "+it.definition.Get("description").Str(), filter) {
			described = append(described, it)
		}
	}
	c.shown = append(named, described...)
	c.list.resize(len(c.shown))
	if narrowed := filter != c.filter && filter != ""; narrowed || !c.choose(was.name) {
		c.list.cursor, c.focus = 0, onList
	}
	c.filter = filter
}

func hasWords(text, words string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(text, word) })
}

func (c *catalog) choose(name string) bool {
	at := slices.IndexFunc(c.shown, func(it item) bool { return it.name == name })
	if at >= 0 {
		c.list.cursor = at
	}
	return at >= 0
}

func (c *catalog) selected() (item, bool) {
	if c.list.cursor >= len(c.shown) {
		return item{}, false
	}
	return c.shown[c.list.cursor], true
}

// reveal selects an item by name, listed or not, and returns its workbench.
func (c *catalog) reveal(name string) *workbench {
	if c.sift(""); !c.choose(name) {
		c.unlisted = append(c.unlisted, item{c.surfaces[0], name, wire.EmptyObject.With(c.surfaces[0].Key, wire.Quote(name))})
		c.sift("")
		c.choose(name)
	}
	return c.bench()
}

// recall puts an earlier call back in its form.
func (c *catalog) recall(name string, arguments wire.JSON) {
	c.show(c)
	c.whenListed = func() {
		c.reveal(name).form.load(arguments)
		c.focus = onForm
	}
}

func (c *catalog) typing() func(tea.Msg) {
	if b := c.bench(); b != nil && c.focus == onForm {
		return b.form.typing()
	}
	return nil
}

func (c *catalog) actions() []action {
	b := c.bench()
	if b != nil && c.focus == onForm {
		return b.form.actions(on("esc", "back", func() { c.focus = onList }))
	}
	var actions, extras []action
	if c.extraActions != nil {
		extras = c.extraActions(c)
	}
	if b != nil {
		if actions = b.actions(); c.focus == onText {
			return slices.Concat(actions, b.result.actions(c.app), extras)
		}
	}
	return slices.Concat([]action{
		on("enter", "sign in", c.diagnose.signIn.open).when(c.disconnected() && c.view.SignIn.Needed),
		on("enter", "connect", c.reconnect).when(c.disconnected() && !c.view.SignIn.Needed),
	}, actions, []action{
		on("esc", "clear filter", func() { c.sift("") }).when(c.filter != ""),
		on("/", "filter", func() { c.ask(prompt{label: "filter", changed: c.sift}, c.filter) }).when(b != nil || c.filter != ""),
	}, extras, []action{on("ctrl+r", "reload", func() { c.fetched[0] = -1 }).when(c.ready())}, c.list.actions())
}

func (c *catalog) disconnected() bool {
	return !c.ready() && c.view.Session.State != session.Connecting
}

// absence says why there is nothing to show.
func (c *catalog) absence() (string, tone) {
	things := strings.ToLower(c.name)
	switch state := c.view.Session; {
	case state.Error != nil && c.view.SignIn.Needed:
		return state.Error.Message + "\n\nPress enter to sign in here.", notable
	case state.Error != nil:
		return state.Error.Message + "\n\nPress enter to connect again. Wire and Logs show what happened.", bad
	case state.State == session.Connecting:
		return "Connecting to " + c.view.Address + "…", faint
	case state.State == session.Idle:
		return "Not connected. Press enter to connect to " + cmp.Or(c.view.Address, c.view.ID) + ".", faint
	case c.loading:
		return "Listing " + things + "…", faint
	case c.failure != nil:
		return c.failure.Error(), bad
	case c.filter != "":
		return "No " + things + " match " + c.filter + ".", faint
	}
	return "The server offers no " + things + ".", faint
}

func (c *catalog) panes(area rect) []pane {
	b := c.bench()
	if b == nil || c.disconnected() && c.focus == onList {
		text, t := c.absence()
		return []pane{message(area, c.name, text, t)}
	}
	if c.zoomed && c.focus == onText {
		return []pane{b.resultPane(area)}
	}
	longest := 0
	for _, it := range c.listed {
		longest = max(longest, len(it.name)+2)
	}
	left, right := area.sidebar(longest)
	items := c.list.pane(left, "", c.focus == onList, c.row)
	items.title = joined(" /", c.name, display.Line(c.filter))
	items.scroll = func(by int) {
		c.focus = onList
		c.list.move(by)
	}
	return append([]pane{c.focusing(items, onList)}, b.panes(right)...)
}

// focusing makes a click on a pane also move the focus there.
func (c *catalog) focusing(p pane, to focus) pane {
	click := p.click
	p.click = func(line int) {
		if c.focus = to; click != nil {
			click(line)
		}
	}
	return p
}

func (c *catalog) row(index, width int) string {
	it, mark := c.shown[index], ""
	if c.badge != nil {
		mark, _ = c.badge(it)
	}
	if b := c.benches[it.name]; b != nil && b.cancel != nil {
		mark = notable.paint("◌")
	}
	name := display.Line(it.name)
	// URIs differ at their ends.
	if room := width - 2*widthOf(mark); it.surface.Capability == wire.Resources.Capability && widthOf(name) > room {
		name = keepEnd(name, room)
	}
	return spread(name, mark, width)
}
