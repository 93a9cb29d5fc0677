package recording

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/redact"
	"mcpg/target/wire"
)

// withUnreadTail returns a log that was indexed while its file was empty and being written. The file is now finished.
func withUnreadTail(t *testing.T, frames int) *Log {
	path, redactor := filepath.Join(t.TempDir(), "s.jsonl"), succeed(redact.New(nil, nil))
	writer := NewWriter(succeed(Create(path)), NewHeader(Target{}), redactor, Hooks{})
	log := succeed(Open(path, redactor))
	t.Cleanup(func() { _ = log.Close() })
	if err := log.Index(t.Context()); err != nil {
		t.Fatal(err)
	}
	for range frames {
		writer.Append(wire.Frame{Direction: wire.Received, Channel: wire.Stderr, Body: "line"})
	}
	if err := writer.Close(nil); err != nil {
		t.Fatal(err)
	}
	return log
}

func TestAnInterruptedIndexLosesNothing(t *testing.T) {
	log := withUnreadTail(t, 500)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := log.Index(cancelled); err == nil || !log.Status().Growing {
		t.Errorf("with its tail unread, the log must not look finished: %v, %+v", err, log.Status())
	}
	if err := log.Index(t.Context()); err != nil || log.Len() != 500 || log.Status().Growing {
		t.Errorf("afterwards: %v, %+v", err, log.Status())
	}
}

func TestALiveLogOutlastsItsCopy(t *testing.T) {
	const full = "/dev/full"
	if _, err := os.Stat(full); err != nil {
		t.Skip(err)
	}
	failures := 0
	writer, log, err := NewLive(full, NewHeader(Target{}), succeed(redact.New(nil, nil)), Hooks{Failed: func(error) { failures++ }})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	writer.Append(wire.Frame{Direction: wire.Received, Channel: wire.Stderr, Body: "line"})
	writer.Flush()
	if log.Len() != 1 || succeed(log.Integrity()) != Whole {
		t.Errorf("the log has %+v", log.Status())
	}
	if err := writer.Close(nil); err == nil || failures != 1 {
		t.Errorf("closing gave %v, after %d reports of the failure", err, failures)
	}
}

func TestAFullTemporaryLogSaysSoAndItsCopyGoesOn(t *testing.T) {
	defer func(usual int) { mostTemporaryBytes = usual }(mostTemporaryBytes)
	mostTemporaryBytes = 1 << 20
	path := filepath.Join(t.TempDir(), "s.jsonl")
	var told []error
	writer, log, err := NewLive(path, NewHeader(Target{}), succeed(redact.New(nil, nil)), Hooks{Failed: func(err error) { told = append(told, err) }})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	for range 5 {
		writer.Append(wire.Frame{Direction: wire.Received, Channel: wire.Stderr, Body: strings.Repeat("x ", 200_000)})
		writer.Flush()
	}
	if log.Len() != 2 || succeed(log.Integrity()) != Incomplete || !strings.Contains(log.Status().Warning, "limit of 1 MiB") || len(told) != 1 {
		t.Errorf("the log has %+v, and told of %v", log.Status(), told)
	}
	if err := writer.Close(nil); err != nil {
		t.Errorf("the copy is whole, but closing gave %v", err)
	}
	kept := succeed(indexText(t, string(succeed(os.ReadFile(path)))))
	if kept.Len() != 5 || succeed(kept.Integrity()) != Whole {
		t.Errorf("the copy has %+v", kept.Status())
	}
}
