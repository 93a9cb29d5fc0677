package wire

import (
	"fmt"
	"strings"
	"testing"
)

func TestAWalkerVisitsEachLeafOnce(t *testing.T) {
	var got []string
	Walker{
		Enter: func(_ int, key string, _ byte) bool { return key != "skip" },
		Leaf:  func(path []string, leaf JSON) { got = append(got, fmt.Sprint(path, leaf)) },
	}.Walk(`{"a":[1,{"b\u0021":"x"},null,[2]], "skip":{"c":3}, "d":true, "e":-4, "cut":"y`)
	if want := `[a 0]1 [a 1 b!]"x" [a 3 0]2 [e]-4`; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func FuzzDecodingAgreesWithScanning(f *testing.F) {
	for _, seed := range []string{
		`{"body":""}`, `{"body":"a long plain run of text, \"quoted\" \\ \n é ! # ] \u00e9 \ud83d\ude00 \ud83d x","n":1}`, `{"body":"\x"}`,
		`{"body":"cut`, `{"body":"cut\`, "{\"body\":\"a control \x01 inside\"}", `{"body":"one","body":"two"}`, `{"body":"\u12"}`, `[1]`, `{"body":1} x`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var body JSON
		_, wantErr := Scan(text, func(key string, value JSON) {
			if key == "body" {
				body = value
			}
		})
		got, err := ScanDecoding(text, "body", func(string, JSON) {})
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && got != body.Str() {
			t.Errorf("got %q, %v; want %q, %v", got, err, body.Str(), wantErr)
		}
	})
}

func TestOnlyQuotesBackslashesAndControlsEndPlainText(t *testing.T) {
	for c := range 256 {
		want := 16
		if c < ' ' || c == '"' || c == '\\' {
			want = 3
		}
		if got := plainLength("abc" + string([]byte{byte(c)}) + "defghijklmno"); got != want {
			t.Errorf("byte %#x: got %d, want %d", c, got, want)
		}
	}
}

func TestABatchOverTheLimitIsRefusedByName(t *testing.T) {
	batch := func(n int) string { return "[" + strings.Repeat(`{"method":"a"},`, n-1) + `{"method":"a"}]` }
	if got := Parse(batch(MaxBatch)); len(got) != MaxBatch {
		t.Errorf("a batch at the limit has %d messages", len(got))
	}
	if got := Parse(batch(MaxBatch + 1)); len(got) != 1 || got[0].Kind != Malformed || got[0].Problem != BatchTooLarge {
		t.Errorf("a batch over the limit has %d messages, the first %+v", len(got), got[0])
	}
}

func TestAParsedFrameFollowsItsBody(t *testing.T) {
	frame := Frame{Channel: Stdio, Body: `{"method":"a"}`}.Parsed()
	frame.Body = `{"method":"b"}`
	if got := frame.Messages()[0].Method; got != "b" {
		t.Errorf("got the method %q of the old body", got)
	}
}
