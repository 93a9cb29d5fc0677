package service

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func TestARecalledCallSaysHowItsServerDied(t *testing.T) {
	path := filepath.Join(t.TempDir(), "crash.jsonl")
	redactor := succeed(recording.Redaction{}.NewRedactor())
	writer := recording.NewWriter(succeed(os.Create(path)), recording.NewHeader(recording.Target{Name: "shop"}), redactor, recording.Hooks{})
	request := wire.NewRequest("1", "tools/call", `{"name":"stock"}`)
	writer.Append(wire.Frame{Time: time.Now(), Direction: wire.Sent, Channel: wire.Stdio, Body: string(request)})
	writer.Append(wire.Frame{Time: time.Now(), Direction: wire.Received, Channel: wire.Stderr, Body: "KeyError: sku"})
	if err := writer.Close(new(7)); err != nil {
		t.Fatal(err)
	}
	replayed := added(t, session.Options{}, target.Spec{Path: path})
	if err := replayed.log.Index(t.Context()); err != nil {
		t.Fatal(err)
	}

	got := succeed(replayed.Recall(1))
	const want = "the server exited with code 7 with this call open"
	if got.Status != StatusUnanswered || got.Error == nil || got.Error.Message != want || got.Stderr != "KeyError: sku" {
		t.Errorf("got %s, the error %v and the stderr %q", got.Status, got.Error, got.Stderr)
	}
}
