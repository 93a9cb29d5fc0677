package timeline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// catchUp indexes all that the script has written so far.
func (s *script) catchUp(log *recording.Log) {
	s.writer.Flush()
	if err := log.Index(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

func (s *script) advance(outline *Outline) {
	s.catchUp(outline.run[0].Log)
	if err := outline.Advance(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

func describeOutline(outline *Outline) []string {
	lines := []string{string(wire.Marshal(outline.Summary()))}
	for number := 1; number <= outline.Len(); number++ {
		lines = append(lines, string(wire.Marshal(must(outline.Load(number)))))
	}
	return lines
}

// busySession plays a session whose calls overlap and end in every way. It calls pause between any two lines.
func busySession(s *script, random *rand.Rand, pause func()) {
	value := func() string {
		return fmt.Sprintf([]string{"inv_%06d", "Harbour Café %d north", "/srv/a/%d.txt", "港口咖啡馆第%d号"}[random.IntN(4)], random.IntN(12))
	}
	var pending []func()
	later := func(finish func()) { pending = append(pending, finish) }
	for range 150 {
		tool := []string{"get", "put", "ghost"}[random.IntN(3)]
		arguments := wire.EmptyObject.With("id", wire.Quote(value()))
		result := text("see "+value()+".").With("structuredContent", wire.EmptyObject.With("next", wire.Quote(value())))
		switch random.IntN(16) {
		case 0:
			answer := s.ask("tools/list", "")
			tools := `[{"name":"get","annotations":{"readOnlyHint":true}},{"name":"put","inputSchema":{"default":` + wire.Quote(value()) + `}}]`
			later(func() { answer(wire.EmptyObject.With("tools", tools)) })
		case 1:
			answer := s.call(tool, arguments)
			cancellation := wire.NewRequest("", "notifications/cancelled", wire.JSON(fmt.Sprintf(`{"requestId":%d}`, s.lastID)))
			later(func() {
				s.frame(wire.Sent, cancellation)
				later(func() { answer(result) })
			})
		case 2:
			s.call(tool, arguments)(`{"resultType":"input_required","requestState":"s","inputRequests":{"q":{"method":"elicitation/create"}}}`)
			retry := wire.JSON(`{"requestState":"s","inputResponses":{"q":{}}}`).With("name", wire.Quote(tool)).With("arguments", arguments)
			later(func() { s.ask("tools/call", retry)(result) })
		case 3:
			answer := s.call(tool, arguments)
			held := approval.Approval{ID: fmt.Sprint("a", s.lastID), Place: policy.Place{Frame: s.lastSeq}, Status: approval.Open}
			pause()
			s.writer.Note(policy.Decision{Action: policy.Approve, Rule: "ask"}.Note(held.Place, 0))
			pause()
			s.writer.Note(held.Note())
			later(func() {
				held.Take(approval.Answer{Approve: random.IntN(2) == 0, By: "ana"})
				s.writer.Note(held.Note())
				pause()
				answer(result)
			})
		case 4:
			answer := s.call(tool, arguments)
			id := wire.JSON(fmt.Sprint(s.lastID))
			pause()
			s.frame(wire.Received, wire.NewRequest(id, "roots/list", ""))
			later(func() { s.frame(wire.Sent, wire.NewResult(id, `{"roots":[]}`)) })
			later(func() { answer(result) })
		case 5:
			s.post(policy.Allow, 401, "")
			later(func() { s.post(policy.Flag, 200, `{"result":{}}`) })
		case 6:
			s.frame(wire.Received, wire.NewRequest("", "notifications/tools/list_changed", ""))
			*s.now = s.now.Add(5 * time.Second)
		case 7, 8, 9:
			answer := s.call(tool, arguments)
			later(func() { answer(result) })
		default:
			if len(pending) > 0 {
				at := random.IntN(len(pending))
				finish := pending[at]
				pending = append(pending[:at], pending[at+1:]...)
				finish()
			}
		}
		pause()
	}
}

func TestAFoldFedInPiecesEqualsOneFedWhole(t *testing.T) {
	for seed := range uint64(12) {
		s := newScript(t)
		log := openLog(t, s.path)
		pieces := NewOutline(Alone(log))
		compare := func() {
			s.advance(pieces)
			whole := NewOutline(Alone(log))
			s.advance(whole)
			got, want := describeOutline(pieces), describeOutline(whole)
			expect(t, len(got), fmt.Sprint(len(want)))
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("seed %d\n got %s\nwant %s", seed, got[i], want[i])
				}
			}
		}
		random := rand.New(rand.NewPCG(seed, 1))
		busySession(s, random, func() {
			switch n := random.Uint64N(20); {
			case n == 0:
				compare()
			case n <= 2*seed:
				s.advance(pieces)
			}
		})
		compare()
		if err := s.writer.Close(new(3)); err != nil {
			t.Fatal(err)
		}
		compare()
		if all := strings.Join(describeOutline(pieces), ""); !strings.Contains(all, `"from":`) || !strings.Contains(all, "server_exit") {
			t.Errorf("seed %d has no link or no open step, and so tests little", seed)
		}
	}
}

func TestANewValueIsFoundAnywhereInEarlierResults(t *testing.T) {
	s := newScript(t)
	outline := NewOutline(Alone(openLog(t, s.path)))
	const lines = 20_000
	var long strings.Builder
	for n := range lines {
		fmt.Fprintf(&long, "Parcel p%07d waits, ", n)
	}
	s.call("list", "{}")(text(long.String()))
	s.advance(outline)
	for n := 0; n < lines; n += 311 { // some lie across the edge of a window
		s.call("get", wire.JSON(fmt.Sprintf(`{"q":"p%07d waits, Parcel p%07d"}`, n, n+1)))(text("ok"))
		s.advance(outline)
		expect(t, uses(new(outline.Row(outline.Len()).Step)), "[{1 content.0.text q }]")
	}
	unseen := tokensOf("p9999999")
	holders := 0
	for _, stretch := range outline.fold.past.stretches {
		if stretch.mayHold(unseen) {
			holders++
		}
	}
	if stretches := len(outline.fold.past.stretches); stretches < 5 || holders > 2 {
		t.Errorf("%d of %d stretches would be read again for a value that none has", holders, stretches)
	}
}

func TestAFoldVisitsOnlyWhatIsNewOrChanged(t *testing.T) {
	s := newScript(t)
	log := openLog(t, s.path)
	fold := NewFold(Alone(log), Options{})
	visited := func() (steps []string) {
		s.catchUp(log)
		err := fold.Advance(t.Context(), func(step *Step) error {
			steps = append(steps, fmt.Sprint(step.Step, step.Open, step.Revised))
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return steps
	}
	slow := s.call("slow", "{}")
	s.call("quick", "{}")(text("ok"))
	expect(t, visited(), "[1 true false 2 false false]")
	s.call("quick", "{}")(text("ok"))
	expect(t, visited(), "[3 false false]")
	slow(text("ok"))
	expect(t, visited(), "[1 false true]")
	expect(t, visited(), "[]")
}

func TestACrashGoesWithTheCallsThatItLeftOpen(t *testing.T) {
	s := newScript(t)
	stderr := func(conn, line string) {
		s.writer.Append(wire.Frame{Time: *s.now, Direction: wire.Received, Channel: wire.Stderr, Conn: conn, Body: line})
	}
	s.call("fine", "{}")(text("ok"))
	s.call("crash", "{}")
	stderr("", "panic: out of parcels")
	stderr("2", "another server")
	stderr("", "  at ship()")
	s.writer.Note(recording.Exit{Code: 137, Signal: "killed"}.Note(""))
	s.call("late", "{}")
	got, _ := s.walk(Options{}, func(step *Step) any { return []any{wire.Marshal(step.ServerExit), step.Why} })
	expect(t, got, `[null []] [{"exit_code":137,"signal":"killed","stderr":"panic: out of parcels\n  at ship()"} `+
		`[the server was ended by a signal (killed) with this call open, so whether it ran is unknown]] `+
		`[null [the log ends without its answer, so whether it ran is unknown]]`)
}

func TestAStreamEndsStepsAtABatchAndAtACrash(t *testing.T) {
	var got []string
	stream := NewStream(func(Start) Ender {
		return func(step *Step, _ int64) {
			got = append(got, fmt.Sprint(step.Step, " ", step.Outcome, " ", wire.Marshal(step.ServerExit)))
		}
	})
	call := func(id wire.JSON) wire.JSON { return wire.NewRequest(id, "tools/call", `{"name":"ship"}`) }
	stream.Frame(wire.Frame{Seq: 1, Direction: wire.Sent, Channel: wire.Stdio, Body: string(wire.Array([]wire.JSON{call("1"), call("2"), call("3")}))})
	stream.Frame(wire.Frame{Seq: 2, Direction: wire.Received, Channel: wire.Stdio, Body: `[{"id":3,"result":{}},{"id":1,"result":{"isError":true}}]`})
	stream.Frame(wire.Frame{Seq: 3, Direction: wire.Received, Channel: wire.Stderr, Body: "boom"})
	stream.Note(recording.Exit{Code: 3}.Note(""))
	expect(t, got, `[3 ok null 1 tool_error null 2 unanswered {"exit_code":3,"stderr":"boom"}]`)
}

func TestASummaryReadInPiecesEqualsTheWalks(t *testing.T) {
	s := newScript(t)
	padding := wire.NewRequest("", "notifications/message", wire.EmptyObject.With("data", wire.Quote(strings.Repeat("so ", 5000))))
	busySession(s, rand.New(rand.NewPCG(7, 7)), func() { s.frame(wire.Received, padding) })
	_, want := s.walk(Options{}, reasons)
	summarise := func() Summary {
		log := must(recording.Redaction{}.OpenRecording(s.path))
		defer func() { _ = log.Close() }()
		return must(Summarise(t.Context(), Alone(log), Options{}))
	}
	expect(t, wire.Marshal(summarise()), string(wire.Marshal(want)))
	expect(t, want.Integrity, "whole")

	edited := strings.Replace(string(must(os.ReadFile(s.path))), "so so", "no so", 1)
	if err := os.WriteFile(s.path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, summarise().Integrity, "edited")
}
