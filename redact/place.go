package redact

// A place is a position in a JSON-RPC message, as far as redaction cares.
type place uint8

const (
	elsewhere place = iota
	inMessage       // or in a batch
	inParams
	inMeta
	inResult
	inTask
	inListing // result.tools or result.prompts, or an item there
)

// child returns the place of the container under key.
func (p place) child(key string) place {
	switch {
	case p == inMessage && key == "params":
		return inParams
	case p == inMessage && key == "result":
		return inResult
	case p == inParams && key == "_meta":
		return inMeta
	case p == inResult && key == "task":
		return inTask
	case p == inResult && (key == "tools" || key == "prompts"):
		return inListing
	}
	return elsewhere
}

// item returns the place of an object in an array.
func (p place) item() place {
	if p == inMessage || p == inListing {
		return p
	}
	return elsewhere
}

// protects reports whether replay depends on the value under key.
func (p place) protects(key string) bool {
	switch key {
	case "jsonrpc", "id", "method":
		return p == inMessage
	case "name":
		return p == inParams || p == inListing
	case "cursor", "requestId":
		return p == inParams
	case "nextCursor":
		return p == inResult
	case "requestState":
		return p == inParams || p == inResult
	case "taskId":
		return p == inParams || p == inResult || p == inTask
	case "progressToken":
		return p == inParams || p == inMeta
	}
	return false
}
