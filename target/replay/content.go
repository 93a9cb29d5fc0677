package replay

import (
	"fmt"
	"slices"

	"mcpg/target/wire"
)

// The first revisions that have each kind of content.
const (
	firstWithAudio      = "2025-03-26"
	firstWithLinks      = "2025-06-18"
	firstWithStructured = "2025-06-18"
)

// contentFor rewords the parts of a result that a client of another revision
// would refuse, or would overlook.
func contentFor(revision, method string, result wire.JSON) wire.JSON {
	switch method {
	case "tools/list":
		return mapList(result, "tools", func(tool wire.JSON) wire.JSON { return toolFor(revision, tool) })
	case "tools/call", "tasks/result":
		return toolResultFor(revision, result)
	case "prompts/get":
		return mapList(result, "messages", func(message wire.JSON) wire.JSON {
			return message.With("content", blockFor(revision, message.Get("content")))
		})
	}
	return result
}

// mapList changes each object of the array under a key, if there is one.
func mapList(object wire.JSON, key string, change func(wire.JSON) wire.JSON) wire.JSON {
	list := object.Get(key)
	if !list.IsArray() {
		return object
	}
	items := slices.Collect(list.Elements())
	for i, item := range items {
		if item.IsObject() {
			items[i] = change(item)
		}
	}
	return object.With(key, wire.Array(items))
}

func toolFor(revision string, tool wire.JSON) wire.JSON {
	if revision != wire.LatestLegacy {
		tool = tool.With("execution", "") // only that revision has the caller ask for a task
	}
	if wire.IsModern(revision) {
		return tool
	}
	if tool.Get("outputSchema", "type").Str() != "object" {
		tool = tool.With("outputSchema", "")
	}
	for _, key := range []string{"inputSchema", "outputSchema"} {
		schema := tool.Get(key)
		if schema.Get("properties").IsObject() {
			tool = tool.With(key, schema.With("properties", withObjectSchemas(schema.Get("properties"))))
		}
	}
	return tool
}

// withObjectSchemas spells the schemas true and false as objects, which the older era requires of a tool's properties.
func withObjectSchemas(properties wire.JSON) wire.JSON {
	for name, schema := range properties.Members() {
		switch schema {
		case "true":
			properties = properties.With(name, wire.EmptyObject)
		case "false":
			properties = properties.With(name, `{"not":{}}`)
		}
	}
	return properties
}

func toolResultFor(revision string, result wire.JSON) wire.JSON {
	if wire.IsModern(revision) {
		return result
	}
	result = mapList(result, "content", func(block wire.JSON) wire.JSON { return blockFor(revision, block) })
	structured := result.Get("structuredContent")
	if structured == "" || structured.IsObject() && revision >= firstWithStructured {
		return result
	}
	// The caller cannot read structuredContent, so the text must have it.
	if !structured.IsObject() {
		result = result.With("structuredContent", "")
	}
	blocks := slices.Collect(result.Get("content").Elements())
	repeats := func(block wire.JSON) bool {
		text := block.Get("text")
		value, err := wire.ParseJSON(text.Str())
		return text.Equal(structured) || err == nil && value.Equal(structured)
	}
	if slices.ContainsFunc(blocks, repeats) || structured == wire.Null && len(blocks) > 0 {
		return result
	}
	return result.With("content", wire.Array(append(blocks, textBlock(string(structured.Compact())))))
}

// blockFor turns a kind of content that a revision lacks into text.
func blockFor(revision string, block wire.JSON) wire.JSON {
	kind := block.Get("type").Str()
	switch {
	case kind == "resource_link" && revision < firstWithLinks:
		return textBlock(string(block.Compact()))
	case kind == "audio" && revision < firstWithAudio:
		return textBlock(fmt.Sprintf("[mcpg left out %s here, as revision %s has no audio]", block.Get("mimeType").Str(), revision))
	}
	return block
}

func textBlock(text string) wire.JSON {
	return wire.JSON(`{"type":"text"}`).With("text", wire.Quote(text))
}
