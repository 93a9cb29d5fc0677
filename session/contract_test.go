package session

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpg/target"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// Every kind of target gives back a sent frame ahead of its answer, and ends with ErrClosed.
func TestTargetContract(t *testing.T) {
	for name, spec := range map[string]target.Spec{
		"stdio": {Command: testkit.Quirky(t)}, "demo": {Demo: true},
		"HTTP": {URL: testkit.QuirkyHTTP(t, "sessions")}, "HTTP streams": {URL: testkit.QuirkyHTTP(t, "stream")},
		"HTTP+SSE": {URL: testkit.QuirkyHTTP(t, "sse")}, "recording": {Path: "../testdata/frozen/recording-v1.jsonl"},
	} {
		t.Run(name, func(t *testing.T) { CheckContract(t, spec, "2025-06-18") })
	}
}

func firstOf(list wire.JSON) wire.JSON {
	for element := range list.Elements() {
		return element
	}
	return ""
}

// CheckContract shakes hands with a target in one revision, by raw frames.
func CheckContract(t *testing.T, spec target.Spec, version string) {
	frames := make(chan wire.Frame, 100)
	s, err := New(t.Context(), spec, Options{OnWire: func(frame wire.Frame) { frames <- frame }})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	c, err := s.dial()
	if err != nil {
		t.Fatal(err)
	}
	request := wire.Frame{Body: `{"jsonrpc":"2.0", "id":"mine","method":"initialize","params":{"protocolVersion":"` + version + `","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`}
	if wire.IsModern(version) {
		request.Body = `{"jsonrpc":"2.0", "id":"mine","method":"server/discover","params":` + string(s.Envelop(version, "")) + "}"
	}
	if err := c.target.Send(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	if first := <-frames; first.Direction != wire.Sent || first.Body != request.Body {
		t.Errorf("the first frame is %+v", first)
	}
	for frame := range frames {
		if answer := wire.JSON(frame.Body); frame.Direction == wire.Received && answer.Get("id") == `"mine"` {
			if wire.Quote(version) != cmp.Or(answer.Get("result", "protocolVersion"), firstOf(answer.Get("result", "supportedVersions"))) {
				t.Errorf("the answer is %s", answer)
			}
			break
		}
	}
	c.close()
	_, afterwards := c.target.Receive()
	if !errors.Is(afterwards, wire.ErrClosed) || c.target.Send(t.Context(), request) == nil || c.target.Close() != nil {
		t.Errorf("once closed, it must refuse to send and close again quietly; Receive gave %v", afterwards)
	}
}

// The properties get the same cases in every run, unless -rapid.seed names others.
func init() { _ = flag.Set("rapid.seed", "1") }

func callInTurn(t *rapid.T, spec target.Spec, record string, calls []Invocation) (answers []string) {
	s, err := New(t.Context(), spec, Options{Record: record, Stubs: Stubs{Sampling: new("Hello")}})
	if err == nil {
		err = s.Connect(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, call := range calls {
		result, err := s.CallTool(t.Context(), call)
		if err != nil {
			result = wire.Quote(err.Error())
		}
		answers = append(answers, string(result))
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	return answers
}

func TestReplayGivesWhatLiveGave(t *testing.T) {
	quirky, path := testkit.Quirky(t), filepath.Join(t.TempDir(), "s.jsonl")
	specs := []target.Spec{{Command: quirky}, {Command: quirky, Args: []string{"modern"}}, {URL: testkit.QuirkyHTTP(t, "stream=odd")}}
	rapid.Check(t, func(t *rapid.T) {
		calls := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Invocation {
			text := rapid.OneOf(rapid.Just(""), rapid.StringMatching(`[a-c"\\\né😀<]{1,9}`)).Draw(t, "text")
			name := rapid.SampledFrom([]string{"echo", "count", "fail", "sample", "log", "unknown"}).Draw(t, "tool")
			return Invocation{Name: name, Arguments: wire.JSON(`{"a":1.10}`).With("text", wire.Quote(text))}
		}), 1, 8).Draw(t, "calls")
		live := callInTurn(t, rapid.SampledFrom(specs).Draw(t, "target"), path, calls)
		if replayed := callInTurn(t, target.Spec{Path: path}, "", calls); strings.Join(replayed, "\n") != strings.Join(live, "\n") {
			t.Fatalf("live %q\nreplayed %q", live, replayed)
		}
	})
}

func TestAPlantedCredentialNeverReachesTheFile(t *testing.T) {
	url, path := testkit.QuirkyHTTP(t), filepath.Join(t.TempDir(), "s.jsonl")
	rapid.Check(t, func(t *rapid.T) {
		secret, prose := rapid.StringMatching(`zq[A-Za-z0-9/+_-]{10,30}`).Draw(t, "secret"), rapid.StringMatching(`[a-e ,.]{0,20}`).Draw(t, "prose")
		arguments := wire.EmptyObject.With("text", wire.Quote(prose+secret+prose)).With("id", wire.Quote("kept "+prose))
		live := callInTurn(t, target.Spec{URL: url, Bearer: secret}, path, []Invocation{{Name: "echo", Arguments: arguments}, {Name: "headers"}})
		file, err := os.ReadFile(path)
		if err != nil || !strings.Contains(live[0], secret) || strings.Contains(string(file), secret) || !strings.Contains(string(file), "kept "+prose) {
			t.Fatalf("%v\nlive %q\nfile %s", err, live, file)
		}
	})
}
