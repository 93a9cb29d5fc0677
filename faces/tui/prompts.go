package tui

import "mcpg/session"

func newPromptsScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Prompts", op: "prompts.get", verb: "get", surfaces: []session.Surface{session.Prompts},
	})
}
