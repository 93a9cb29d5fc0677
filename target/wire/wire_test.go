package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,true,null],"b":{}}`, `"\ud83d\ude00 \ud83d \u00e9\n\/"`, `[1,]`, `{"a":1,}`, `01`, `1.`, `"\u12g4"`, "\"a\tb\"",
		`{"jsonrpc":"2.0","id":1,"result":{"a":NaN}}`, ` [ ] `, "1\x00", "", `[{"id":1,"method":"a"},7]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(Parse(text)) == 0 {
			t.Fatal("a frame gave no message")
		}
		value, err := ParseJSON(text)
		if !errors.Is(err, ErrTooDeep) && (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("encoding/json disagrees with: %v", err)
		}
		if !utf8.ValidString(text) {
			return
		}
		var want string
		if value.IsString() && (json.Unmarshal([]byte(text), &want) != nil || value.Str() != want) {
			t.Fatalf("Str = %q, want %q", value.Str(), want)
		}
		if !value.Equal(value.Compact()) || Quote(text).Str() != text {
			t.Fatal("compacting or quoting changed the meaning")
		}
	})
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]JSON]bool{
		{`{"a":1.10,"b":"\u0041"}`, `{ "b":"A", "a":11e-1 }`}: true, {`-0`, `0.0`}: true,
		{`9007199254740993`, `9007199254740992`}: false, {`[1,2]`, `[2,1]`}: false, {`1`, `"1"`}: false,
		{`{"a":1,"b":2}`, `{"a":2,"b":1}`}: false, {`[]`, `{}`}: false,
	} {
		if pair[0].Equal(pair[1]) != want {
			t.Errorf("Equal%v = %v", pair, !want)
		}
	}
}

func writeInPieces(w io.Writer, data []byte, size uint8) {
	for piece := range slices.Chunk(data, int(size)+1) {
		_, _ = w.Write(piece)
	}
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("one\r\n\na line that is over the limit\nlast"), uint8(2))
	f.Add([]byte("12345678\n123456789\n"), uint8(200))
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		type line struct {
			text      string
			truncated bool
		}
		var got, want []line
		splitter := &LineSplitter{Max: 8, Emit: func(text string, truncated bool) { got = append(got, line{text, truncated}) }}
		writeInPieces(splitter, data, size)
		splitter.Flush()
		for text := range bytes.Lines(data) {
			text = bytes.TrimSuffix(text, []byte("\n"))
			want = append(want, line{string(text[:min(len(text), 8)]), len(text) > 8})
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

const oddStream = "\uFEFFdata: a\ndata:b\n\n: comment\r\n\r\nevent: endpoint\rdata:  c\r\rid: 7\nretry: 25\ndata:\n\nid: 8\ndata: cut short"

func splitEvents(data []byte, size uint8, limit int) (events []Event, splitter *EventSplitter) {
	splitter = &EventSplitter{Max: limit, Emit: func(event Event) { events = append(events, event) }}
	writeInPieces(splitter, data, size)
	return events, splitter
}

func TestEvents(t *testing.T) {
	events, splitter := splitEvents([]byte(oddStream), 0, 100)
	if want := []Event{{Data: "a\nb"}, {Type: "endpoint", Data: " c"}}; !slices.Equal(events, want) {
		t.Errorf("got %v, want %v", events, want)
	}
	if splitter.LastID != "7" || splitter.Retry != 25*time.Millisecond {
		t.Errorf("would resume from %q after %v", splitter.LastID, splitter.Retry)
	}
	events, _ = splitEvents([]byte("data: "+strings.Repeat("x", 50)+"\n\ndata: next\n\n"), 3, 10)
	if len(events) != 2 || !events[0].Truncated || events[1] != (Event{Data: "next"}) {
		t.Errorf("around an event over the limit: %v", events)
	}
}

func FuzzEvents(f *testing.F) {
	f.Add([]byte(oddStream), uint8(5), uint8(4))
	f.Fuzz(func(t *testing.T, data []byte, size, limit uint8) {
		got, _ := splitEvents(data, size, int(limit)+1)
		if want, _ := splitEvents(data, 0, int(limit)+1); !slices.Equal(got, want) {
			t.Fatalf("in pieces %v, byte by byte %v", got, want)
		}
	})
}
