package timeline

import (
	"cmp"
	"slices"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/log/links"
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

	// The tools/list calls that have not been read yet. answered is in the order of the answers.
	unanswered []calls.ID
	answered   []calls.Call
}

func newCatalog() catalog {
	return catalog{tools: map[string]*definition{}, listed: map[string]bool{}}
}

// definition is one listing of a tool. It never changes.
type definition struct {
	members map[string]uint64 // fingerprints
	effect  wire.Effect
	changed string // which members last changed, if any did
	hidden  string // describes hidden characters, if it has any
}

// collectLists lines up the tool lists that have been answered.
func (f *sessionFold) collectLists() {
	c := &f.catalog
	var unanswered []calls.ID
	for _, id := range c.unanswered {
		list := f.log.Call(id)
		switch list.Outcome {
		case calls.OK:
			c.answered = append(c.answered, list)
		case calls.Unanswered, calls.TransportError: // a broken stream may be resumed
			unanswered = append(unanswered, id)
		}
	}
	c.unanswered = unanswered
	slices.SortStableFunc(c.answered, func(a, b calls.Call) int { return cmp.Compare(a.Response.Frame, b.Response.Frame) })
}

// readListsBefore takes in the tool lists that were answered before a frame.
func (f *sessionFold) readListsBefore(frame int32) error {
	c := &f.catalog
	for len(c.answered) > 0 && c.answered[0].Response.Frame < frame {
		if err := f.readList(c.answered[0]); err != nil {
			return err
		}
		c.answered = c.answered[1:]
	}
	return nil
}

func (f *sessionFold) readList(list calls.Call) error {
	request, err := f.log.Message(list.Request)
	if err != nil {
		return err
	}
	response, err := f.log.Message(list.Response)
	if err != nil {
		return err
	}
	c := &f.catalog
	firstPage := !request.Params.Get("cursor").Present()
	if f.judge != nil {
		f.judge.SawTools(response.Result, firstPage)
	}
	if firstPage {
		c.listed = map[string]bool{}
		c.fromStart = true
	}
	c.complete = c.fromStart && response.Result.Get("nextCursor").Str() == ""
	c.checkedTo = list.Request.Frame
	for tool := range response.Result.Get("tools").Elements() {
		for _, finding := range c.define(tool) {
			finding.Server = f.summary.serverKey(f.origin.Server)
			f.summary.Findings = append(f.summary.Findings, finding)
		}
		f.links.offer(tool.Get("inputSchema"), f.momentOf(list.Response.Frame, list.EndMicros))
	}
	return nil
}

// define takes in a listed tool, and returns what is newly suspect about it.
func (c *catalog) define(tool wire.JSON) (findings []Finding) {
	name := strings.Clone(tool.Get("name").Str())
	now := &definition{members: map[string]uint64{}, effect: wire.EffectOf(tool), hidden: hiddenInTool(tool)}
	for key, value := range tool.Members() {
		if key != "_meta" {
			now.members[strings.Clone(key)] = value.Fingerprint()
		}
	}
	before := c.tools[name]
	if now.hidden != "" && (before == nil || before.hidden == "") {
		findings = append(findings, Finding{Finding: FindingHiddenText, Tool: name, Why: now.hidden})
	}
	if before != nil {
		changed := changedMembers(before.members, now.members)
		now.changed = cmp.Or(changed, before.changed)
		if changed != "" && before.changed == "" {
			findings = append(findings, Finding{Finding: FindingRedefined, Tool: name, Why: redefinition(changed)})
		}
	}
	c.tools[name] = now
	c.listed[name] = true
	return findings
}

// hiddenInTool describes the first hidden characters in a definition's keys and values, or returns "".
func hiddenInTool(tool wire.JSON) (description string) {
	var inKey string // the first that was met
	wire.Walker{
		Enter: func(_ int, key string, _ byte) bool {
			inKey = cmp.Or(inKey, hiddenText(key))
			return key != "_meta"
		},
		Leaf: func(path []string, leaf wire.JSON) {
			if description != "" {
				return
			}
			found := hiddenText(leaf.Str())
			if found == "" && inKey != "" {
				found = hiddenText(links.Path(path).String())
			}
			description = describeHidden("tool", path, found)
		},
	}.Walk(tool)
	if description == "" && inKey != "" {
		return "a name in the tool's definition holds " + inKey // it has no value to give its place by
	}
	return description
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
func (f *sessionFold) unlisted(tool string, frame int32) (bool, error) {
	c := &f.catalog
	if c.listed[tool] {
		return false, nil
	}
	// Frames are searched for a change only now, as nearly every call is to a listed tool.
	for ; c.complete && c.checkedTo < frame; c.checkedTo++ {
		between, err := f.log.Frame(int(c.checkedTo))
		if err != nil {
			return false, err
		}
		c.complete = !announcesNewTools(between)
	}
	return c.complete, nil
}

func announcesNewTools(frame wire.Frame) bool {
	changesTools := func(message wire.Message) bool { return wire.Tools.ChangedBy(message.Method) }
	// A recorder announces only that it hides more.
	return frame.Origin != wire.OriginProxy && strings.Contains(frame.Body, "list_changed") && slices.ContainsFunc(frame.Messages(), changesTools)
}
