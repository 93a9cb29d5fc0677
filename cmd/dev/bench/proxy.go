package main

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcpg/target/wire"
)

func init() {
	benchmarks["proxy"] = (*bench).proxy
	benchmarks["long-session"] = (*bench).longSession
	benchmarks["policy"] = (*bench).policy
}

// peerVariable may hold another recorder's command, to which the server's is appended.
const peerVariable = "MCPG_BENCH_PEER"

// smallestPipe is how many bytes any pipe holds.
const smallestPipe = 4096

// relay is a client's end of a process that leads to a server.
type relay struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	lastID  int
	request []byte
}

func startRelay(cmd *exec.Cmd) *relay {
	r := &relay{cmd: cmd, in: must(cmd.StdinPipe()), out: bufio.NewReaderSize(must(cmd.StdoutPipe()), 4<<20)}
	check(cmd.Start())
	r.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	r.ask("tools/list", "{}")
	return r
}

func (b *bench) recorder(name string, flags ...string) *relay {
	args := append([]string{"record", "-o", filepath.Join(b.dir, name+".jsonl")}, flags...)
	return startRelay(b.inspector(append(args, "--", b.build("./testdata/trivial"))...))
}

func (r *relay) ask(method string, params wire.JSON) time.Duration {
	r.lastID++
	r.request = strconv.AppendInt(append(r.request[:0], `{"jsonrpc":"2.0","id":`...), int64(r.lastID), 10)
	r.request = fmt.Appendf(r.request, `,"method":%q,"params":`, method)
	r.request = append(r.request, params...)
	r.request = append(r.request, "}\n"...)
	start := time.Now()
	if len(r.request) <= smallestPipe {
		must(r.in.Write(r.request))
	} else {
		// A server that only copies answers before it has read all, and stops unless its answer is being read.
		var writing sync.WaitGroup
		defer writing.Wait()
		writing.Go(func() { must(r.in.Write(r.request)) })
	}
	must(r.out.ReadSlice('\n'))
	return time.Since(start)
}

func (r *relay) stop() (peak float64) {
	check(r.in.Close())
	check(r.cmd.Wait())
	return peakMiB(r.cmd.ProcessState)
}

func echoParams(frameBytes int) wire.JSON {
	return `{"name":"echo","arguments":{"id":"item_00000001","note":` + noteOf(frameBytes) + "}}"
}

// race times calls through each relay in turn, so that all meet the same machine. A turn is long
// enough to fill any queue, and a rest keeps one's backlog out of the next one's turn. It returns
// the mean call of each one's median turn: a median call would hide the waits at a full queue.
func race(relays []*relay, frameBytes, rounds, calls int) []time.Duration {
	params := echoParams(frameBytes)
	turns := make([][]time.Duration, len(relays))
	for range rounds {
		for i, r := range relays {
			var total time.Duration
			for range calls {
				total += r.ask("tools/call", params)
			}
			turns[i] = append(turns[i], total/time.Duration(calls))
			time.Sleep(50 * time.Millisecond)
		}
	}
	var medians []time.Duration
	for _, times := range turns {
		medians = append(medians, median(times))
	}
	return medians
}

// proxy uses cat as the server, so that the baseline holds no work but copying.
func (b *bench) proxy() {
	b.roundTrip("200 B", "1.25 ×", 200, 100, 500)
	b.roundTrip("1 MB each way", "3 × the relay or 1.25 × the hashing, 64 MiB", 1e6, 12, 60)
}

func (b *bench) roundTrip(name, goal string, frameBytes, rounds, calls int) {
	path := filepath.Join(b.dir, "proxy.jsonl")
	relays := []*relay{
		startRelay(exec.Command("sh", "-c", "cat | cat | cat")),
		startRelay(b.inspector("record", "-o", path, "--", "cat")),
	}
	peer := os.Getenv(peerVariable)
	if peer != "" {
		relays = append(relays, startRelay(exec.Command("sh", "-c", "exec "+peer+" cat")))
	}
	times := race(relays, frameBytes, rounds, calls)
	relays[0].stop()
	hashing := hashTime(2 * frameBytes)
	report := func(who, goal string, i int) {
		peak := relays[i].stop()
		cpu := cpuTime(relays[i].cmd.ProcessState) / time.Duration(rounds*calls)
		b.report(who+", round trip of "+name, goal, "%.2f × the cat relay (%s against %s), %.2f × the hashing alone (%s); %s of CPU, %.0f MiB",
			ratio(times[i], times[0]), brief(times[i]), brief(times[0]), ratio(times[i], hashing), brief(hashing), brief(cpu), peak)
	}
	report("`record`", goal, 1)
	if peer != "" {
		report("The peer", "", 2)
	}
	check(os.Remove(path))
}

// hashTime is how long SHA-256 takes over some bytes. A recording's end note needs that of every line.
func hashTime(bytes int) time.Duration {
	data := make([]byte, bytes)
	var samples []time.Duration
	for range 21 {
		start := time.Now()
		sha256.Sum256(data)
		samples = append(samples, time.Since(start))
	}
	return median(samples)
}

// longSession races a session's last calls against a new session's first, as the machine's speed drifts over a long one.
func (b *bench) longSession() {
	const turn = 500
	calls := b.megabytes * 1000
	window := max(b.megabytes*10, turn)
	old := b.recorder("old")
	params := echoParams(200)
	for range calls - window {
		old.ask("tools/call", params)
	}
	fresh := b.recorder("fresh")
	medians := race([]*relay{fresh, old}, 200, window/turn, turn)
	fresh.stop()
	b.report(fmt.Sprintf("`record`, last against first %d of %d calls", window, calls), "no growth", "%.2f × (%s against %s), %.0f MiB",
		ratio(medians[1], medians[0]), brief(medians[1]), brief(medians[0]), old.stop())
	check(os.Remove(filepath.Join(b.dir, "old.jsonl")))
}

// policy uses twenty rules that all have to be tried: ten on the tool's name, and ten patterns on its arguments.
func (b *bench) policy() {
	var rules strings.Builder
	for i := range 10 {
		fmt.Fprintf(&rules, "  - {tool: \"delete_%d*\", action: block}\n", i)
		fmt.Fprintf(&rules, "  - {tool: \"*\", arguments: {id: '(?i)\\bdrop\\s+table_%d'}, action: block}\n", i)
	}
	path := filepath.Join(b.dir, "policy.yaml")
	check(os.WriteFile(path, []byte("rules:\n"+rules.String()), 0o600))
	relays := []*relay{b.recorder("plain"), b.recorder("guarded", "--policy", path)}
	const rounds, calls = 100, 500
	medians := race(relays, 200, rounds, calls)
	for _, r := range relays {
		r.stop()
	}
	addedCPU := (cpuTime(relays[1].cmd.ProcessState) - cpuTime(relays[0].cmd.ProcessState)) / (rounds * calls)
	b.report("`record --policy`, 20 rules, added to a 200 B call", "20 µs", "%s (%s against %s); %s of CPU",
		brief(medians[1]-medians[0]), brief(medians[1]), brief(medians[0]), brief(addedCPU))
}
