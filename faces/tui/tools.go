package tui

import (
	"mcpg/session/service"
	"mcpg/target/wire"
)

func newToolsScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Tools", op: service.OpCallTool, verb: "call", surfaces: []wire.Surface{wire.Tools}, badge: effectBadge,
	})
}

func effectBadge(tool item) (short, long string) {
	effect := tool.Effect
	switch effect {
	case wire.Destructive:
		return bad.paint("!"), bad.paint("! " + string(effect))
	case wire.Unstated:
		return "", ""
	}
	return "", faint.paint(string(effect))
}
