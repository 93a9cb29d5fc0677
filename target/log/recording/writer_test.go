//go:build unix

package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpg/redact"
	"mcpg/target/wire"
)

func sent(body string) wire.Frame {
	return wire.Frame{Direction: wire.Sent, Channel: wire.Stdio, Body: body}
}

// startSession writes a handshake, a tool list and a call, as frames 1 to 6.
func startSession(w *Writer) {
	for i, method := range []string{"initialize", "tools/list", "tools/call"} {
		w.Append(sent(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{}}`, i, method)))
		w.Append(wire.Frame{Direction: wire.Received, Channel: wire.Stdio, Body: fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{}}`, i)})
	}
	w.Flush()
}

func expectFile(t *testing.T, path string, integrity Integrity, seqs ...int64) {
	t.Helper()
	log := succeed(Open(path, succeed(redact.New(nil, nil))))
	defer func() { _ = log.Close() }()
	if err := log.Index(t.Context()); err != nil {
		t.Fatal(err)
	}
	var got []int64
	for position := 1; position <= log.Len(); position++ {
		got = append(got, log.Seq(position))
	}
	if !slices.Equal(got, seqs) || succeed(log.Integrity()) != integrity {
		t.Errorf("%s is %s with the frames %v; want %s with %v", path, succeed(log.Integrity()), got, integrity, seqs)
	}
}

func TestALostFileIsContinuedWithItsHandshake(t *testing.T) {
	for name, c := range map[string]struct {
		lose      func(path string) error
		said, new string
	}{
		"file deleted":   {os.Remove, "deleted", "s.jsonl"},
		"folder deleted": {func(path string) error { return os.RemoveAll(filepath.Dir(path)) }, "deleted", "s.jsonl"},
		"emptied":        {func(path string) error { return os.Truncate(path, 0) }, "truncated", "s.jsonl"},
		"shortened":      {func(path string) error { return os.Truncate(path, 10) }, "truncated", "s.1.jsonl"},
		"overwritten":    {func(path string) error { return os.WriteFile(path, make([]byte, 1e5), 0o600) }, "changed", "s.1.jsonl"},
		"replaced": {func(path string) error {
			_ = os.WriteFile(path+".new", []byte("other"), 0o600)
			return os.Rename(path+".new", path)
		}, "replaced", "s.1.jsonl"},
	} {
		for _, live := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", live ", live), func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "library", "s.jsonl")
				var notices []string
				hooks := Hooks{Lost: func(notice string) { notices = append(notices, notice) }}
				redactor := succeed(redact.New(nil, nil))
				var writer *Writer
				if live {
					liveWriter, log, err := NewLive(path, NewHeader(Target{}), redactor, hooks)
					if err != nil {
						t.Fatal(err)
					}
					defer func() { _ = log.Close() }()
					writer = liveWriter
				} else {
					writer = NewWriter(succeed(Create(path)), NewHeader(Target{}), redactor, hooks)
				}
				startSession(writer)
				if err := c.lose(path); err != nil {
					t.Fatal(err)
				}
				writer.Append(sent("later"))
				if err := writer.Close(nil); err != nil {
					t.Fatal(err)
				}
				next := filepath.Join(filepath.Dir(path), c.new)
				expectFile(t, next, Incomplete, 1, 2, 3, 4, 7)
				if len(notices) != 1 || !strings.Contains(notices[0], "was "+c.said) || !strings.Contains(notices[0], "new file, "+next) {
					t.Errorf("it said %q", notices)
				}
			})
		}
	}
}

func TestAFileThatIsMovedAsideOrSuspendedStaysWhole(t *testing.T) {
	for _, suspended := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "s.jsonl")
		writer := NewWriter(succeed(Create(path)), NewHeader(Target{}), succeed(redact.New(nil, nil)), Hooks{Lost: func(notice string) { t.Error(notice) }})
		startSession(writer)
		if suspended {
			writer.Suspend()
		}
		if IsBeingWritten(path) == suspended {
			t.Errorf("suspended is %v, and so is the lock", suspended)
		}
		_ = succeed(Create(path)).Close()
		writer.Append(sent("later"))
		moved := writer.Locate()
		if err := writer.Close(nil); err != nil || filepath.Base(moved) != "s.1.jsonl" {
			t.Fatal(moved, err)
		}
		expectFile(t, moved, Whole, 1, 2, 3, 4, 5, 6, 7)
	}
}

func TestLinesOfEverySizeAreHashedInOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	writer := NewWriter(succeed(Create(path)), NewHeader(Target{}), succeed(redact.New(nil, nil)), Hooks{})
	for i, size := range []int{300e3, 400e3, 200e3, 500e3, 1, 5e6, 300e3, 1} {
		writer.Append(sent(strings.Repeat(fmt.Sprint(i, " "), size/2)))
		writer.Flush()
	}
	if err := writer.Close(nil); err != nil {
		t.Fatal(err)
	}
	expectFile(t, path, Whole, 1, 2, 3, 4, 5, 6, 7, 8)
}

func TestAReviewTailGivesEachNewEntry(t *testing.T) {
	for name, start := range map[string]string{"UTF-8": "", "UTF-16": "\xff\xfe"} {
		path := filepath.Join(t.TempDir(), "s.jsonl")
		if err := os.WriteFile(path+ReviewSuffix, []byte(start), 0o600); err != nil {
			t.Fatal(err)
		}
		var tail ReviewTail
		for i := range int64(3) {
			if err := AppendReview(path, "kind", wire.EmptyObject.With("n", wire.Marshal(i))); err != nil {
				t.Fatal(err)
			}
			entries := tail.Next(path, "kind")
			if len(entries) == 0 || entries[len(entries)-1].Get("n").Int() != i || start == "" && len(entries) != 1 {
				t.Errorf("%s: after entry %d it gave %v", name, i, entries)
			}
			if again := tail.Next(path, "kind"); again != nil {
				t.Errorf("%s: with nothing new it gave %v", name, again)
			}
		}
	}
}
