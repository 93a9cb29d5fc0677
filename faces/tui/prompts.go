package tui

import "mcpg/target/wire"

func newPromptsScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Prompts", op: "prompts.get", verb: "get", surfaces: []wire.Surface{wire.Prompts},
	})
}
