package check

import (
	"strings"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// listing is what is kept of a list as its pages go by.
type listing struct {
	whole bool // it was seen from its first page
	probe bool
	names fingerprints
	// members and order fingerprint the items' keys, as a set and as a sequence.
	members, order uint64
	scope          wire.JSON
}

func (j *judge) page(r *request, surface wire.Surface, result wire.JSON) {
	sequel := func(cursor wire.JSON) string {
		return strings.Join([]string{r.Method, j.frame.Client, j.frame.Origin, string(cursor)}, " ")
	}
	cursor := r.Params.Get("cursor")
	list := j.paging[sequel(cursor)]
	delete(j.paging, sequel(cursor))
	if list == nil {
		list = &listing{whole: !cursor.Present(), probe: r.probe == probeList, scope: result.Get("cacheScope")}
	}
	scope := result.Get("cacheScope")
	if scope != list.scope {
		j.find(cacheHints, Fail, "the pages of %s have cacheScope %s and then %s", r.Method, quote(list.scope), quote(scope))
	}
	empty := true
	for item := range result.Get(surface.Field).Elements() {
		key := item.Get(surface.Key)
		fingerprint := key.Fingerprint()
		list.members = list.members + fingerprint
		list.order = list.order*31 + fingerprint
		empty = false
		if surface == wire.Tools {
			j.should(toolNames, !list.names.repeats(fingerprint), "two tools are called %s", quote(key))
			j.tool(item)
		}
		if surface == wire.Resources {
			j.noteListedResource(key.Str())
		}
	}
	if !empty {
		j.offers(surface.Capability, "items in "+r.Method)
	}
	next := result.Get("nextCursor")
	switch {
	case next.Present() && (next != `""` || j.modern()):
		const mostOpen = 1000
		if len(j.paging) == mostOpen {
			clear(j.paging)
		}
		j.paging[sequel(next)] = list
	case list.whole:
		j.compareListing(surface, list)
	}
}

// compareListing holds a whole list against the one before. Only probes follow
// each other closely enough to rule out that the list has really changed.
func (j *judge) compareListing(surface wire.Surface, list *listing) {
	before := j.listed[surface.Method]
	j.listed[surface.Method] = list
	if before == nil {
		return
	}
	if before.probe && list.probe {
		j.must(stableLists, before.members == list.members, "%s has other items on another connection", surface.Method)
	}
	if surface == wire.Tools && before.members == list.members && before.order != list.order {
		j.find(stableLists, Warn, "tools/list gives the same tools in another order")
	}
}

func (j *judge) tool(tool wire.JSON) {
	name := tool.Get("name").Str()
	input := tool.Get("inputSchema")
	j.tools[name] = tool
	if j.linted.repeats(wire.FingerprintMember(j.revision, tool.Fingerprint())) {
		return
	}
	j.must(inputSchema, input.Get("type").Str() == "object", "%s: the type of its inputSchema is %s", name, quote(input.Get("type")))
	odd := strings.ContainsFunc(name, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_.-", c)
	})
	j.should(toolNames, !odd && len(name) >= 1 && len(name) <= 128, "a tool is called %s", quote(tool.Get("name")))
	j.hold(portableSchemas)
	for _, problem := range schema.Pitfalls(input) {
		j.find(portableSchemas, Warn, "%s: %s", name, problem.Message)
	}
	_, err := schema.ParamHeaders(input, "")
	switch {
	case err == nil || masked(input):
	case j.modern():
		j.find(inputSchema, Fail, "%s: HTTP clients must drop the tool: %v", name, err)
	default:
		j.find(portableSchemas, Warn, "%s: from %s, HTTP clients drop the tool: %v", name, modern, err)
	}
	j.described(tool)
	j.noteLinkToPage(tool)
}
