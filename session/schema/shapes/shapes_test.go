package shapes

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func TestFaultsHaveTheirPaths(t *testing.T) {
	const audio = `{"content":[{"type":"audio","data":"","mimeType":"audio/wav"}]}`
	for _, c := range []struct {
		revision, method string
		result           wire.JSON
		want             string
	}{
		{wire.LatestLegacy, "tools/call", `{"content":[{"type":"text","text":42}]}`, "content.0.text is 42, and must be a string"},
		{wire.LatestLegacy, "tools/call", `{"content":[{"type":"image","data":"[redacted:key:1]","mimeType":"a"}]}`, ""},
		{wire.LatestLegacy, "tools/call", `{"content":[],"structuredContent":[]}`, "structuredContent is [], and must be an object"},
		{wire.Modern, "tools/call", `{"content":[],"structuredContent":[]}`, ""},
		{wire.Modern, "tools/call", `{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create"}}}`, "inputRequests.a.params is missing"},
		{"2025-03-26", "tools/call", audio, ""},
		{"2024-11-05", "tools/call", audio, `content.0.type is "audio", and must be "text" or "image" or "resource"`},
		{"2025-06-18", "resources/read", `{"contents":[{"blob":"aGk"}]}`, "contents.0.uri is missing"},
	} {
		var got []string
		for _, problem := range Result(c.revision, c.method, c.result) {
			got = append(got, problem.Message)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s %s: got %q, want %q", c.revision, c.result, got, c.want)
		}
	}
}

// A mutant is a sound value with one change.
type mutant struct {
	value  wire.JSON
	change string
}

const addedMember = " gains a member"

// mutantsOf changes a value, and each value within it, in every way.
func mutantsOf(value wire.JSON, path string) []mutant {
	var mutants []mutant
	for _, other := range []wire.JSON{"", "null", "true", "7", "1.5", "-1", `"t*t"`, `""`, "[]", "[1]", "{}"} {
		mutants = append(mutants, mutant{other, path + " = " + string(other)})
	}
	if value.IsObject() {
		mutants = append(mutants, mutant{value.With("unheardOf", "{}"), path + addedMember})
		for key, member := range value.Members() {
			for _, inner := range mutantsOf(member, path+"."+key) {
				mutants = append(mutants, mutant{value.With(key, inner.value), inner.change})
			}
		}
	}
	if value.IsArray() {
		elements := slices.Collect(value.Elements())
		for i, element := range elements {
			for _, inner := range mutantsOf(element, fmt.Sprintf("%s.%d", path, i))[1:] {
				changed := slices.Clone(elements)
				changed[i] = inner.value
				mutants = append(mutants, mutant{wire.Array(changed), inner.change})
			}
		}
	}
	return mutants
}

// specificationIsStricter knows where the TypeScript client forgives what the specification does not.
func specificationIsStricter(change string) bool {
	arrayForObject := strings.HasSuffix(change, " = []") || strings.HasSuffix(change, " = [1]")
	missingContent := strings.HasSuffix(change, ".content = ") || strings.HasSuffix(change, ".data = ") || change == "tools/call result = {}"
	// The client reads a choice that it cannot make out as a plain string.
	brokenChoice := strings.Contains(change, ".properties.e.enum") || strings.Contains(change, ".properties.o.oneOf")
	return arrayForObject || missingContent || brokenChoice
}

func TestAgreesWithTheTypeScriptClient(t *testing.T) {
	sound, err := os.ReadFile(filepath.Join("testdata", "sound.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []mutant
	for line := range strings.Lines(string(sound)) {
		sample := wire.JSON(strings.TrimSpace(line))
		method := sample.Get("method").Str()
		message := sample.Get("message")
		key := "params"
		if message.Get("result") != "" {
			key = "result"
		}
		cases = append(cases, mutant{sample, method}, mutant{sample.With("message", message.With("unheardOf", "1")), method + addedMember})
		for _, m := range mutantsOf(message.Get(key), method+" "+key) {
			cases = append(cases, mutant{sample.With("message", message.With(key, m.value)), m.change})
		}
	}

	var input strings.Builder
	for _, c := range cases {
		input.WriteString(string(c.value) + "\n")
	}
	node := testkit.NodeServer(t, "everything")[0]
	judge := exec.Command(node, filepath.Join(testkit.Root(), "testdata", "peers", "shapes.mjs"))
	judge.Stdin = strings.NewReader(input.String())
	output, err := judge.Output()
	verdicts := strings.Fields(string(output))
	if err != nil || len(verdicts) != len(cases) {
		t.Fatalf("%d verdicts on %d cases: %v", len(verdicts), len(cases), err)
	}

	refused := 0
	for i, c := range cases {
		message := wire.Parse(string(c.value.Get("message")))[0]
		problems, _ := Message(wire.LatestLegacy, c.value.Get("method").Str(), message)
		passes := message.Kind != wire.Malformed && len(problems) == 0
		accepted := verdicts[i] == "true"
		if !accepted {
			refused++
		}
		if passes && !accepted {
			t.Errorf("%s: the client refuses it, and it passes", c.change)
		}
		if !passes && accepted && !specificationIsStricter(c.change) {
			t.Errorf("%s: the client accepts it, and it fails: %v", c.change, problems)
		}
	}
	t.Logf("%d messages, of which the client refused %d", len(cases), refused)
	if refused == 0 || refused == len(cases) {
		t.Error("the client told nothing apart")
	}
}
