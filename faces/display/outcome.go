package display

import (
	"strings"

	"mcpg/session/service"
)

// Status words a call's status.
func Status(status service.Status) string { return Line(strings.ReplaceAll(string(status), "_", " ")) }

// StatusLine words how a call ended and how long it took.
func StatusLine(outcome service.Outcome) string {
	line := Status(outcome.Status)
	if outcome.DurationMs != nil {
		line += " · " + Milliseconds(*outcome.DurationMs)
	}
	if outcome.Checked && len(outcome.Problems) == 0 {
		line += " · matches outputSchema"
	}
	return line
}

// ResultWarnings words what is wrong with a call that got a result. The text is not yet Safe.
func ResultWarnings(outcome service.Outcome) []string {
	var warnings []string
	for _, caveat := range outcome.Caveats {
		warnings = append(warnings, caveat.Message)
	}
	if outcome.Doubt != "" {
		warnings = append(warnings, outcome.Doubt)
	}
	for _, problem := range outcome.Problems {
		warnings = append(warnings, "the result breaks the tool's outputSchema: "+problem.Message)
	}
	return warnings
}
