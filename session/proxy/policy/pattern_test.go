package policy

import "testing"

func FuzzAPatternFindsWhatItsRegexpDoes(f *testing.F) {
	sources := []string{
		`(?i)\bdrop\s+table`, `DROP`, `rm|del`, `(rm -rf)?/`, `(ab)+c*`, `(secret){0,2}x`, `(?i)kiss`, `(?i)\x{212A}`, `é+t`, `^$`, `\x{FFFD}a`,
	}
	texts := []string{"DROP  Table x", "drop", "del", "/", "abab", "x", "\u212Ai\u017Fs", "k", "éét", "", "\xffa", "DROP \xff"}
	for _, source := range sources {
		for _, text := range texts {
			f.Add(source, text)
		}
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		if p, err := compilePattern(source); err == nil && p.foundIn(newSearchText(text)) != p.MatchString(text) {
			t.Errorf("%q in %q: %v, as it needs %q", source, text, p.foundIn(newSearchText(text)), p.needs)
		}
	})
}
