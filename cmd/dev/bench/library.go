package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mcpg/session/review/store/folder"
)

func init() { benchmarks["library"] = benchLibrary }

func benchLibrary(b *bench) {
	dir, sessions := b.library()
	index := filepath.Join(dir, folder.IndexName)
	first := b.againstRelease(1, func(b *bench) cost {
		check(os.RemoveAll(index))
		return run(b.inspector("review", dir, "--json"))
	})
	b.report(fmt.Sprintf("Library of %d recordings, %d MB: the first index, against %s", sessions, b.megabytes, releaseCommit),
		"2 × as fast, 300 MiB", "%s; the index has %d MB", first, must(os.Stat(index)).Size()/1e6)
	later := medianOf(5, func() { run(b.inspector("review", dir, "--json")) })
	b.report("Library: `review` after that", "1 s", "%s: 1/%.0f of the first", brief(later), ratio(first.now.time, later))

	check(os.Remove(librarySession(dir, 0)))
	writeSession(librarySession(dir, sessions), sessions)
	b.report("Library: `review` with one file gone and one new", "1 s", "%s", brief(run(b.inspector("review", dir, "--json")).time))
	b.servedViews(dir)
	b.unrelatedFile()
}

// unrelatedFile puts one large JSON value in a library.
func (b *bench) unrelatedFile() {
	dir := must(os.MkdirTemp(b.dir, "unrelated-"))
	empty := run(b.inspector("review", dir, "--json"))
	file := must(os.Create(filepath.Join(dir, "dump.json")))
	must(file.WriteString(`{"rows":[`))
	megabyte := strings.Repeat(`"0123456",`, 100_000)
	for range b.megabytes / 5 {
		must(file.WriteString(megabyte))
	}
	must(file.WriteString(`0]}`))
	check(file.Close())
	with := run(b.inspector("review", dir, "--json"))
	b.report(fmt.Sprintf("Library: an unrelated file of %d MB", b.megabytes/5), "next to nothing", "%s, %.0f MiB; without it %s, %.0f MiB",
		brief(with.time), with.peakMiB, brief(empty.time), empty.peakMiB)
}

// servedLibrary is a running serve --library.
type servedLibrary struct {
	server *exec.Cmd
	origin string
	token  string
}

func (b *bench) serveLibrary(dir string) *servedLibrary {
	return b.serve("bench", "--library", dir, "--bind", "0", "--session-token", "bench")
}

// serve starts one, which is then asked with a token.
func (b *bench) serve(token string, args ...string) *servedLibrary {
	server := b.inspector(append([]string{"serve", "--json"}, args...)...)
	stdout := must(server.StdoutPipe())
	check(server.Start())
	var started struct{ URL string }
	check(json.Unmarshal(must(bufio.NewReader(stdout).ReadBytes('\n')), &started))
	origin, _, _ := strings.Cut(started.URL, "/?")
	return &servedLibrary{server, strings.TrimSuffix(origin, "/"), token}
}

func (s *servedLibrary) stop() {
	check(s.server.Process.Signal(syscall.SIGTERM)) // under nohup, SIGINT is ignored
	check(s.server.Wait())
}

// ask returns the answer of a review route.
func (s *servedLibrary) ask(method, route, body string) string {
	request := must(http.NewRequest(method, s.origin+"/api/v1/review/"+route, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response := must(http.DefaultClient.Do(request))
	answer := must(io.ReadAll(response.Body))
	check(response.Body.Close())
	if response.StatusCode != http.StatusOK {
		log.Panicf("%s: %s", route, response.Status)
	}
	return string(answer)
}

func (b *bench) servedViews(dir string) {
	served := b.serveLibrary(dir)
	defer served.stop()
	ask := func(method, route, body string) time.Duration {
		return medianOf(9, func() { served.ask(method, route, body) })
	}
	for _, asked := range []struct{ label, query string }{
		{"100 rows", "?limit=100"},
		{"100 rows, filtered by field and word", "?limit=100&filter=" + url.QueryEscape("agent:agent-1* since:30d "+wordAt(500))},
		{"every row", ""},
	} {
		var slowest time.Duration
		var name string
		for _, view := range []string{"summary", "sessions", "approvals", "priorities", "alerts", "shares", "auth-posture", "sample"} {
			took := ask("GET", view+asked.query, "")
			if took > slowest {
				slowest = took
				name = view
			}
		}
		b.report("Library: the slowest served view, "+asked.label, "100 ms", "%s (`%s`)", brief(slowest), name)
	}
	search := func(ranks ...uint64) string {
		var words []string
		for _, rank := range ranks {
			words = append(words, wordAt(rank))
		}
		return brief(ask("POST", "recollect", fmt.Sprintf(`{"prompt":%q}`, strings.Join(words, " "))))
	}
	b.report("Library: a served search for three words", "100 ms", "%s; %s if every session has them all", search(900, 5000, 30_000), search(1, 2, 3))
}

func medianOf(runs int, work func()) time.Duration {
	var times []time.Duration
	for range runs {
		start := time.Now()
		work()
		times = append(times, time.Since(start))
	}
	return median(times)
}
