package check

import (
	"slices"
	"strings"

	"mcpg/target/wire"
)

// familiarExtensions add no error code, and no kind of result or question but the task.
var familiarExtensions = []string{"io.modelcontextprotocol/tasks", "io.modelcontextprotocol/ui"}

// isCoreMethod reports whether the stateless revision itself defines a method.
func isCoreMethod(method string) bool {
	family, _, _ := strings.Cut(method, "/")
	return slices.Contains([]string{"server", "tools", "resources", "prompts", "completion", "subscriptions"}, family)
}

// mayBeExtended reports whether a declared extension may give the answer to a request
// error codes, kinds of result or questions that the specification does not have.
func (j *judge) mayBeExtended(r *request) bool {
	declared := j.discovered.Get("capabilities", "extensions")
	if j.discovered == "" { // a client need not ask, and then only its own side is known
		declared = r.meta(wire.MetaCapabilities).Get("extensions")
	}
	for name := range declared.Members() {
		if !isCoreMethod(r.Method) || !slices.Contains(familiarExtensions, name) {
			return true
		}
	}
	return false
}

// allowsResultType reports whether a request may be answered with a kind of result.
func (j *judge) allowsResultType(r *request, kind string) bool {
	clientExtends := r.meta(wire.MetaCapabilities).Get("extensions").Present()
	switch kind {
	case "":
		return false
	case "complete", "input_required":
		return true
	case "task":
		return clientExtends
	}
	return j.mayBeExtended(r) && (clientExtends || !isCoreMethod(r.Method))
}
