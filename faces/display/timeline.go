package display

import (
	"fmt"
	"strings"

	"mcpg/session/analysis/timeline"
)

// Section is Safe lines under a heading.
type Section struct {
	Heading string
	Lines   []string
}

// Scope words what a session read and changed, and each tool's figures. No section is empty.
func Scope(s timeline.Summary) (sections []Section) {
	reaches := func(heading string, reaches []timeline.Reach) {
		var lines []string
		for _, reach := range reaches {
			lines = append(lines, "  "+Line(fmt.Sprintf("%s ×%d %s", reach.Name, reach.Calls, strings.Join(reach.Targets, ", "))))
		}
		if lines != nil {
			sections = append(sections, Section{heading, lines})
		}
	}
	reaches("Read", s.Scope.Read)
	reaches("Changed, or may have", s.Scope.Changed)

	const row = "%7v %7v %9s %9s %9s  %s"
	figures := Section{Heading: fmt.Sprintf(row, "Calls", "Errors", "p50", "p95", "Bytes", "Tool")}
	for _, tool := range s.Tools {
		figures.Lines = append(figures.Lines, fmt.Sprintf(row, tool.Calls, tool.Errors, KnownMilliseconds(tool.P50Ms), KnownMilliseconds(tool.P95Ms), Size(tool.Bytes), Line(tool.Tool)))
	}
	if figures.Lines != nil {
		sections = append(sections, figures)
	}
	return sections
}
