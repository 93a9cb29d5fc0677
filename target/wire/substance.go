package wire

// Substance returns an answer without what only says how it travelled, which differs
// between revisions. A JSON-RPC error, if there is one, is put under "error".
func Substance(result, failure JSON) JSON {
	if failure != "" {
		return EmptyObject.With("error", failure)
	}
	for key, value := range result.Members() {
		switch {
		case key == "resultType", key == "ttlMs", key == "cacheScope", key == "isError" && !value.Bool():
			result = result.With(key, "")
		case key == "_meta":
			meta := value.With(MetaServerInfo, "").With("io.modelcontextprotocol/related-task", "")
			if meta == EmptyObject {
				meta = ""
			}
			result = result.With(key, meta)
		}
	}
	return result
}
