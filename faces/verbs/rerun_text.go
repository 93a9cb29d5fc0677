package verbs

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpg/faces/display"
	"mcpg/session/gate/rerun"
	"mcpg/target/wire"
)

const comparedNothing = "no call was compared, so the run fails"

func rerunText(out screen, report rerun.Report, options rerun.Options) string {
	var lines []string
	colours := map[rerun.Outcome]style{rerun.Same: green, rerun.Answered: green, rerun.Different: red, rerun.Skipped: yellow}
	file := ""
	for _, call := range report.Calls {
		if call.File != file {
			file = call.File
			lines = append(lines, out.paint(bold, "== "+display.Line(file)))
		}
		outcome := out.paint(colours[call.Outcome], fmt.Sprintf("%-9s", call.Outcome))
		if call.Updated {
			outcome = out.paint(yellow, "updated  ")
		}
		lines = append(lines, fmt.Sprintf("%s  %d  %s", outcome, call.Step, display.Line(call.Tool)))
		lines = append(lines, rerunLines(out, call)...)
	}
	lines = append(lines, "", rerunTotal(report, options))
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func rerunTotal(report rerun.Report, options rerun.Options) string {
	total := fmt.Sprintf("%d same, %d different, %d skipped", report.Same, report.Different, report.Skipped)
	if report.Answered > 0 {
		total += fmt.Sprintf(", %d answered", report.Answered)
	}
	if options.Update {
		total += "; " + display.Count(report.Updated, "answer") + " updated"
	}
	switch {
	case len(report.Calls) == report.Skipped:
		total += ": " + comparedNothing
	case len(report.Untested) > 0:
		total += ": in " + display.Line(strings.Join(report.Untested, ", ")) + " " + comparedNothing
	case options.FailOnSkip && report.Skipped > 0:
		total += ": with --fail-on-skip, the run fails"
	}
	return total + "."
}

func rerunLines(out screen, call rerun.Call) []string {
	var lines []string
	for _, note := range append([]string{call.Reason}, call.Notes...) {
		if note != "" {
			lines = append(lines, "    "+out.paint(dim, display.Line(note)))
		}
	}
	colours := map[byte]style{'-': red, '+': green, '@': dim, ' ': dim}
	for _, difference := range call.Differences {
		lines = append(lines, "    "+display.Line(difference.Path))
		for _, line := range differenceLines(difference) {
			lines = append(lines, "      "+out.paint(colours[line[0]], line))
		}
	}
	return lines
}

// differenceLines shows the two sides of a difference. Each line is Safe, and starts as those of a line diff do.
func differenceLines(difference rerun.Difference) []string {
	path := strings.Split(difference.Path, ".")
	recorded := withBinarySummarised(path, difference.Recorded)
	actual := withBinarySummarised(path, difference.Actual)
	// A line diff would not show that only the line ends have changed.
	sameLineEnds := strings.Contains(recorded.Str(), "\r") == strings.Contains(actual.Str(), "\r")
	if recorded.IsString() && actual.IsString() && sameLineEnds {
		lines := display.LineDiff(recorded.Str(), actual.Str())
		if lines != nil {
			return lines
		}
	}
	was, is := wire.Contrast(string(recorded), string(actual), 200)
	return []string{"- " + display.Safe(cmp.Or(was, "(absent)")), "+ " + display.Safe(cmp.Or(is, "(absent)"))}
}

// withBinarySummarised puts a size and a hash for each image, audio and blob in the part of a result that is at a path.
func withBinarySummarised(path []string, value wire.JSON) wire.JSON {
	inContent := slices.Contains([]string{"content", "contents", "messages"}, path[0])
	if !inContent || slices.Contains(path, "text") {
		return value
	}
	last := path[len(path)-1]
	switch {
	case value.IsString() && (last == "data" || last == "blob"):
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value.Str(), "="))
		if err == nil {
			sum := sha256.Sum256(data)
			return wire.Quote(fmt.Sprintf("[%s, sha256 %x]", display.Size(len(data)), sum[:6]))
		}
	case value.IsObject():
		for _, key := range []string{"data", "blob", "resource", "content"} {
			value = value.With(key, withBinarySummarised(append(path, key), value.Get(key)))
		}
	case value.IsArray():
		var elements []wire.JSON
		for element := range value.Elements() {
			elements = append(elements, withBinarySummarised(append(path, strconv.Itoa(len(elements))), element))
		}
		return wire.Array(elements)
	}
	return value
}

func rerunJUnit(report rerun.Report, options rerun.Options) string {
	var cases []junitCase
	for _, call := range report.Calls {
		entry := junitCase{Name: display.Line(fmt.Sprintf("%s %d %s", call.File, call.Step, call.Tool))}
		details := strings.Join(rerunLines(screen{}, call), "\n")
		message := cmp.Or(display.Line(call.Reason), display.Count(len(call.Differences), "difference"))
		switch {
		case call.Updated, call.Outcome == rerun.Answered:
			entry.Output = details
		case call.Outcome == rerun.Different, call.Outcome == rerun.Skipped && options.FailOnSkip:
			entry.Failure = &junitMessage{message, details}
		case call.Outcome == rerun.Skipped:
			entry.Skipped = &junitMessage{Message: message}
		}
		cases = append(cases, entry)
	}
	for _, path := range report.Untested {
		cases = append(cases, junitCase{Name: "anything compared", Failure: &junitMessage{comparedNothing, display.Line(path)}})
	}
	return junit("mcpg rerun", cases)
}
