package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// cost is what one run of a program took.
type cost struct {
	time    time.Duration // by the clock
	cpu     time.Duration
	peakMiB float64
}

// inspector returns a command of the binary under test.
func (b *bench) inspector(args ...string) *exec.Cmd {
	return exec.Command(b.mcpg, append([]string{"inspector"}, args...)...)
}

// build compiles one of the checkout's main packages into the scratch folder.
func (b *bench) build(pkg string) string {
	path := filepath.Join(b.dir, filepath.Base(pkg))
	if _, err := os.Stat(path); err != nil {
		cmd := exec.Command("go", "build", "-trimpath", "-o", path, pkg)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		run(cmd)
	}
	return path
}

// run runs a command that must succeed. Its output is discarded unless Stdout is set.
func run(cmd *exec.Cmd) cost {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Panicf("%v: %v\n%s", cmd.Args, err, stderr.Bytes())
	}
	return cost{time: time.Since(start), cpu: cpuTime(cmd.ProcessState), peakMiB: peakMiB(cmd.ProcessState)}
}

// cpuTime is the processor time of a finished process and of the children that it waited for.
func cpuTime(state *os.ProcessState) time.Duration { return state.UserTime() + state.SystemTime() }

// peakMiB is the largest resident size of a finished process. Linux counts the
// size of its parent at the fork towards that, so this program keeps itself small.
func peakMiB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / (1 << 20)
	}
	return peak / (1 << 10)
}

func median(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// brief words a duration to three digits.
func brief(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.3g µs", d.Seconds()*1e6)
	case d < time.Second:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}
