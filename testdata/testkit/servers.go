package testkit

import (
	"bufio"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Quirky returns the server with bad habits; see its package for the list.
func Quirky(t testing.TB) string { return Build(t, "./testdata/quirky") }

// QuirkyHTTP serves quirky over HTTP until the test ends, and returns its URL.
func QuirkyHTTP(t testing.TB, habits ...string) string {
	t.Helper()
	cmd := exec.Command(Quirky(t), append(habits, "http")...)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, cmd)
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("quirky printed no URL: %v", err)
	}
	return strings.TrimSpace(url)
}

// GoServerHTTP serves GoServer over HTTP until the test ends, and returns its URL.
func GoServerHTTP(t testing.TB, flags ...string) string {
	t.Helper()
	// The server does not tell which port 0 gave it, so it is handed a free one.
	address := FreeAddress(t)
	start(t, exec.Command(GoServer(t), append(flags, "-http", address)...))
	Eventually(t, "the Go SDK's server listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address + "/mcp"
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

// Eventually waits for a condition that no event announces.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func start(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
}
