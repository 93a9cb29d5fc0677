package main

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"
)

// Each shape has a mock answer as many requests as its recording holds.
func init() {
	const key = `"api_key":"Zx81kQ72mWp04Lr5Tn93vBc6Hj2Ydq"`
	same := func(arguments string) (recorded, asked string) { return arguments, arguments }
	for name, c := range map[string]struct {
		flags     []string
		arguments func(i int) (recorded, asked string)
	}{
		"calls with a masked key": {nil, func(i int) (string, string) { return same(fmt.Sprintf(`{"message":"m%d",%s}`, i, key)) }},
		"calls with a masked id":  {nil, func(int) (string, string) { return same(`{"doc_token":"dox` + rand.Text() + `"}`) }},
		"calls with a key in a text": {nil, func(i int) (string, string) {
			return same(fmt.Sprintf(`{"run":"curl -H 'Authorization: Bearer Zx81kQ72mWp04Lr5' /items/%d"}`, i))
		}},
		"ambiguous masks": {nil, func(i int) (string, string) { return same(fmt.Sprintf(`{"password":"pw-%d"}`, i)) }},
		"misses":          {nil, func(i int) (string, string) { return item(i), item(-i - 1) }},
		"equal calls":     {nil, func(int) (string, string) { return same("{}") }},
		"calls by name":   {[]string{"--match", "name"}, func(i int) (string, string) { return item(i), item(-i - 1) }},
		"ignored arguments": {[]string{"--ignore", "**.nonce"}, func(i int) (string, string) {
			return fmt.Sprintf(`{"n":%d,"nonce":1}`, i), fmt.Sprintf(`{"n":%d,"nonce":2}`, i)
		}},
	} {
		shapes["mock, "+name] = shape{n: 800, cpu: func(b *bench, n int) time.Duration {
			var bodies, requests []string
			for i := range n {
				recorded, asked := c.arguments(i)
				bodies = append(bodies, lookupCall(i, recorded), lookupResult(i, item(i)))
				requests = append(requests, lookupCall(i, asked))
			}
			return b.mockCPU(bodies, requests, c.flags...)
		}}
	}
	shapes["mock, calls in a batch"] = shape{n: 500, cpu: func(b *bench, n int) time.Duration {
		bodies := batchedCalls(n)
		return b.mockCPU(bodies, bodies[:1])
	}}
	for name, flags := range map[string][]string{"a masked value": nil, "an ignored value": {"--ignore", "**.api_key"}} {
		shapes["mock, levels above "+name] = shape{n: 90, cpu: func(b *bench, n int) time.Duration {
			bodies := nestedCall(n)[:2]
			bodies[0] = strings.Replace(bodies[0], "null", "{"+key+"}", 1)
			return b.mockCPU(bodies, bodies[:1], flags...)
		}}
	}
	shapes["mock, open sessions"] = shape{n: 2000, cpu: (*bench).mockSessionsCPU}
}

func (b *bench) mockCPU(recorded, requests []string, flags ...string) time.Duration {
	cmd := b.inspector(append([]string{"mock", b.conversation(recorded...)}, flags...)...)
	cmd.Stdin = strings.NewReader(strings.Join(requests, "\n") + "\n")
	return run(cmd).cpu
}

// mockSessionsCPU opens n sessions over HTTP, and ends none.
func (b *bench) mockSessionsCPU(n int) time.Duration {
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`
	cmd := b.inspector("mock", b.conversation(), "--listen", "0")
	stderr := must(cmd.StderrPipe())
	check(cmd.Start())
	_, url, _ := strings.Cut(must(bufio.NewReader(stderr).ReadString('\n')), " at ")
	for range n {
		response := must(http.Post(strings.TrimSpace(url), "application/json", strings.NewReader(initialize)))
		must(io.Copy(io.Discard, response.Body))
		check(response.Body.Close())
	}
	check(cmd.Process.Signal(syscall.SIGTERM)) // in the background, SIGINT is ignored
	check(cmd.Wait())
	return cpuTime(cmd.ProcessState)
}
