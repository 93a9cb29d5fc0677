package tui

import (
	"mcpg/session"
	"mcpg/target/wire"
)

func newToolsScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Tools", op: "tools.call", verb: "call", surfaces: []session.Surface{session.Tools},
		params: namedParams, badge: effectBadge,
	})
}

func namedParams(it item, arguments wire.JSON) (wire.JSON, error) {
	return wire.EmptyObject.With("name", wire.Quote(it.name)).With("arguments", arguments), nil
}

func effectBadge(tool item) (short, long string) {
	effect := session.EffectOf(tool.definition)
	switch effect {
	case session.Destructive:
		return bad.paint("!"), bad.paint("! " + string(effect))
	case session.Unstated:
		return "", ""
	}
	return "", faint.paint(string(effect))
}
