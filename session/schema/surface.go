package schema

import "mcpg/target/wire"

// InputSchema returns the schema of the arguments that an item of a surface takes.
func InputSchema(surface wire.Surface, item wire.JSON) wire.JSON {
	switch surface {
	case wire.Prompts:
		return PromptSchema(item)
	case wire.Templates:
		return TemplateSchema(item.Get(surface.Key).Str())
	}
	return item.Get("inputSchema")
}
