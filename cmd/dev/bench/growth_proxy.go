package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

func init() {
	shapes["proxy: held calls, idle for 2 s"] = shape{n: 50, cpu: func(b *bench, n int) time.Duration { return b.holdIdle(n, 200) }}
	shapes["proxy: earlier answers, 50 held calls idle for 2 s"] = shape{n: 200, constant: true, cpu: func(b *bench, n int) time.Duration { return b.holdIdle(50, n) }}
	shapes["proxy: calls in a batch under a policy"] = shape{n: 1000, cpu: (*bench).judgeBatch}
	shapes["proxy: depth of 400 kB of arguments under a policy"] = shape{n: 90, constant: true, cpu: (*bench).judgeNested}
	shapes["proxy: cancelled stateless calls"] = shape{n: 300, cpu: (*bench).cancelStateless}
	shapes["proxy: sessions that are never ended"] = shape{n: 500, cpu: (*bench).abandonSessions}
}

const growthPolicy = `rules:
  - {tool: pay, action: approve}
  - {arguments: {sql: '(?i)\bdrop\s+table'}, action: block}
`

func toolCall(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

// policedRecorder returns a new folder, and a record command that enforces growthPolicy. Where to record is still to be added.
func (b *bench) policedRecorder() (dir string, cmd *exec.Cmd) {
	dir = must(os.MkdirTemp(b.dir, "shape-"))
	policy := filepath.Join(dir, "policy.yaml")
	check(os.WriteFile(policy, []byte(growthPolicy), 0o600))
	return dir, b.inspector("record", "--policy", policy)
}

func (b *bench) holdIdle(held, answers int) time.Duration {
	dir, cmd := b.policedRecorder()
	path := filepath.Join(dir, "session.jsonl")
	const answer = `{"note":"approval","version":1,"id":"earlier","approve":true,"by":"bench","ts_ms":1}` + "\n"
	check(os.WriteFile(path+".review", []byte(strings.Repeat(answer, answers)), 0o600))
	cmd.Args = append(cmd.Args, "-o", path, "--", "cat")
	in := must(cmd.StdinPipe())
	check(cmd.Start())
	for id := range held {
		must(fmt.Fprintln(in, toolCall(id, "pay", "{}")))
	}
	time.Sleep(2 * time.Second)
	check(in.Close())
	check(cmd.Wait())
	return cpuTime(cmd.ProcessState)
}

// judge sends a line through a policy twenty times, so that starting up is a small part of the cost.
func (b *bench) judge(line string) time.Duration {
	dir, cmd := b.policedRecorder()
	cmd.Args = append(cmd.Args, "-o", filepath.Join(dir, "session.jsonl"), "--", "cat")
	cmd.Stdin = strings.NewReader(strings.Repeat(line+"\n", 20))
	return run(cmd).cpu
}

func (b *bench) judgeBatch(n int) time.Duration {
	var calls []string
	for id := range n {
		calls = append(calls, toolCall(id, "query", `{"sql":"select 1"}`))
	}
	return b.judge("[" + strings.Join(calls, ",") + "]")
}

func (b *bench) judgeNested(depth int) time.Duration {
	sql := strings.Repeat("[", depth) + string(noteOf(400e3)) + strings.Repeat("]", depth)
	return b.judge(toolCall(1, "query", `{"sql":`+sql+"}"))
}

// overHTTP runs a proxy in front of a server while use sends it requests.
func (b *bench) overHTTP(server http.HandlerFunc, use func(post func(body string))) time.Duration {
	upstream := httptest.NewServer(server)
	defer upstream.Close()
	dir, cmd := b.policedRecorder()
	cmd.Args = append(cmd.Args, "--library", filepath.Join(dir, "library"), upstream.URL)
	output := must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	check(cmd.Start())
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(must(bufio.NewReader(output).ReadString('\n')))
	use(func(body string) {
		response := must(http.Post(address, "application/json", strings.NewReader(body)))
		must(io.Copy(io.Discard, response.Body))
		check(response.Body.Close())
	})
	check(cmd.Process.Signal(syscall.SIGTERM))
	check(cmd.Wait())
	return cpuTime(cmd.ProcessState)
}

func (b *bench) cancelStateless(n int) time.Duration {
	neverAnswer := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }
	return b.overHTTP(neverAnswer, func(post func(string)) {
		for id := range n {
			post(toolCall(id, "query", "{}"))
			post(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
		}
	})
}

func (b *bench) abandonSessions(n int) time.Duration {
	var sessions atomic.Int64
	startSession := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Mcp-Session-Id", fmt.Sprint(sessions.Add(1)))
		must(io.WriteString(w, `{"jsonrpc":"2.0","id":0,"result":{}}`))
	}
	return b.overHTTP(startSession, func(post func(string)) {
		for range n {
			post(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}`)
		}
	})
}
