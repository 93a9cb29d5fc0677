// Package shapes finds what in a server's message does not have the shape that its
// revision gives it, which is what makes real clients refuse it. Unknown members pass.
package shapes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// Result returns the faults of the result of a method, with paths from the result.
func Result(revision, method string, result wire.JSON) []schema.Problem {
	var m matcher
	m.match(resultShape(revision, method, result), result)
	return withItemNames(m.problems, method, result)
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
	return withItemNames(m.problems, method, message.Result), !m.masked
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

// withItemNames adds to each fault in a list the name of its item, as an index is hard to look up.
func withItemNames(problems []schema.Problem, method string, result wire.JSON) []schema.Problem {
	surface, isList := wire.SurfaceListedBy(method)
	if !isList || len(problems) == 0 {
		return problems
	}
	items := slices.Collect(result.Get(surface.Field).Elements())
	for i, problem := range problems {
		rest, inList := strings.CutPrefix(problem.Path, surface.Field+".")
		number, _, _ := strings.Cut(rest, ".")
		index, err := strconv.Atoi(number)
		if !inList || err != nil || index >= len(items) {
			continue
		}
		name := items[index].Get("name").Str()
		if name != "" {
			problems[i].Message += fmt.Sprintf(" (in %q)", wire.Clip(name, 80))
		}
	}
	return problems
}
