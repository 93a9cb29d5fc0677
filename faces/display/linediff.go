package display

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mcpg/target/wire"
)

// LineDiff shows how a text of several lines has changed. Each line that it returns is Safe,
// and starts with "-", "+", " " or "@@". It returns nil if both texts are one line, or are equal.
func LineDiff(before, after string) []string {
	const mostLines, longestLine = 200, 400
	if !strings.Contains(before, "\n") && !strings.Contains(after, "\n") {
		return nil
	}
	// With a line end added to both, a last line that lacks one needs no remark.
	unified := udiff.Unified("before", "after", before+"\n", after+"\n")
	if unified == "" {
		return nil
	}
	const headingLines = 2
	lines := strings.Split(strings.TrimSuffix(unified, "\n"), "\n")[headingLines:]
	leftOut := len(lines) - mostLines
	if leftOut > 0 {
		lines = append(lines[:mostLines], fmt.Sprintf("@@ %d more lines", leftOut))
	}
	for i, line := range lines {
		lines[i] = Safe(wire.Clip(line, longestLine))
	}
	return lines
}
