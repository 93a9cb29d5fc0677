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

// ToolOn names a tool with its server, which is empty for a single session.
func ToolOn(server, tool string) string {
	if server == "" {
		return tool
	}
	return server + " › " + tool
}

// Failures words how many steps went wrong.
func Failures(s timeline.Summary) string {
	if s.Unanswered == 0 {
		return Count(s.Errors, "error")
	}
	return fmt.Sprintf("%s, %d unanswered", Count(s.Errors, "error"), s.Unanswered)
}

// UsedArgument words what in a step's arguments came from an earlier result.
func UsedArgument(use timeline.Use) string {
	if use.Inside {
		return "a part of " + use.To
	}
	return use.To
}

// UseSource words where that came from.
func UseSource(use timeline.Use) string {
	if use.Server != "" {
		return fmt.Sprintf("step %d on %s (%s)", use.Step, use.Server, use.From)
	}
	return fmt.Sprintf("step %d (%s)", use.Step, use.From)
}

// Flow words what went from one server to another.
func Flow(flow timeline.Flow) string {
	fate := ""
	if flow.Stopped {
		fate = "stopped, "
	}
	return fmt.Sprintf("%s → %s ×%d (%sfirst at step %d) %s", ToolOn(flow.From, flow.FromTool), ToolOn(flow.To, flow.ToTool),
		flow.Calls, fate, flow.Step, strings.Join(flow.Values, ", "))
}

// Scope words what went between servers, what was read and changed, and each tool's figures. No section is empty.
func Scope(s timeline.Summary) (sections []Section) {
	flows := Section{Heading: "Between servers"}
	for _, flow := range s.Scope.Flows {
		flows.Lines = append(flows.Lines, "  "+Line(Flow(flow)))
	}
	if flows.Lines != nil {
		sections = append(sections, flows)
	}
	reaches := func(heading string, reaches []timeline.Reach) {
		var lines []string
		for _, reach := range reaches {
			lines = append(lines, "  "+Line(fmt.Sprintf("%s ×%d %s", ToolOn(reach.Server, reach.Name), reach.Calls, strings.Join(reach.Targets, ", "))))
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
		figures.Lines = append(figures.Lines, fmt.Sprintf(row, tool.Calls, tool.Errors, KnownMilliseconds(tool.P50Ms), KnownMilliseconds(tool.P95Ms), Size(tool.Bytes), Line(ToolOn(tool.Server, tool.Tool))))
	}
	if figures.Lines != nil {
		sections = append(sections, figures)
	}
	return sections
}
