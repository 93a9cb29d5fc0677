package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/testdata/testkit"
)

// An officialClient holds a short session with a URL or a command, and words what it got.
type officialClient func(t *testing.T, server ...string) string

func goClient(t *testing.T, server ...string) string {
	t.Helper()
	var transport mcp.Transport = &mcp.CommandTransport{Command: exec.Command(server[0], server[1:]...)}
	if strings.HasPrefix(server[0], "http") {
		transport = &mcp.StreamableClientTransport{Endpoint: server[0]}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "test_simple_text"})
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s, %v, %s", session.InitializeResult().ServerInfo.Name, len(listed.Tools) > 20, result.Content[0].(*mcp.TextContent).Text)
}

func typeScriptClient(t *testing.T, server ...string) string {
	t.Helper()
	cmd := exec.Command(testkit.NodeServer(t, "everything")[0], append([]string{filepath.Join(testkit.Root(), "testdata", "peers", "client.mjs")}, server...)...)
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}

// listening starts a verb on a free port, and returns its URL and what stops it.
func listening(t *testing.T, args ...string) (url string, stop func()) {
	t.Helper()
	cmd := exec.Command(testkit.Mcpg(t), append(append([]string{"inspector"}, args...), "--listen", "0")...)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s ended with %v", args[0], err)
		}
	})
	t.Cleanup(stop)
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	return regexp.MustCompile(`http://\S+`).FindString(line), stop
}

// The Go client speaks the stateless era where it can and the TypeScript one
// the older, so each is also served a recording of the other era.
func TestOfficialClientsCannotTellTheProxyOrTheMockFromTheServer(t *testing.T) {
	clients := map[string]officialClient{"go": goClient, "typescript": typeScriptClient}
	for name, client := range clients {
		for _, transport := range []string{"stdio", "-stateless=true", "-stateless=false"} {
			t.Run(name+" "+transport, func(t *testing.T) {
				t.Parallel()
				mcpg, path := testkit.Mcpg(t), filepath.Join(t.TempDir(), "s.jsonl")
				want := client(t, testkit.GoServer(t))
				same := func(through, got string) {
					if got != want {
						t.Errorf("through %s: %q, want %q", through, got, want)
					}
				}
				if transport == "stdio" {
					same("record", client(t, mcpg, "inspector", "record", "-o", path, "--", testkit.GoServer(t)))
					url, _ := listening(t, "record", "--library", t.TempDir(), testkit.GoServer(t))
					same("record from HTTP to stdio", client(t, url))
				} else {
					server := testkit.GoServerHTTP(t, transport)
					url, stop := listening(t, "record", "-o", path, server)
					same("record", client(t, url))
					stop()
					same("record from stdio to HTTP", client(t, mcpg, "inspector", "record", "--library", t.TempDir(), server))
				}
				url, _ := listening(t, "mock", path)
				for other, client := range clients {
					same("mock over stdio to "+other, client(t, mcpg, "inspector", "mock", path))
					same("mock over HTTP to "+other, client(t, url))
				}
			})
		}
	}
}

func TestTheMockReplaysProgressToTheCallersToken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if output, err := exec.Command(testkit.Mcpg(t), "inspector", "call", "demo", "count_stock", "seconds=0.05", "--record", path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	url, _ := listening(t, "mock", path, "--pace")
	var reports atomic.Int64
	client := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			if request.Params.ProgressToken == "mine" {
				reports.Add(1)
			}
		},
	})
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	params := &mcp.CallToolParams{Name: "count_stock", Arguments: map[string]float64{"seconds": 0.05}, Meta: mcp.Meta{"progressToken": "mine"}}
	if _, err := session.CallTool(t.Context(), params); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "all five reports have come", func() bool { return reports.Load() == 5 })
}
