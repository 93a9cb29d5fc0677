package session

import (
	"slices"

	"mcpg/session/apps"
	"mcpg/target/wire"
)

// OptionalCapabilities are the names that Options.Without takes.
var OptionalCapabilities = []string{"sampling", "elicitation", "roots", "tasks", "apps"}

func (s *Session) offers(capability string) bool {
	return !slices.Contains(s.options.Without, capability) && !slices.Contains(s.holder().Without, capability)
}

// capabilities are what this client declares. Sampling and elicitation are unless they are
// turned off, so that a server shows the same tools whatever the stubs. Roots are only
// where they can be given: an empty list can lock a server out of every folder.
func (s *Session) capabilities(version string) wire.JSON {
	modern := wire.IsModern(version)
	declared := wire.EmptyObject
	if s.offers("sampling") {
		declared = declared.With("sampling", wire.EmptyObject)
	}
	switch {
	case !s.offers("roots"):
	case s.options.Browse && !modern:
		declared = declared.With("roots", `{"listChanged":true}`)
	case s.options.Browse || len(s.standingRoots()) > 0:
		declared = declared.With("roots", wire.EmptyObject)
	}
	extensions := wire.EmptyObject
	if modern && s.offers("tasks") {
		extensions = extensions.With("io.modelcontextprotocol/tasks", wire.EmptyObject)
	}
	if s.options.ShowsApps && s.offers("apps") {
		extensions = extensions.With(apps.Extension, `{"mimeTypes":["`+apps.MimeType+`"]}`)
	}
	if extensions != wire.EmptyObject {
		declared = declared.With("extensions", extensions)
	}
	switch {
	case !s.offers("elicitation"):
	case modern || version == wire.LatestLegacy:
		declared = declared.With("elicitation", `{"form":{},"url":{}}`)
	case version == "2025-06-18":
		declared = declared.With("elicitation", wire.EmptyObject)
	}
	return declared
}
