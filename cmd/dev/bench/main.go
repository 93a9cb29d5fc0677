// Command bench measures the built binary against baselines taken in the same
// run, and prints a table. docs/performance.md gives each method.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// benchmarks holds each benchmark by name; every file adds its own.
var benchmarks = map[string]func(*bench){}

// bench is what a benchmark works with.
type bench struct {
	mcpg string // the binary under test
	dir  string // a scratch folder, removed at the end
	// megabytes is the size of the large recording and library.
	megabytes int
	// recorders is how many push at once in the team benchmark, and sessions how many the million benchmark has.
	recorders, sessions int
	// released is a build of releaseCommit, or "" to have release make one.
	released string
	// shapes is a prefix of the names of the shapes that the growth benchmark runs.
	shapes string
}

func main() {
	log.SetFlags(0)
	mcpg := flag.String("mcpg", "bin/mcpg", "the binary to measure")
	megabytes := flag.Int("mb", 1000, "the size of large inputs")
	recorders := flag.Int("recorders", 200, "in the team benchmark, how many push at once")
	sessions := flag.Int("sessions", 1_000_000, "in the million benchmark, the size of the library")
	released := flag.String("release", "", "a build of commit "+releaseCommit+"; by default one is made from the checkout's history")
	shapes := flag.String("shapes", "", "in the growth benchmark, run only the shapes whose names start with this")
	scratch := flag.String("in", "", "run one benchmark in this folder, with no heading")
	flag.Parse()
	names := flag.Args()
	b := &bench{mcpg: must(filepath.Abs(*mcpg)), dir: *scratch, megabytes: *megabytes, released: *released, shapes: *shapes}
	b.recorders = *recorders
	b.sessions = *sessions
	if b.dir != "" {
		benchmarks[names[0]](b)
		return
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(benchmarks))
	}
	b.dir = must(os.MkdirTemp("", "mcpg-bench-"))
	defer func() { check(os.RemoveAll(b.dir)) }()
	fmt.Println("| Measure | Result | Goal |\n|---|---|---|")
	for _, name := range names {
		if benchmarks[name] == nil {
			log.Panicf("there is no benchmark %q; there are: %s", name, strings.Join(slices.Sorted(maps.Keys(benchmarks)), " "))
		}
		b.runApart(name)
	}
}

// runApart keeps one benchmark's memory and unwritten files out of the next one's figures.
func (b *bench) runApart(name string) {
	syscall.Sync()
	cmd := exec.Command(must(os.Executable()), "-mcpg", b.mcpg, "-mb", strconv.Itoa(b.megabytes),
		"-recorders", strconv.Itoa(b.recorders), "-sessions", strconv.Itoa(b.sessions),
		"-release", b.released, "-shapes", b.shapes, "-in", b.dir, name)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	check(cmd.Run())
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
