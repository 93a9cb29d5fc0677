package recording

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/target/wire"
)

func TestOnlyAValueTooLongToGuessGetsAFingerprint(t *testing.T) {
	const long, short = "doxcnTq7WF29zgeh6NZ4xGBA2TX", "hunter2-1987"
	record := func() (path, text string) {
		path = filepath.Join(t.TempDir(), "s.jsonl")
		redactor, err := Redaction{}.NewRedactor()
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		writer := NewWriter(leftOpen{&out}, NewHeader(Target{}), redactor, Hooks{})
		params := wire.JSON(`{"name":"get","arguments":{"api_key":"` + long + `","password":"` + short + `"}}`)
		for range 2 {
			writer.Append(wire.Frame{Time: time.Now(), Direction: wire.Sent, Channel: wire.Stdio, Body: string(wire.NewRequest("1", "tools/call", params))})
		}
		if err := writer.Close(nil); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		return path, out.String()
	}
	read := func(path string) (*Log, *Fingerprints) {
		log, err := Redaction{}.OpenRecording(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = log.Close() })
		if err := log.Index(t.Context()); err != nil {
			t.Fatal(err)
		}
		fingerprints, err := log.Fingerprints()
		if err != nil {
			t.Fatal(err)
		}
		return log, fingerprints
	}

	path, text := record()
	if count := strings.Count(text, `"note":"fingerprint"`); count != 1 || strings.Contains(text, long) {
		t.Fatalf("the file has %d fingerprints:\n%s", count, text)
	}
	log, fingerprints := read(path)
	marker, ok := fingerprints.MarkerOf(long)
	if !ok || !strings.Contains(text, `api_key\":\"`+marker) || fingerprints.Length(marker) != len(long) {
		t.Errorf("the long value has the marker %q in:\n%s", marker, text)
	}
	for _, other := range []string{short, strings.ToUpper(long)} {
		if marker, ok := fingerprints.MarkerOf(other); ok {
			t.Errorf("%s is taken for %s", other, marker)
		}
	}

	otherPath, _ := record()
	if _, other := read(otherPath); other.salt == fingerprints.salt {
		t.Error("two files have one salt")
	}

	var filtered bytes.Buffer
	if _, err := log.CopyPart(t.Context(), &filtered, &Part{Frames: []bool{false, false, true}}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(otherPath, filtered.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	_, kept := read(otherPath)
	if got, _ := kept.MarkerOf(long); got != marker {
		t.Errorf("a filtered copy gives the marker %q, want %q", got, marker)
	}
}
