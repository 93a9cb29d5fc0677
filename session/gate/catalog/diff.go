package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/session/schema"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Kind is what happened to an item.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// Change is one difference between two catalogs.
type Change struct {
	Surface  string `json:"surface"` // a list's name, or "server"
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Breaking bool   `json:"breaking"`
	Detail   string `json:"detail"`
}

// Report is the verdict on a catalog's changes.
type Report struct {
	OK      bool     `json:"ok"`
	Changes []Change `json:"changes"`
}

// Diff compares the lists that after covers. A breaking change fails it, or if strict, any.
func Diff(before, after Snapshot, strict bool) Report {
	d := differ{changes: []Change{}}
	for _, surface := range after.Surfaces() {
		d.list(surface, before.JSON.Get(surface.Field), after.JSON.Get(surface.Field))
	}
	if len(after.Surfaces()) == len(wire.Surfaces) {
		d.surface, d.name = "server", "instructions"
		d.field("instructions", before.JSON.Get("instructions"), after.JSON.Get("instructions"), false)
		d.name = "capabilities"
		d.capabilities("", before.JSON.Get("capabilities"), after.JSON.Get("capabilities"))
	}
	failing := slices.ContainsFunc(d.changes, func(change Change) bool { return change.Breaking || strict })
	return Report{OK: !failing, Changes: d.changes}
}

type differ struct {
	surface, name string // of the item being compared
	changes       []Change
}

func (d *differ) add(kind Kind, breaking bool, format string, args ...any) {
	d.changes = append(d.changes, Change{d.surface, d.name, kind, breaking, fmt.Sprintf(format, args...)})
}

// same takes a masked value on either side to equal what stands in its place.
func same(a, b wire.JSON) bool { return replay.Fits(a, b) || replay.Fits(b, a) }

func keysOf[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func (d *differ) list(surface wire.Surface, before, after wire.JSON) {
	index := func(list wire.JSON) map[string][]wire.JSON {
		items := map[string][]wire.JSON{}
		for item := range list.Elements() {
			key := withoutMarkerNumbers(item.Get(surface.Key).Text())
			items[key] = append(items[key], item)
		}
		return items
	}
	olds, news := index(before), index(after)
	noun := strings.TrimSuffix(surface.Name, "s")
	for _, name := range keysOf(olds, news) {
		d.surface, d.name = surface.Name, name
		was, is := olds[name], news[name]
		for i := range max(len(was), len(is)) {
			switch {
			case i >= len(is):
				d.add(Removed, len(is) == 0, "the %s was removed", noun)
			case i >= len(was):
				d.add(Added, false, "the %s is new", noun)
			case !same(was[i], is[i]):
				d.item(surface, was[i], is[i])
			}
		}
	}
}

func (d *differ) item(surface wire.Surface, before, after wire.JSON) {
	olds := maps.Collect(before.Members())
	news := maps.Collect(after.Members())
	for _, key := range keysOf(olds, news) {
		was, is, count := olds[key], news[key], len(d.changes)
		switch {
		case same(was, is):
			continue
		case key == "inputSchema" && was.IsObject() && is.IsObject():
			d.schema("argument", "the input", was, is, schema.Input)
		case key == "arguments" && surface == wire.Prompts:
			d.schema("argument", "the input", schema.PromptSchema(before), schema.PromptSchema(after), schema.Input)
		case key == "outputSchema" && was.IsObject() && is.IsObject():
			d.schema("output field", "the output", was, is, schema.Output)
		case key == "annotations" && surface == wire.Tools:
			d.annotations(before, after)
		case key == "execution":
			support := is.Get("taskSupport").Str()
			wasRequired := was.Get("taskSupport").Str() == "required"
			d.field(key, was, is, support == "required" && !wasRequired || wasRequired && support != "required" && support != "optional")
		default:
			d.field(key, was, is, (key == "outputSchema" || key == "mimeType" || key == "inputSchema") && was.Present())
		}
		if len(d.changes) == count {
			d.add(Changed, false, "%s is written differently, and allows the same", key)
		}
	}
}

func (d *differ) schema(part, whole string, before, after wire.JSON, flow schema.Flow) {
	for _, difference := range schema.Compare(before, after, flow) {
		subject := whole
		if difference.Path != "" {
			subject = part + " " + difference.Path
		}
		d.add(Changed, difference.Breaking, "%s %s", subject, difference.Detail)
	}
}

func (d *differ) field(name string, was, is wire.JSON, breaking bool) {
	const shown = 160
	switch {
	case same(was, is):
	case was == "":
		d.add(Changed, breaking, "%s was added: %s", name, wire.Clip(string(is), shown))
	case is == "":
		d.add(Changed, breaking, "%s was removed", name)
	default:
		from, to := wire.Contrast(string(was), string(is), shown)
		d.add(Changed, breaking, "%s changed from %s to %s", name, from, to)
	}
}

func (d *differ) annotations(before, after wire.JSON) {
	was, is := wire.EffectOf(before), wire.EffectOf(after)
	if was == wire.ReadOnly && is != wire.ReadOnly {
		d.add(Changed, true, "the tool is no longer read-only")
		return
	}
	if was == wire.Additive && is != wire.Additive && is != wire.ReadOnly {
		d.add(Changed, true, "the tool may now be destructive")
		return
	}
	olds := maps.Collect(before.Get("annotations").Members())
	news := maps.Collect(after.Get("annotations").Members())
	for _, key := range keysOf(olds, news) {
		d.field("annotations."+key, olds[key], news[key], key == "idempotentHint" && olds[key].Bool() && is != wire.ReadOnly)
	}
}

// capabilities reports those that came or went. For a list's own, its items speak.
func (d *differ) capabilities(prefix string, before, after wire.JSON) {
	olds := maps.Collect(before.Members())
	news := maps.Collect(after.Members())
	for _, key := range keysOf(olds, news) {
		on := func(value wire.JSON) bool { return value.Present() && value != "false" }
		isList := prefix == "" && slices.ContainsFunc(wire.Surfaces, func(surface wire.Surface) bool { return surface.Capability == key })
		was, is := olds[key], news[key]
		switch {
		case on(was) && on(is):
			d.capabilities(prefix+key+".", was, is)
		case isList:
		case on(was):
			d.add(Removed, true, "the capability %s was removed", prefix+key)
		case on(is):
			d.add(Added, false, "the capability %s is new", prefix+key)
		}
	}
}

// withoutMarkerNumbers lets a key that holds a credential match across files, which number their markers apart.
func withoutMarkerNumbers(key string) string {
	for _, marker := range slices.Backward(redact.Markers(key)) {
		key = key[:marker.Start] + "[redacted]" + key[marker.End:]
	}
	return key
}
