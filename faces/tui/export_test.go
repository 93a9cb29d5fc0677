package tui

import (
	"os"
	"strings"
	"testing"
)

func TestOneKeyMasksAValueInTheFileAndInTheViews(t *testing.T) {
	const stray, name = "q7Zk2Vw9Xb4Lm8Rt1Yc6Hn3Jd5Fs0Gp", "mcpg-inspector-target-1-20260921-141320.jsonl"
	bothWays(t, []string{"demo"}, func(d *driver) {
		d.t.Chdir(d.t.TempDir())
		d.resize(200, 60)
		d.press("/ search_products enter enter " + stray + " enter")
		d.see("✓ ok")
		d.press("9")
		d.see(stray)
		d.press("w")
		d.see("1  q7Zk2Vw… (31 characters) at frame")
		d.press("1")
		d.see("1 credential masked")
		d.see("[redacted:custom:1]")
		d.lacks(stray)
		if strings.Contains(string(must(os.ReadFile(name))(d.t)), stray) {
			d.t.Error("the file holds the value")
		}
	})
}
