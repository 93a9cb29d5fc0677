package display

import (
	"fmt"
	"strings"

	"mcpg/session/gate/scenario"
	"mcpg/target/wire"
)

// longestValue is how much of an expected or actual value a failure shows.
const longestValue = 300

// FailedTest words a test's failures and notes. Each line is Safe, and those below a heading are indented.
func FailedTest(result scenario.Result) []string {
	var lines []string
	indented := func(text string) {
		for line := range strings.SplitSeq(Safe(text), "\n") {
			lines = append(lines, "    "+line)
		}
	}
	for _, failure := range result.Failures {
		lines = append(lines, Line(fmt.Sprintf("%s:%d: step %d, %s: %s", result.File, failure.Line, failure.Step, failure.Call, failure.Path)))
		lines = append(lines, expectedAndGot(failure)...)
		if failure.Detail != "" {
			indented(failure.Detail)
		}
	}
	for _, note := range result.Notes {
		indented("note: " + note)
	}
	return lines
}

func expectedAndGot(failure scenario.Failure) []string {
	expected := wire.Clip(failure.Expected.Text(), longestValue)
	got := wire.Clip(string(failure.Got), longestValue)
	switch failure.Test {
	case "outcome":
		got = failure.Got.Text()
	case "equals":
		diff := valueDiff(failure.Expected, failure.Got)
		if diff != nil {
			return diff
		}
		expected, got = wire.Contrast(string(failure.Expected), string(failure.Got), longestValue)
	}
	if failure.Missing {
		got = "nothing"
	}
	oneLine := strings.NewReplacer("\n", `\n`)
	return []string{"    expected  " + Safe(oneLine.Replace(expected)), "    got       " + Safe(got)}
}

// valueDiff compares two texts, or two large objects or arrays, line by line. It is nil for other values.
func valueDiff(expected, got wire.JSON) []string {
	const longestOnOneLine = 80
	hasParts := func(value wire.JSON) bool { return value.IsObject() || value.IsArray() }
	var diff []string
	switch {
	case expected.IsString() && got.IsString():
		diff = LineDiff(expected.Str(), got.Str())
	case hasParts(expected) && hasParts(got) && len(expected) > longestOnOneLine:
		diff = LineDiff(expected.Indent(), got.Indent())
	}
	if diff == nil {
		return nil
	}
	lines := []string{"    expected (-) and got (+):"}
	for _, line := range diff {
		lines = append(lines, "    "+line)
	}
	return lines
}
