package tui

import (
	"mcpg/session/service"
	"mcpg/target/wire"
)

func newPromptsScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Prompts", op: service.OpGetPrompt, verb: "get", surfaces: []wire.Surface{wire.Prompts},
	})
}
