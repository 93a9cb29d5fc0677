//go:build unix

package proxy

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/testdata/testkit"
)

func TestEveryByteGoesThroughUnchanged(t *testing.T) {
	r := newRig(t, shell("cat; exit 3"), "", func(o *Options) { o.MaxFrameBytes = 1000 })
	noise := make([]byte, 3<<20)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	noise = append(noise, "\n"+strings.Repeat("x", 5000)+"\r\n\nno line end"...)
	client := r.relay()
	go func() {
		must(client.in.Write(noise))
		_ = client.in.Close()
	}()
	if echoed := must(io.ReadAll(client.out)); !bytes.Equal(echoed, noise) {
		t.Errorf("sent %d bytes, and %d others came back", len(noise), len(echoed))
	}
	expect(t, "exit code", <-client.code, 3)

	log := openLog(t, r.path)
	expect(t, "frames", log.Len(), 2*(bytes.Count(noise, []byte("\n"))+1))
	expect(t, "integrity", must(log.Integrity()), recording.Whole)
	expectIn(t, string(must(os.ReadFile(r.path))), `"truncated":true,"body":"`+strings.Repeat("x", 1000)+`"}`)
}

func TestPartOfALineIsForwardedAtOnce(t *testing.T) {
	client := newRig(t, target.Spec{Command: "cat"}, "", nil).relay()
	must(io.WriteString(client.in, `{"id"`))
	expect(t, "echo", string(must(client.out.Peek(5))), `{"id"`)
	client.close()
}

func TestIdsAreApartByTypeAndDirection(t *testing.T) {
	r := newRig(t, shell(`read a; read b
		echo '{"jsonrpc":"2.0","id":1,"method":"roots/list"}'; read c
		echo '[{"jsonrpc":"2.0","id":"1","result":{"isError":true}},{"jsonrpc":"2.0","id":1,"result":{}}]'`), "", nil)
	client := r.relay()
	client.send(toolCall(`1`, "number", "{}"))
	client.ask(toolCall(`"1"`, "text", "{}"))
	client.ask(`{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no"}}`)
	client.close()
	expect(t, "steps", story(t, r.path), "number allowed ok; text allowed tool_error")
}

func TestSignalsReachTheServerAndFinishTheFile(t *testing.T) {
	r := newRig(t, shell(`trap 'echo poked' USR1; trap 'exit 42' TERM; echo ready; while :; do sleep 0.05; done`), "", nil)
	client := r.relay()
	client.next()
	client.signals <- syscall.SIGUSR1
	expect(t, "after SIGUSR1", client.next(), "poked")
	client.signals <- syscall.SIGTERM
	expect(t, "exit code", <-client.code, 42)
	expectIn(t, string(must(os.ReadFile(r.path))), `"exit_code":42`)
}

func TestTheProxyEndsWithItsServerAndLeavesNoProcess(t *testing.T) {
	r := newRig(t, shell(`sleep 600 & echo $!; exit 7`), "", nil)
	client := r.relay()
	orphan := must(os.FindProcess(int(client.next().Int())))
	expect(t, "exit code", <-client.code, 7)
	testkit.Eventually(t, "the server's child has ended", func() bool {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(orphan.Pid) + "/stat")
		return orphan.Signal(syscall.Signal(0)) != nil || err == nil && strings.Contains(string(stat), ") Z")
	})
}

func TestAFullDiskIsToldOnceAndStopsNothing(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	r := newRig(t, target.Spec{Command: "cat"}, "", func(o *Options) { o.Output = "/dev/full" })
	client := r.relay()
	for range 3 {
		expect(t, "echo", client.ask("1"), "1")
	}
	expect(t, "exit code", client.close(), 0)
	expectIn(t, <-r.notices, "no space left")
	expect(t, "further notices", len(r.notices), 0)
}

func TestAMistypedCommandLeavesTheLastRecordingAlone(t *testing.T) {
	r := newRig(t, target.Spec{Command: "./no-such-server"}, "", nil)
	if _, err := r.Relay(Client{}); err == nil {
		t.Fatal("it started")
	}
	if _, err := os.Stat(r.path); err == nil {
		t.Error("a file was made")
	}
}
