package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/creack/pty"
)

func init() {
	benchmarks["tui-keys"] = benchTUIKeys
	benchmarks["tui-open"] = benchTUIOpen
}

// terminal is the TUI on a 200x60 pseudo-terminal.
type terminal struct {
	cmd    *exec.Cmd
	pty    *os.File
	output chan []byte
}

func (b *bench) openTUI(path string) *terminal {
	t := &terminal{cmd: b.inspector("tui", "--target", "recording:"+path), output: make(chan []byte, 1024)}
	t.cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	t.pty = must(pty.StartWithSize(t.cmd, &pty.Winsize{Cols: 200, Rows: 60}))
	go func() {
		defer close(t.output)
		for {
			chunk := make([]byte, 32<<10)
			n, err := t.pty.Read(chunk)
			if err != nil {
				return
			}
			t.output <- chunk[:n]
		}
	}()
	return t
}

// await reads until the text has been drawn.
func (t *terminal) await(text string) {
	var seen []byte
	for chunk := range t.output {
		seen = append(seen, chunk...)
		if bytes.Contains(seen, []byte(text)) {
			return
		}
	}
	log.Panicf("the TUI ended without showing %q:\n%s", text, seen)
}

// settle reads until nothing has been drawn for a while, and returns when the last of it came.
func (t *terminal) settle(quiet time.Duration) (last time.Time) {
	for {
		select {
		case _, open := <-t.output:
			last = time.Now()
			if !open {
				log.Panic("the TUI ended early")
			}
		case <-time.After(quiet):
			return last
		}
	}
}

func (t *terminal) press(key string) { must(t.pty.WriteString(key)) }

func (t *terminal) quit() (mebibytes float64) {
	t.press("q")
	for range t.output {
	}
	check(t.cmd.Wait())
	check(t.pty.Close())
	return peakMiB(t.cmd.ProcessState)
}

// benchTUIKeys times keys on the wire screen, from the write to the pty to the first byte drawn.
func benchTUIKeys(b *bench) {
	t := b.openTUI(b.recording(45, 300)) // a little over 100,000 frames
	t.await("lookup")
	t.press("8")
	t.settle(time.Second)
	var times []time.Duration
	for i := range 200 {
		start := time.Now()
		t.press([]string{"k", "k", "\x02", "j"}[i%4])
		<-t.output
		times = append(times, time.Since(start))
		// The pause varies, so that keys do not fall into step with the renderer's clock.
		t.settle(time.Duration(30+i%9) * time.Millisecond)
	}
	t.quit()
	slices.Sort(times)
	b.report("`tui`: a key's redraw among 100,000 frames", "16 ms", "%s median, %s at the 95th percentile", brief(median(times)), brief(times[len(times)*95/100]))
}

func benchTUIOpen(b *bench) {
	path := b.recording(b.megabytes, 1000)
	start := time.Now()
	t := b.openTUI(path)
	t.await("lookup")
	first := time.Since(start)
	t.press("8")
	indexed := t.settle(2 * time.Second).Sub(start)
	measure := fmt.Sprintf("`tui` on a %d MB recording", b.megabytes)
	b.report(measure+": the tools on screen", "1 s", "%s; all indexed after %s", brief(first), brief(indexed))
	b.report(measure+": peak memory", "150 MiB", "%.0f MiB", t.quit())
}
