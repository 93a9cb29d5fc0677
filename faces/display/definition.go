package display

import (
	"fmt"
	"strings"

	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// DefinitionSize words a definition's size.
func DefinitionSize(size service.DefinitionSize) string {
	return fmt.Sprintf("%s, about %s", Size(size.Bytes), Count(size.EstimatedTokens, "token"))
}

// Definition words a tool, prompt, resource or template below its name:
// its whole description, and every argument. The text is Safe.
func Definition(surface wire.Surface, item wire.JSON) string {
	var sections []string
	description := strings.TrimSpace(item.Get("description").Str())
	if description != "" {
		sections = append(sections, Revealed(description))
	}
	switch surface {
	case wire.Tools:
		sections = append(sections, outline("Arguments", item.Get("inputSchema")))
		output := item.Get("outputSchema")
		if output.IsObject() {
			sections = append(sections, outline("Structured result", output))
		}
	case wire.Prompts, wire.Templates:
		// Their schemas take any other string too, which is not something that the server said.
		arguments := schema.InputSchema(surface, item).With("additionalProperties", "")
		sections = append(sections, outline("Arguments", arguments))
	}
	var facts []string
	for key, value := range item.Members() {
		switch key {
		case surface.Key, "description", "inputSchema", "outputSchema", "arguments":
		default:
			facts = append(facts, Line(key+": "+wire.Clip(value.Compact().Text(), 300)))
		}
	}
	facts = append(facts, "Definition: "+DefinitionSize(service.SizeOf(surface, item))+" (an estimate)")
	return strings.Join(append(sections, strings.Join(facts, "\n")), "\n\n")
}

func outline(heading string, objectSchema wire.JSON) string {
	parameters, complete := schema.Outline(objectSchema)
	if len(parameters) == 0 && complete {
		return heading + ": none listed"
	}
	lines := appendParameters([]string{heading + ":"}, parameters, "  ")
	if !complete {
		lines = append(lines, "  The schema is too large to show whole here; --json has all of it.")
	}
	return strings.Join(lines, "\n")
}

func appendParameters(lines []string, parameters []schema.Parameter, indent string) []string {
	for _, p := range parameters {
		facts := []string{p.Type}
		if p.Required {
			facts = append(facts, "required")
		}
		facts = append(facts, p.Notes...)
		headline := Line(strings.Join(facts, ", "))
		if p.Path != "" {
			headline = Line(p.Path) + ": " + headline
		}
		lines = append(lines, indent+headline)
		for line := range strings.Lines(Revealed(p.Description)) {
			lines = append(lines, strings.TrimRight(indent+"    "+line, " \n"))
		}
		lines = appendParameters(lines, p.Parts, indent+"  ")
	}
	return lines
}
