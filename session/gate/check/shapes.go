package check

import (
	"cmp"
	"strings"

	"mcpg/session/schema/shapes"
	"mcpg/target/wire"
)

// shaped judges the shape of a readable message. r is the request that it answers, if any.
func (j *judge) shaped(r *request, m wire.Message) {
	method := m.Method
	subject := cmp.Or(m.Method, "a response")
	if r != nil {
		// No client asks what these ask, so none would refuse the answer.
		if r.revision == "" || r.probe == probeUndeclared {
			return
		}
		method = r.Method
		subject = strings.TrimSpace(r.Method + " " + wire.Clip(wire.Subject(r.Method, r.Params), 80))
	}
	problems, whole := shapes.Message(j.revision, method, m)
	if whole {
		j.hold(messageShapes)
	}
	for _, problem := range problems {
		unknownQuestion := strings.HasPrefix(problem.Path, "inputRequests.") && strings.HasSuffix(problem.Path, ".method")
		if unknownQuestion && r != nil && j.mayBeExtended(r) {
			continue
		}
		j.add(messageShapes, Finding{Outcome: Fail, Detail: subject + ": " + problem.Message, Path: problem.Path})
	}
}
