package scenario

import (
	"regexp"
	"strings"
	"sync"

	"mcpg/session/service"
)

// Caught is a fault of a tool's own that its server's SDK has caught, and answered in the form of a refusal.
// Only the wording tells the two apart. It is empty for any other answer.
type Caught string

// The faults that SDKs catch.
const (
	CaughtOutput    Caught = "a result that breaks the outputSchema"
	CaughtShape     Caught = "a malformed result"
	CaughtException Caught = "an exception"
)

// caughtWordings has the words of the official SDKs, and those that JavaScript and Python have for a
// mistake in a program. Words that an author might also choose, such as "division by zero", are left out.
var caughtWordings = sync.OnceValue(func() map[Caught]*regexp.Regexp {
	return map[Caught]*regexp.Regexp{
		CaughtOutput: regexp.MustCompile(`^(MCP error -?\d+: )?(Output validation error|validating tool output): `),
		CaughtShape:  regexp.MustCompile(`^(MCP error -?\d+: )?Invalid tools/call result: `),
		CaughtException: regexp.MustCompile(`^(Error executing tool \S+: |\w*Error: )?(` +
			`Cannot (read|set) properties of (undefined|null) |Cannot destructure property |Maximum call stack size exceeded|` +
			`[\w$.]+\.[\w$]+ is not a function$|[\w$.]+ is not iterable$|` +
			`'NoneType' object |(list|string|tuple) index out of range$|maximum recursion depth exceeded)`),
	}
})

// CaughtFault returns the fault that a call's error stands for, if any, and the error's text.
func CaughtFault(outcome service.Outcome) (Caught, string) {
	var text string
	refusal := Refusal(outcome)
	switch {
	case refusal != nil:
		text = refusal.Message
	case outcome.Status == service.StatusToolError:
		text = strings.TrimSpace(textOf(outcome.Result))
	default:
		return "", ""
	}
	for caught, wording := range caughtWordings() {
		if wording.MatchString(text) {
			return caught, text
		}
	}
	return "", ""
}
