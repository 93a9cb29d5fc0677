package otlp

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"mcpg/target/base/version"
	"mcpg/target/wire"
)

// BatchBytes of spans, with one more and their resource, stay under the 1 MiB
// that the Collector's file receiver reads as a line.
const BatchBytes = 512 << 10

// Resource describes whose spans these are. As in OpenTelemetry's SDKs,
// OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES have the last word.
func (t Tracer) Resource() wire.JSON {
	values := map[string]string{
		"service.name": cmp.Or(t.Header.Agent, "mcpg-inspector"), "mcpg.recording.id": t.Header.ID, "mcpg.target": t.Header.Target.Name,
		"mcpg.run.id": t.Header.Run, "mcpg.server": t.Header.Server,
	}
	maps.Copy(values, pairsIn("OTEL_RESOURCE_ATTRIBUTES"))
	values["service.name"] = cmp.Or(os.Getenv("OTEL_SERVICE_NAME"), values["service.name"])
	var described attributes
	for _, key := range slices.Sorted(maps.Keys(values)) {
		described.text(key, values[key])
	}
	return wire.EmptyObject.With("attributes", wire.Marshal(described))
}

// Batch gathers spans into one export request. The zero value is empty.
type Batch struct {
	groups       []group
	Spans, Bytes int
}

type group struct {
	resource wire.JSON
	spans    []wire.JSON
}

// Add puts a span under its resource.
func (b *Batch) Add(resource, span wire.JSON) {
	at := slices.IndexFunc(b.groups, func(g group) bool { return g.resource == resource })
	if at < 0 {
		at = len(b.groups)
		b.groups = append(b.groups, group{resource: resource})
		b.Bytes += len(resource)
	}
	b.groups[at].spans = append(b.groups[at].spans, span)
	b.Spans++
	b.Bytes += len(span)
}

// JSON returns the request, on one line.
func (b *Batch) JSON() wire.JSON {
	scope := wire.EmptyObject.With("name", `"mcpg-inspector"`).With("version", wire.Quote(version.Name()))
	groups := make([]wire.JSON, len(b.groups))
	for i, g := range b.groups {
		groups[i] = `{"resource":` + g.resource + `,"scopeSpans":[{"scope":` + scope + `,"spans":` + wire.Array(g.spans) + `}]}`
	}
	return `{"resourceSpans":` + wire.Array(groups) + `}`
}
