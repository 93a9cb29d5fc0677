package main

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target/wire"
)

func init() { benchmarks["redaction"] = benchRedaction }

// benchRedaction counts what redaction masks that it should leave, and what it misses.
func benchRedaction(b *bench) {
	b.installedFiles()
	b.labelledTexts("the texts that the rules were tuned on", "redact/testdata/labelled.txt")
	b.labelledTexts("texts written after tuning", "redact/testdata/unseen.txt")
}

// asResult redacts text as a tool's result, and reports whether that changed it.
func asResult(text string) (redacted string, changed bool) {
	frame := `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":` + string(wire.Quote(text)) + `}]}}`
	redacted = must(redact.New(nil, nil)).Frame(frame)
	return redacted, redacted != frame
}

// A share is how many things of a total have some property.
type share struct{ count, total int }

func (s *share) add(has bool) {
	s.total++
	if has {
		s.count++
	}
}

func (s share) per(scale float64) float64 { return scale * float64(s.count) / float64(max(s.total, 1)) }

// installedFiles reads the source files of other projects that this machine has.
// Tests are counted apart, since many of them hold credentials as test data.
func (b *bench) installedFiles() {
	var source, tests share
	for _, root := range installedRoots() {
		for _, path := range sourceFiles(root) {
			_, changed := asResult(string(must(os.ReadFile(path))))
			if strings.Contains(strings.TrimPrefix(path, root), "test") {
				tests.add(changed)
			} else {
				source.add(changed)
			}
		}
	}
	const result = "%d of %d: %.1f in 1,000"
	b.report("Redaction, installed source files touched", "at most 2 in 1,000", result, source.count, source.total, source.per(1000))
	b.report("Redaction, installed tests and test data touched", "", result, tests.count, tests.total, tests.per(1000))
}

func installedRoots() []string {
	roots := []string{"web/node_modules"}
	for _, query := range [][]string{
		{"go", "env", "GOROOT"},
		{"go", "env", "GOMODCACHE"},
		{"npm", "root", "-g"},
		{"python3", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"},
	} {
		out, err := exec.Command(query[0], query[1:]...).Output()
		if err == nil {
			roots = append(roots, strings.TrimSpace(string(out)))
		}
	}
	return roots
}

// sourceFiles lists the Go, JavaScript, TypeScript and Python files of up to 1 MB under root.
func sourceFiles(root string) []string {
	const maxSize = 1 << 20
	var paths []string
	// The separator makes the walk follow a root that is a link. What cannot be read is left out.
	check(filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, _ error) error {
		isSource := slices.Contains([]string{".go", ".js", ".mjs", ".cjs", ".ts", ".py"}, filepath.Ext(path))
		if !isSource || entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		info, err := entry.Info()
		if err == nil && info.Size() <= maxSize {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

// labelledTexts plants values in the shapes of a labelled file, whose first lines give its format.
func (b *bench) labelledTexts(title, path string) {
	const (
		hexDigits = "0123456789abcdef"
		base62    = hexDigits + "ghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	)
	source := rand.New(rand.NewPCG(3, 4))
	draw := func(alphabet string, length int) string {
		value := make([]byte, length)
		for i := range value {
			value[i] = alphabet[source.IntN(len(alphabet))]
		}
		return string(value)
	}
	var caught, touched share
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		label, shape, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		shape = strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(shape)
		var values []string
		switch label {
		case "key":
			values = []string{draw(base62, 24), draw(hexDigits, 32)}
		case "password":
			values = []string{draw(base62, 20), "Autumn" + draw("0123456789", 4) + "!x"}
		case "plain":
			_, changed := asResult(shape)
			touched.add(changed)
		}
		for _, value := range values {
			redacted, _ := asResult(strings.ReplaceAll(shape, "§", value))
			caught.add(!strings.Contains(redacted, value))
		}
	}
	b.report("Redaction, "+title, "at least 95% caught", "%d of %d planted values caught (%.1f%%); %d of %d plain texts touched",
		caught.count, caught.total, caught.per(100), touched.count, touched.total)
}
