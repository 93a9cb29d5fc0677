package tui

import "mcpg/session"

func newToolsScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Tools", op: "tools.call", verb: "call", surfaces: []session.Surface{session.Tools}, badge: effectBadge,
	})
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
