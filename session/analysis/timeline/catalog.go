package timeline

import (
	"cmp"
	"slices"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// catalog is what the session had been told of the server's tools at some moment.
type catalog struct {
	tools map[string]*definition
	// listed holds the names in the last list, and complete says that it was read from first page to last.
	listed    map[string]bool
	fromStart bool
	complete  bool
	// checkedTo is the frame up to which no list_changed has been found since that list.
	checkedTo int32
	waiting   []calls.Call // lists, by the order of their answers
}

type definition struct {
	members map[string]uint64 // fingerprints
	effect  wire.Effect
	changed string // which members last changed, if any did
	hidden  string
}

// advance takes in the lists that were answered before a frame.
func (w *walker) advance(frame int32) error {
	c := &w.catalog
	for ; len(c.waiting) > 0 && c.waiting[0].Response.Frame < frame; c.waiting = c.waiting[1:] {
		list := c.waiting[0]
		request, err := w.log.Message(list.Request)
		if err != nil {
			return err
		}
		response, err := w.log.Message(list.Response)
		if err != nil {
			return err
		}
		firstPage := !request.Params.Get("cursor").Present()
		if w.judge != nil {
			w.judge.SawTools(response.Result, firstPage)
		}
		if firstPage {
			c.listed, c.fromStart = map[string]bool{}, true
		}
		c.complete, c.checkedTo = c.fromStart && response.Result.Get("nextCursor").Str() == "", list.Request.Frame
		for tool := range response.Result.Get("tools").Elements() {
			w.define(tool)
			w.provenance.discount(tool.Get("inputSchema"), list.Response.Frame)
		}
	}
	return nil
}

func (w *walker) define(tool wire.JSON) {
	name := strings.Clone(tool.Get("name").Str())
	now := &definition{members: map[string]uint64{}, effect: wire.EffectOf(tool)}
	for key, value := range tool.With("_meta", "").Members() {
		now.members[strings.Clone(key)] = value.Fingerprint()
	}
	Leaves(tool, func(path Path, leaf wire.JSON) {
		if hidden := cmp.Or(hiddenText(leaf.Str()), hiddenText(path.String())); hidden != "" && now.hidden == "" {
			now.hidden = "the tool's " + path.String() + " holds " + hidden
		}
	})
	before := w.catalog.tools[name]
	if now.hidden != "" && (before == nil || before.hidden == "") {
		w.summary.Findings = append(w.summary.Findings, Finding{FindingHiddenText, name, now.hidden})
	}
	if before != nil {
		changed := changedMembers(before.members, now.members)
		if now.changed = cmp.Or(changed, before.changed); changed != "" && before.changed == "" {
			w.summary.Findings = append(w.summary.Findings, Finding{FindingRedefined, name, redefinition(changed)})
		}
	}
	w.catalog.tools[name], w.catalog.listed[name] = now, true
}

func redefinition(members string) string {
	return "the tool's definition changed during the session: " + members
}

func changedMembers(before, now map[string]uint64) string {
	var changed []string
	for _, members := range []map[string]uint64{before, now} {
		for key := range members {
			if before[key] != now[key] {
				changed = append(changed, key)
			}
		}
	}
	slices.Sort(changed)
	return strings.Join(slices.Compact(changed), ", ")
}

// unlisted reports whether, at a frame, a complete and current list lacked a tool.
func (w *walker) unlisted(tool string, frame int32) (bool, error) {
	c := &w.catalog
	// Frames are searched for a change only now, as nearly every call is to a listed tool.
	for ; c.complete && !c.listed[tool] && c.checkedTo < frame; c.checkedTo++ {
		between, err := w.log.Frame(int(c.checkedTo))
		if err != nil {
			return false, err
		}
		if strings.Contains(between.Body, "list_changed") && slices.ContainsFunc(between.Messages(), func(m wire.Message) bool {
			return wire.Tools.ChangedBy(m.Method)
		}) {
			c.complete = false
		}
	}
	return c.complete && !c.listed[tool], nil
}
