package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpg/testdata/testkit"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testkit.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

// commandsOn returns what a reader would type: the shell blocks, the policy
// shown, and the verbs in a table.
func commandsOn(page string) string {
	var script strings.Builder
	for _, row := range regexp.MustCompile("(?m)^\\| [^|]+ \\| `(\\w+ (?:demo|recording:)[^`]*)`").FindAllStringSubmatch(page, -1) {
		script.WriteString("mcpg inspector " + row[1] + "\n")
	}
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		switch language, text := block[1], block[2]; {
		case language == "sh":
			script.WriteString("afresh\n" + strings.NewReplacer(" &\n", "\n", "exit $status", "test $status = 0").Replace(text))
		case language == "yaml" && strings.Contains(text, "rules:"):
			script.WriteString("cat >policy.yaml <<'END'\n" + text + "END\n")
		}
	}
	return script.String()
}

func TestTheManualsCommandsRun(t *testing.T) {
	prelude := filepath.Join(testkit.Root(), "testdata", "manual", "prelude.bash")
	for path, page := range manual(t) {
		commands := commandsOn(page)
		if commands == "" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, "curl")
			server, address, everything := testkit.FreeAddress(t), testkit.FreeAddress(t), testkit.NodeServer(t, "everything")
			onLoopback := strings.NewReplacer("https://example.com", "http://"+server, "127.0.0.1:3000", server, "localhost:3000", server,
				"localhost:4318", server, "127.0.0.1:7846", address)
			cmd := exec.Command(testkit.Need(t, "bash"), "-c", "source \"$0\"\n"+onLoopback.Replace(commands), prelude)
			cmd.Dir, cmd.WaitDelay = t.TempDir(), time.Minute
			cmd.Env = []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir, "ROOT=" + testkit.Root(), "MCPG=" + testkit.Mcpg(t),
				"NODE=" + everything[0], "PEERS=" + filepath.Join(everything[1], "..", "..", ".."),
				"SERVER=" + server, "ADDRESS=" + address, "MCP_URL=http://" + server + "/mcp", "TOKEN=a-token-for-the-manual",
			}
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v; it ended with:\n%s", err, output[max(0, len(output)-2000):])
			}
		})
	}
}

func anchorsOn(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(page, -1) {
			to := path
			if link[1] != "" {
				to = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(to); err != nil || link[2] != "" && !slices.Contains(anchorsOn(pages[to]), link[2]) {
				t.Errorf("%s links to nothing: %s", filepath.Base(path), link[0])
			}
		}
	}
}
