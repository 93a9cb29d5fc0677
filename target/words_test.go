package target

import (
	"slices"
	"testing"
)

func TestWindowsCommandsKeepTheirBackslashes(t *testing.T) {
	words := []string{"node", `C:\mcp\server.js`, `C:\my dir\`, `\\host\share`, "it's"}
	for _, line := range []string{`node C:\mcp\server.js "C:\my dir\" \\host\share "it's"`, ShellJoin(words)} {
		got, err := splitWords(line, "windows")
		if err != nil || !slices.Equal(got, words) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
	got, err := splitWords(`node my\ server.js`, "linux")
	if err != nil || !slices.Equal(got, []string{"node", "my server.js"}) {
		t.Errorf("linux: got %q, %v", got, err)
	}
}
