package invisible

import "testing"

func TestSpell(t *testing.T) {
	for text, want := range map[string]string{
		"a\u200bb":                `a\u200bb`,
		"a\u200db":                `a\u200db`,
		"ok\U000e0041":            `ok\U000e0041`,
		"é\ufe0f\ufe0f":           "é\ufe0f" + `\ufe0f`,
		"\u3164":                  `\u3164`,
		"❤\ufe0f\u200d🔥 1\ufe0f⃣": "❤\ufe0f\u200d🔥 1\ufe0f⃣",
		"می\u200cشود":             "می\u200cشود",
	} {
		if got := Spell(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
