package recording

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcpg/redact"
	"mcpg/target/wire"
)

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func frozenText() string {
	return string(succeed(os.ReadFile("../../../testdata/frozen/recording-v1.jsonl")))
}

func indexText(t *testing.T, text string) (*Log, error) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	log, err := Open(path, succeed(redact.New(nil, nil)))
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = log.Close() })
	return log, log.Index(t.Context())
}

func TestIntegritySurvivesEncodingsAndCopies(t *testing.T) {
	text := frozenText()
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = succeed(zipper.Write([]byte(text))), zipper.Close()
	unfinished := text[:strings.Index(text, `{"note":"end"`)]
	for name, c := range map[string]struct {
		text string
		want Integrity
	}{
		"as written": {text, Whole}, "BOM": {"\uFEFF" + text, Whole}, "gzip": {zipped.String(), Whole},
		"CRLF and blank lines": {strings.ReplaceAll(text, "\n", "\r\n\r\n"), Whole},
		"UTF-16":               {succeed(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)), Whole},
		"cut short":            {text[:len(text)-9], Incomplete},
		"edited":               {strings.Replace(text, "quirky", "quirks", 1), Edited},
		"another tool's":       {strings.Replace(unfinished, `"writer"`, `"other"`, 1), Unknown},
	} {
		log := succeed(indexText(t, c.text))
		var copied strings.Builder
		succeed(log.Copy(t.Context(), &copied))
		for _, log := range []*Log{log, succeed(indexText(t, copied.String()))} {
			if got := succeed(log.Integrity()); got != c.want || log.Len() != strings.Count(text, `{"seq"`) {
				t.Errorf("%s: %s with %d frames, want %s", name, got, log.Len(), c.want)
			}
		}
	}
}

func TestAFileIsFollowedUntilItsWriterCloses(t *testing.T) {
	path, redactor := filepath.Join(t.TempDir(), "s.jsonl"), succeed(redact.New(nil, nil))
	writer := NewWriter(succeed(Create(path)), NewHeader(Target{}), redactor, Hooks{})
	log := succeed(Open(path, redactor))
	defer func() { _ = log.Close() }()
	followed := make(chan error, 1)
	go func() { followed <- log.Follow(t.Context()) }()
	for n := 1; n <= 3; n++ {
		writer.Append(wire.Frame{Direction: wire.Received, Channel: wire.Stderr, Body: "bad \xff"})
		for changed := log.Changed(); log.Len() < n; changed = log.Changed() {
			<-changed
		}
	}
	if frame := succeed(log.Frame(3)); !log.Status().Growing || !frame.Lossy || frame.Seq != 3 {
		t.Errorf("while written: %+v, %+v", log.Status(), frame)
	}
	if err := writer.Close(nil); err != nil || <-followed != nil || succeed(log.Integrity()) != Whole {
		t.Errorf("once closed: %v, %+v", err, log.Status())
	}
}

func TestCreateMovesAFileAsideWithItsReview(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"s.jsonl", "s.jsonl.review", "s.1.jsonl"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_ = succeed(Create(filepath.Join(dir, "s.jsonl"))).Close()
	for name, want := range map[string]string{"s.jsonl": "", "s.1.jsonl": "s.1.jsonl", "s.2.jsonl": "s.jsonl", "s.2.jsonl.review": "s.jsonl.review"} {
		if got := succeed(os.ReadFile(filepath.Join(dir, name))); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func FuzzRecording(f *testing.F) {
	header, frames, _ := strings.Cut(frozenText(), "\n")
	f.Add(frames)
	f.Add(`{"note":"later"}` + "\n" + `{"seq":1,"ts_ms":1,"direction":"sent","channel":"http-request","http":{"exchange":1},"body":"{\"id\":1,\"method\":\"a\"}"}` +
		"\n" + `{"seq":2,"ts_ms":1,"direction":"received","channel":"http-response","http":{"exchange":1,"status":500},"body":""}`)
	f.Fuzz(func(t *testing.T, lines string) {
		log, err := indexText(t, header+"\n"+lines)
		if err != nil {
			return
		}
		for id := range log.CallCount() {
			succeed(log.Ending(id + 1))
		}
		var copied strings.Builder
		succeed(log.Copy(t.Context(), &copied))
		if again := succeed(indexText(t, copied.String())); again.Len() != log.Len() {
			t.Fatalf("a copy of %d frames has %d", log.Len(), again.Len())
		}
	})
}
