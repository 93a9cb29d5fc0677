package display

import (
	"slices"
	"testing"
)

func TestLineDiff(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{"one", "two", nil},
		{"a\nb", "a\nb", nil},
		{"a\nb\nc", "a\nB\x1b\nc", []string{"@@ -1,3 +1,3 @@", " a", "-b", `+B\x1b`, " c"}},
		{"a\nb", "a\r\nb", []string{"@@ -1,2 +1,2 @@", "-a", `+a\x0d`, " b"}},
	} {
		if got := LineDiff(c.before, c.after); !slices.Equal(got, c.want) {
			t.Errorf("%q to %q: got %q", c.before, c.after, got)
		}
	}
}
