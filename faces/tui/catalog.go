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
	"mcpg/session/service"
	"mcpg/target/wire"
)

// item is a tool, resource, template or prompt.
type item struct {
	service.Item
	surface wire.Surface
}

func (it item) definition() wire.JSON { return wire.JSON(it.Definition) }

// catalogKind is what tells the tools, resources and prompts screens apart.
type catalogKind struct {
	name, op, verb string
	surfaces       []wire.Surface
	// The rest may be nil. badge is a safe remark on an item, in its list and above its form.
	badge        func(item) (short, long string)
	extraActions func(*catalog) []action
}

// catalogVersion changes when the lists should be fetched again.
type catalogVersion struct{ catalog, epoch int }

var neverFetched = catalogVersion{catalog: -1}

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
	fetched  catalogVersion // of listed
	loading  bool
	// whenListed runs once the list is there.
	whenListed func()

	filter      string
	list        list
	workbenches map[string]*workbench
	focus       focus
	zoomed      bool
}

func newCatalog(w *workspace, kind catalogKind) *catalog {
	return &catalog{workspace: w, catalogKind: kind, fetched: neverFetched, workbenches: map[string]*workbench{}}
}

func (c *catalog) title() string { return c.name }

func (c *catalog) refresh() {
	current := catalogVersion{c.view.Catalog, c.epoch}
	if c.ready() && !c.loading && c.fetched != current {
		c.fetched = current
		c.loading = true
		c.fetch()
	}
	if c.whenListed != nil && !c.loading {
		waiting := c.whenListed
		c.whenListed = nil
		waiting()
	}
	c.followRunningCall()
}

func (c *catalog) fetch() {
	var names []string
	for _, surface := range c.surfaces {
		names = append(names, surface.Name)
	}
	c.spawn(func(ctx context.Context) func() {
		var items []item
		lists, failure := c.target.Catalog(ctx, service.CatalogQuery{Surfaces: names, Fresh: true})
		for _, list := range lists {
			if failure == nil && list.Error != nil {
				failure = errors.New(list.Error.Message)
			}
			surface := c.surfaces[slices.Index(names, list.Surface)]
			for _, listed := range list.Items {
				items = append(items, item{listed, surface})
			}
		}
		return func() { c.setItems(items, failure) }
	})
}

// setItems takes in a fetched list. One that failed altogether leaves the last list in place.
func (c *catalog) setItems(items []item, failure error) {
	c.loading = false
	c.failure = failure
	if failure == nil || len(items) > 0 {
		c.listed = items
	}
	c.search(c.filter)
	if len(c.shown) > 0 {
		c.fail(failure) // an empty screen shows the failure itself
	}
}

// search shows the items that match a filter, and keeps the cursor on its item.
func (c *catalog) search(filter string) {
	selected, _ := c.selected()
	all := slices.Clone(c.listed)
	for _, extra := range c.unlisted {
		if !slices.ContainsFunc(c.listed, func(it item) bool { return it.Key == extra.Key }) {
			all = append(all, extra)
		}
	}
	c.shown = service.SearchItems(all, filter)
	c.list.resize(len(c.shown))
	narrowed := filter != c.filter && filter != ""
	if narrowed || !c.choose(selected.Key) {
		c.list.cursor = 0
		c.focus = onList
	}
	c.filter = filter
}

// choose moves the cursor to an item, and reports whether that is shown.
func (c *catalog) choose(key string) bool {
	at := slices.IndexFunc(c.shown, func(it item) bool { return it.Key == key })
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

// reveal selects an item by its key, listed or not, and returns its workbench.
func (c *catalog) reveal(key string) *workbench {
	c.search("")
	if !c.choose(key) {
		surface := c.surfaces[0]
		definition := wire.EmptyObject.With(surface.Key, wire.Quote(key))
		c.unlisted = append(c.unlisted, item{service.Item{Key: key, Definition: string(definition)}, surface})
		c.search("")
		c.choose(key)
	}
	return c.workbench()
}

// recall puts a call of the history back in its form, and follows it if it is still running.
func (c *catalog) recall(call service.Outcome) {
	c.show(c)
	c.whenListed = func() {
		b := c.reveal(cmp.Or(call.Template, call.Subject))
		b.form.loadFromLog(call.Arguments)
		c.focus = onForm
		if call.Run != "" {
			b.follow(call.Run)
			c.focus = onText
		}
	}
}

func (c *catalog) typing() func(tea.Msg) {
	b := c.workbench()
	if b != nil && c.focus == onForm {
		return b.form.typing()
	}
	return nil
}

func (c *catalog) actions() []action {
	b := c.workbench()
	if b != nil && c.focus == onForm {
		return b.form.actions(on("esc", "back", func() { c.focus = onList }))
	}
	var actions, extras []action
	if c.extraActions != nil {
		extras = c.extraActions(c)
	}
	if b != nil {
		actions = b.actions()
		if c.focus == onText {
			return slices.Concat(actions, b.result.actions(c.app), extras)
		}
	}
	return slices.Concat([]action{
		on("enter", "sign in", c.diagnose.signIn.open).when(c.disconnected() && c.view.SignIn.Needed),
		on("enter", "connect", c.reconnect).when(c.disconnected() && !c.view.SignIn.Needed),
	}, actions, []action{
		on("esc", "clear filter", func() { c.search("") }).when(c.filter != ""),
		on("/", "filter", func() { c.ask(prompt{label: "filter", changed: c.search}, c.filter) }).when(b != nil || c.filter != ""),
	}, extras, []action{on("ctrl+r", "reload", func() { c.fetched = neverFetched }).when(c.ready())}, c.list.actions())
}

func (c *catalog) disconnected() bool {
	return !c.ready() && c.view.Session.State != session.Connecting
}

// absence says why there is nothing to show.
func (c *catalog) absence() (string, tone) {
	things := strings.ToLower(c.name)
	state := c.view.Session
	switch {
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
	b := c.workbench()
	if b == nil || c.disconnected() && c.focus == onList {
		text, t := c.absence()
		return []pane{message(area, c.name, text, t)}
	}
	if c.zoomed && c.focus == onText {
		return []pane{b.resultPane(area)}
	}
	longest := 0
	for _, it := range c.listed {
		longest = max(longest, len(it.Key)+2)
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
		c.focus = to
		if click != nil {
			click(line)
		}
	}
	return p
}

func (c *catalog) row(index, width int) string {
	it := c.shown[index]
	mark := ""
	if c.badge != nil {
		mark, _ = c.badge(it)
	}
	if it.Change != "" {
		mark = joined(" ", notable.paint(string(it.Change)), mark)
	}
	b := c.workbenches[it.Key]
	_, runs := c.runningCall(it)
	if runs || b != nil && b.running() {
		mark = notable.paint("◌")
	}
	name := display.Line(it.Key)
	// URIs differ at their ends.
	room := width - 2*widthOf(mark)
	if it.surface.Capability == wire.Resources.Capability && widthOf(name) > room {
		name = keepEnd(name, room)
	}
	return spread(name, mark, width)
}
