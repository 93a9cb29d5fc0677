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
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mcpg/session/review/library"
)

func init() { benchmarks["library"] = benchLibrary }

func benchLibrary(b *bench) {
	dir, sessions := b.library()
	first := run(b.inspector("review", dir, "--json"))
	b.report(fmt.Sprintf("Library of %d recordings, %d MB: the first index", sessions, b.megabytes), "90 s, 300 MiB", "%s, %.0f MiB; the index has %d MB",
		brief(first.time), first.peakMiB, must(os.Stat(filepath.Join(dir, library.IndexName))).Size()/1e6)
	later := medianOf(5, func() { run(b.inspector("review", dir, "--json")) })
	b.report("Library: `review` after that", "1 s", "%s: 1/%.0f of the first", brief(later), ratio(first.time, later))

	check(os.Remove(librarySession(dir, 0)))
	writeSession(librarySession(dir, sessions), sessions)
	b.report("Library: `review` with one file gone and one new", "1 s", "%s", brief(run(b.inspector("review", dir, "--json")).time))
	b.servedLibrary(dir)
}

func (b *bench) servedLibrary(dir string) {
	server := b.inspector("serve", "--library", dir, "--bind", "0", "--session-token", "bench", "--json")
	stdout := must(server.StdoutPipe())
	check(server.Start())
	defer func() {
		check(server.Process.Signal(syscall.SIGTERM)) // under nohup, SIGINT is ignored
		check(server.Wait())
	}()
	var started struct{ URL string }
	check(json.Unmarshal(must(bufio.NewReader(stdout).ReadBytes('\n')), &started))
	origin, _, _ := strings.Cut(started.URL, "/?")
	ask := func(method, route, body string) time.Duration {
		return medianOf(9, func() {
			request := must(http.NewRequest(method, origin+"/api/v1/review/"+route, strings.NewReader(body)))
			request.Header.Set("Authorization", "Bearer bench")
			response := must(http.DefaultClient.Do(request))
			must(io.Copy(io.Discard, response.Body))
			if check(response.Body.Close()); response.StatusCode != http.StatusOK {
				log.Panicf("%s: %s", route, response.Status)
			}
		})
	}
	for _, asked := range []struct{ label, query string }{
		{"100 rows", "?limit=100"},
		{"100 rows, filtered by field and word", "?limit=100&filter=" + url.QueryEscape("agent:agent-1* since:30d "+wordAt(500))},
		{"every row", ""},
	} {
		var slowest time.Duration
		var name string
		for _, view := range []string{"summary", "sessions", "approvals", "priorities", "alerts", "shares", "auth-posture", "sample"} {
			if took := ask("GET", view+asked.query, ""); took > slowest {
				slowest, name = took, view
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
