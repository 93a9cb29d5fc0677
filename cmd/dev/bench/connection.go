package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcpg/target"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

func init() { benchmarks["connection"] = benchConnection }

// benchConnection times call @NAME against --version, in turns, and then watches the idle holder.
func benchConnection(b *bench) {
	const idle = 10 * time.Second
	check(os.Setenv(shared.StateVariable, filepath.Join(b.dir, "state")))
	var started bytes.Buffer
	connect := b.inspector("connect", "bench", "stdio:"+target.ShellJoin([]string{b.build("./testdata/quirky")}), "--json")
	connect.Stdout = &started
	run(connect)
	defer run(b.inspector("disconnect", "bench"))

	var versions, calls []time.Duration
	for range 300 {
		versions = append(versions, run(exec.Command(b.mcpg, "--version")).time)
		calls = append(calls, run(b.inspector("call", "@bench", "echo", "text=hello", "--json")).time)
	}
	b.report("`call @NAME`, against `mcpg --version`", "at most 1.5×", "%s against %s: %.2f×",
		brief(median(calls)), brief(median(versions)), ratio(median(calls), median(versions)))

	pid := string(wire.JSON(bytes.TrimSpace(started.Bytes())).Get("pid"))
	time.Sleep(2 * time.Second) // it gives memory back a second after its last caller
	before, known := threadTime(pid)
	time.Sleep(idle)
	after, _ := threadTime(pid)
	kiB := must(strconv.ParseFloat(strings.TrimSpace(string(must(exec.Command("ps", "-o", "rss=", "-p", pid).Output()))), 64))
	b.report("An idle holder, resident memory", "at most 25 MiB", "%.1f MiB", kiB/1024)
	if known {
		b.report("An idle holder, processor time", "none to speak of", "%s in %v", brief(after-before), idle)
	}
}

// threadTime adds up how long a process's threads have run. Only Linux tells.
func threadTime(pid string) (total time.Duration, known bool) {
	paths := must(filepath.Glob("/proc/" + pid + "/task/*/schedstat"))
	for _, path := range paths {
		var nanoseconds int64
		must(fmt.Sscan(string(must(os.ReadFile(path))), &nanoseconds))
		total += time.Duration(nanoseconds)
	}
	return total, len(paths) > 0
}
