// Package catalog takes snapshots of all that a server offers, and says what
// changed between two and whether that breaks callers.
package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/pretty"

	"mcpg/session"
	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// What every snapshot begins with.
const (
	kind    = "mcpg-inspector-snapshot"
	version = 1
)

// Snapshot is a server's catalog, redacted, and sorted so that equal catalogs are equal text.
type Snapshot struct{ JSON wire.JSON }

// Take lists those of the surfaces that the server offers. A list that fails is an error.
func Take(ctx context.Context, s *session.Session, surfaces []wire.Surface) (Snapshot, error) {
	info := s.Status().Info
	document := wire.EmptyObject.With("kind", wire.Quote(kind)).With("version", wire.Marshal(version)).
		With("protocolVersion", wire.Quote(info.ProtocolVersion)).With("serverInfo", sorted(info.ServerInfo)).
		With("capabilities", sorted(info.Capabilities)).With("instructions", wire.Quote(info.Instructions))
	for _, surface := range surfaces {
		var items []wire.JSON
		var err error
		if slices.Contains(s.Offered(), surface) {
			items, err = s.List(ctx, surface)
		}
		switch {
		case err == nil, surface.Lacking(err):
		case fault.Is(err, fault.NotRecorded):
			return Snapshot{}, fmt.Errorf("%w; name the lists that it does hold with --only", err)
		default:
			return Snapshot{}, fmt.Errorf("cannot list %s: %w", surface.Name, err)
		}
		ordered := make([]wire.JSON, len(items))
		for i, item := range items {
			ordered[i] = sorted(item)
		}
		slices.SortFunc(ordered, func(a, b wire.JSON) int {
			return cmp.Or(strings.Compare(a.Get(surface.Key).Text(), b.Get(surface.Key).Text()), cmp.Compare(a, b))
		})
		document = document.With(surface.Field, wire.Array(ordered))
	}
	return Snapshot{s.Redact(document)}, nil
}

// sorted orders an object's keys, at every depth, and spells strings one way.
func sorted(value wire.JSON) wire.JSON {
	switch {
	case value.IsString():
		return wire.Quote(value.Str())
	case value.IsArray():
		var elements []wire.JSON
		for element := range value.Elements() {
			elements = append(elements, sorted(element))
		}
		return wire.Array(elements)
	case value.IsObject():
		members := maps.Collect(value.Members())
		var object wire.Object
		for _, key := range slices.Sorted(maps.Keys(members)) {
			object.Add(key, sorted(members[key]))
		}
		return object.JSON()
	}
	return value
}

// Indent spreads a snapshot's JSON over lines, one value on each, for version control.
func Indent(text string) string {
	return strings.TrimSpace(string(pretty.PrettyOptions([]byte(text), &pretty.Options{Indent: "  "})))
}

// Read loads a snapshot from a file.
func Read(path string) (Snapshot, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Snapshot{}, err
	}
	document, err := wire.ParseJSON(text)
	switch {
	case err != nil:
		return Snapshot{}, fmt.Errorf("%s is not a snapshot or a recording: %w", path, err)
	case document.Get("kind").Str() != kind:
		return Snapshot{}, fmt.Errorf(`%s is not a snapshot: it lacks "kind":%q; make one with the snapshot verb`, path, kind)
	case document.Get("version").Int() > version:
		return Snapshot{}, fmt.Errorf("%s is a snapshot of version %s, and this mcpg reads up to version %d; upgrade mcpg", path, document.Get("version"), version)
	}
	snapshot := Snapshot{document.Compact()}
	for _, surface := range snapshot.Surfaces() {
		if !document.Get(surface.Field).IsArray() {
			return Snapshot{}, fmt.Errorf("%s is damaged: %q is not an array", path, surface.Field)
		}
	}
	if len(snapshot.Surfaces()) == 0 {
		return Snapshot{}, fmt.Errorf("%s is damaged: it holds no list", path)
	}
	return snapshot, nil
}

// Surfaces returns the lists that the snapshot covers.
func (s Snapshot) Surfaces() []wire.Surface {
	return slices.DeleteFunc(slices.Clone(wire.Surfaces), func(surface wire.Surface) bool { return s.JSON.Get(surface.Field) == "" })
}

// Choose returns the surfaces with the given names, or all if there are none.
func Choose(names []string) ([]wire.Surface, error) {
	for _, name := range names {
		if !slices.ContainsFunc(wire.Surfaces, func(surface wire.Surface) bool { return surface.Name == name }) {
			return nil, fmt.Errorf("--only takes tools, resources, templates or prompts, not %q", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(wire.Surfaces), func(surface wire.Surface) bool {
		return len(names) > 0 && !slices.Contains(names, surface.Name)
	}), nil
}
