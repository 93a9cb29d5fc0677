// Command bench measures the built binary against baselines taken in the same
// run, and prints a table. docs/performance.md gives each method.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// benchmarks holds each benchmark by name; every file adds its own.
var benchmarks = map[string]func(*bench){}

// bench is what a benchmark works with.
type bench struct {
	mcpg string // the binary under test
	dir  string // a scratch folder, removed at the end
	// megabytes is the size of the large recording and library.
	megabytes int
}

func main() {
	log.SetFlags(0)
	mcpg := flag.String("mcpg", "bin/mcpg", "the binary to measure")
	megabytes := flag.Int("mb", 1000, "the size of large inputs")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(benchmarks))
	}
	b := &bench{mcpg: must(filepath.Abs(*mcpg)), dir: must(os.MkdirTemp("", "mcpg-bench-")), megabytes: *megabytes}
	defer func() { check(os.RemoveAll(b.dir)) }()
	fmt.Println("| Measure | Result | Goal |\n|---|---|---|")
	for _, name := range names {
		if benchmarks[name] == nil {
			log.Panicf("there is no benchmark %q; there are: %s", name, strings.Join(slices.Sorted(maps.Keys(benchmarks)), " "))
		}
		benchmarks[name](b)
	}
}

// report prints a row of the table.
func (b *bench) report(measure, goal, format string, args ...any) {
	fmt.Printf("| %s | %s | %s |\n", measure, fmt.Sprintf(format, args...), goal)
}

// check panics, so that the scratch folder is still removed.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
