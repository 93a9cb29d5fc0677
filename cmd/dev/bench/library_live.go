package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func init() {
	benchmarks["live"] = (*bench).live
	if runtime.GOOS == "linux" {
		shapes["serve --library, 50 new calls after so many MB"] = shape{n: 5, cpu: newCallsCost, constant: true}
	}
}

// liveSession is a recording that this process is writing, in a library that serve watches.
type liveSession struct {
	*servedLibrary
	writer *recording.Writer
	ranks  *rand.Zipf
	calls  int
}

// liveSession starts serve on a session of some size, and waits until it has been read.
func (b *bench) liveSession(megabytes int) *liveSession {
	dir := must(os.MkdirTemp(b.dir, "live-"))
	path := filepath.Join(dir, "live.jsonl")
	header := target.NewHeader("depot", target.Description{Command: "depot"})
	s := &liveSession{
		writer: recording.NewWriter(must(recording.Create(path)), header, must(recording.Redaction{}.NewRedactor()), recording.Hooks{}),
		ranks:  rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 50_000),
	}
	for must(os.Stat(path)).Size() < int64(megabytes)*1e6 {
		for range 100 {
			s.call()
			s.answer()
		}
		s.writer.Flush()
	}
	s.servedLibrary = b.serveLibrary(dir)
	s.awaitSteps()
	return s
}

func (s *liveSession) close() {
	s.stop()
	check(s.writer.Close(nil))
}

func (s *liveSession) append(direction wire.Direction, body string) int64 {
	return s.writer.Append(wire.Frame{Time: time.Now(), Direction: direction, Channel: wire.Stdio, Body: body})
}

// call sends a call with the id that the result of one half as far in named, and returns its frame's number.
func (s *liveSession) call() int64 {
	s.calls++
	return s.append(wire.Sent, lookupCall(s.calls, fmt.Sprintf(`{"id":"item_%08d_%d","note":%q}`, s.calls/2, s.calls%2, zipfText(s.ranks, 20))))
}

func (s *liveSession) answer() {
	result := fmt.Sprintf(`{"text":%q,"next":["item_%08d_0","item_%08[2]d_1"]}`, zipfText(s.ranks, 290), s.calls)
	s.append(wire.Received, lookupResult(s.calls, result))
}

// await asks for a view until its text holds what is wanted.
func (s *liveSession) await(route, wanted string, pause time.Duration) {
	s.writer.Flush()
	for !strings.Contains(s.ask("GET", route, ""), wanted) {
		time.Sleep(pause)
	}
}

func (s *liveSession) awaitSteps() {
	s.await("sessions", fmt.Sprintf(`"stepCount":%d,`, s.calls), 150*time.Millisecond)
}

// live times a held call's way from its recorder to the approval board.
func (b *bench) live() {
	megabytes := max(b.megabytes/10, 1)
	s := b.liveSession(megabytes)
	defer s.close()
	var slowest time.Duration
	typical := medianOf(9, func() {
		start := time.Now()
		place := policy.Place{Frame: s.call()}
		held := approval.Approval{ID: fmt.Sprint("held", s.calls), Place: place, Tool: "lookup", Rule: "ask", Status: approval.Open}
		s.writer.Note(policy.Decision{Action: policy.Approve, Rule: "ask"}.Note(place, start.UnixMilli()))
		s.writer.Note(held.Note())
		s.await("approvals?limit=20", `"`+held.ID+`"`, 10*time.Millisecond)
		slowest = max(slowest, time.Since(start))
	})
	b.report(fmt.Sprintf("A held call reaching the board, in a live session of %d MB", megabytes), "0.5 s", "%s; %s at most", brief(typical), brief(slowest))
}

// newCallsCost is what serve spends on some calls, once it has read the session before them.
func newCallsCost(b *bench, megabytes int) time.Duration {
	s := b.liveSession(megabytes)
	defer s.close()
	before := runningCPU(s.server.Process.Pid)
	for range 50 {
		s.call()
		s.answer()
		s.awaitSteps()
	}
	return runningCPU(s.server.Process.Pid) - before
}

// runningCPU is the processor time of a process so far, from Linux's /proc.
func runningCPU(pid int) time.Duration {
	const tick = 10 * time.Millisecond
	stat := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))))
	afterName := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	user := must(strconv.Atoi(afterName[11]))
	system := must(strconv.Atoi(afterName[12]))
	return time.Duration(user+system) * tick
}
