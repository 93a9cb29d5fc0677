package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcpg/target"
	"mcpg/target/wire"
)

func init() {
	benchmarks["proxy"] = (*bench).proxy
	benchmarks["long-session"] = (*bench).longSession
	benchmarks["policy"] = (*bench).policy
}

// peerVariable may hold another recorder's command, to which the server's is appended.
const peerVariable = "MCPG_BENCH_PEER"

// relay is a client's end of a process that leads to the trivial server.
type relay struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	lastID  int
	request []byte
	samples []time.Duration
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
	r.request = append(append(fmt.Appendf(r.request, `,"method":%q,"params":`, method), params...), "}\n"...)
	start := time.Now()
	must(r.in.Write(r.request))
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

// race times calls through each relay in turn, so that all meet the same machine.
// A turn is long enough to fill any queue, and a rest keeps one's backlog out of the next one's turn.
func race(relays []*relay, frameBytes, rounds, calls int) []time.Duration {
	params, medians := echoParams(frameBytes), make([]time.Duration, len(relays))
	for range rounds {
		for _, r := range relays {
			for range calls {
				r.samples = append(r.samples, r.ask("tools/call", params))
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
	for i, r := range relays {
		medians[i] = median(r.samples)
	}
	return medians
}

func (b *bench) proxy() {
	server := target.ShellJoin([]string{b.build("./testdata/trivial")})
	for _, size := range []struct {
		name, goal           string
		bytes, rounds, calls int
	}{{"200 B", "1.25 ×", 200, 100, 500}, {"1 MB each way", "3 ×, 64 MiB", 1e6, 12, 60}} {
		relays := []*relay{startRelay(exec.Command("sh", "-c", "cat | "+server+" | cat")), b.recorder("proxy")}
		if peer := os.Getenv(peerVariable); peer != "" {
			relays = append(relays, startRelay(exec.Command("sh", "-c", "exec "+peer+" "+server)))
		}
		medians := race(relays, size.bytes, size.rounds, size.calls)
		relays[0].stop()
		for i, r := range relays[1:] {
			b.report([]string{"`record`", "The peer"}[i]+", round trip of "+size.name, []string{size.goal, ""}[i], "%.2f × the cat relay (%s against %s), %.0f MiB",
				ratio(medians[i+1], medians[0]), brief(medians[i+1]), brief(medians[0]), r.stop())
		}
		check(os.Remove(filepath.Join(b.dir, "proxy.jsonl")))
	}
}

// longSession races a session's last calls against a new session's first, as the machine's speed drifts over a long one.
func (b *bench) longSession() {
	const turn = 500
	calls, window := b.megabytes*1000, max(b.megabytes*10, turn)
	old, params := b.recorder("old"), echoParams(200)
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
	medians := race(relays, 200, 100, 500)
	b.report("`record --policy`, 20 rules, added to a 200 B call", "20 µs", "%s (%s against %s)", brief(medians[1]-medians[0]), brief(medians[1]), brief(medians[0]))
	for _, r := range relays {
		r.stop()
	}
}
