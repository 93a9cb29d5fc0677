package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"mcpg/testdata/testkit"
)

func TestAnElicitationIsAskedOnATerminal(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		cmd := exec.Command(testkit.Mcpg(t), "inspector", "call", "demo", "refund_order", "id=ord_7f3a91c2", "--protocol-version", version)
		cmd.Env = []string{"TERM=xterm", "NO_COLOR=1"}
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		screen := bufio.NewReader(terminal)
		question, _ := screen.ReadString('?')
		fmt.Fprint(terminal, "perhaps\ny\nlate\ny\n")
		rest, _ := io.ReadAll(screen) // it fails once the program has ended
		err = cmd.Wait()
		_, _ = watchdog.Stop(), terminal.Close()
		if err != nil || !strings.HasPrefix(question, "The server asks: Refund 189.50") ||
			!strings.Contains(string(rest), "not a valid boolean") || !strings.Contains(string(rest), `"status": "refunded"`) {
			t.Errorf("%s: %v\n%s%s", version, err, question, rest)
		}
	}
}
