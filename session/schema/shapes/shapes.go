// Package shapes finds what in a server's message does not have the shape that its
// revision gives it, which is what makes real clients refuse it. Unknown members pass.
package shapes

import (
	"cmp"
	"strconv"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// Result returns the faults of the result of a method, with paths from the result.
func Result(revision, method string, result wire.JSON) []schema.Problem {
	var m matcher
	m.match(resultShape(revision, method, result), result)
	return m.problems
}

// Items returns the faults of the items of a list, with paths such as tools.3.description.
func Items(revision string, surface wire.Surface, items []wire.JSON) []schema.Problem {
	itemShape := definitionsOf(revision)["item:"+surface.Method]
	m := matcher{path: []string{surface.Field}}
	for index, item := range items {
		m.matchAt(strconv.Itoa(index), itemShape, item)
	}
	return m.problems
}

// Message returns the faults of a server's message. For a response, method is that of its request.
// whole is false if a redacted value kept a part from being checked.
func Message(revision, method string, message wire.Message) (problems []schema.Problem, whole bool) {
	definitions := definitionsOf(revision)
	var m matcher
	switch {
	case message.Kind != wire.Response:
		m.match(definitions["Request"], message.Raw)
		paramsShape, needsParams := definitions["params:"+message.Method]
		if message.Params != "" {
			m.matchAt("params", cmp.Or(paramsShape, definitions["Base"]), message.Params)
		} else if needsParams {
			m.reportMissing("params")
		}
	case message.Error != "":
		m.match(definitions["Failure"], message.Raw)
	default:
		m.match(definitions["Success"], message.Raw)
		m.match(resultShape(revision, method, message.Result), message.Result)
	}
	return m.problems, !m.masked
}

func resultShape(revision, method string, result wire.JSON) *shape {
	definitions := definitionsOf(revision)
	complete := cmp.Or(definitions["result:"+method], definitions["Base"])
	if !wire.IsModern(revision) {
		if method == "tools/call" && result.Get("content") == "" && result.Get("task") != "" {
			return definitions["TaskStarted"]
		}
		return complete
	}
	switch result.Get("resultType").Str() {
	case "", "complete":
		return complete
	case "input_required":
		return definitions["InputRequired"]
	case "task":
		return definitions["TaskStarted"]
	}
	return definitions["Base"] // an extension's own kind of result
}
