package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// A recorder may run for months, so a stream's table of calls starts afresh: at
// tidyCalls once no step is open, and at mostCalls whatever is.
const (
	tidyCalls = 4 << 10
	mostCalls = 256 << 10
)

// Start is the beginning of a step.
type Start struct {
	Number  int
	Call    calls.Call
	Request wire.Frame
	// Version is the session's protocol revision, if that is known.
	Version string
}

// An Ender is told how a step came out. endMicros is 0 if it got no answer.
type Ender func(step *Step, endMicros int64)

// A Stream follows the steps of a recording as its lines are written, where there is
// no log to read back. It pairs frames and reads rulings as a Fold does, but its memory
// is bounded: a step has no links and no findings, and it ends for good at its first answer.
type Stream struct {
	begin func(Start) Ender

	table    calls.Table
	position int32
	version  string
	steps    int
	open     map[calls.ID]*streamedStep
	// refused holds the numbers of the steps that were turned away, and may be sent again.
	refused map[calls.ID]int
	rulings rulings
	stderr  map[string]*stderrTail // by connection
}

type streamedStep struct {
	*Step
	conn  string
	place policy.Place
	end   Ender
}

// NewStream returns a stream that calls begin for each step.
func NewStream(begin func(Start) Ender) *Stream {
	return &Stream{
		begin:   begin,
		open:    map[calls.ID]*streamedStep{},
		refused: map[calls.ID]int{},
		rulings: newRulings(),
		stderr:  map[string]*stderrTail{},
	}
}

// Frame takes the recording's next frame.
func (s *Stream) Frame(frame wire.Frame) {
	if frame.Channel == wire.Stderr {
		s.stderrOf(frame.Conn).add(int(frame.Seq), frame.Body)
		return
	}
	if s.table.Len() >= mostCalls || s.table.Len() >= tidyCalls && len(s.open) == 0 {
		s.startAfresh()
	}
	frame = frame.Parsed()
	known := s.table.Len()
	s.position++
	s.table.Add(s.position, calls.NewDigest(frame))
	s.version = cmp.Or(s.table.Handshake().Version, s.version)
	for id := calls.ID(known + 1); int(id) <= s.table.Len(); id++ {
		call := s.table.Call(id)
		if call.IsStep() {
			s.steps++
			s.start(id, s.steps, call, frame)
		} else if call.Resent {
			// The refusal has been told of, so the retry starts anew, under the same number.
			s.start(call.Parent, s.refused[call.Parent], call, frame)
		}
	}
	for _, id := range s.table.Ended() {
		s.endIfAnswered(stepOf(s.table.Call, id), frame)
	}
}

// Note takes the recording's next note.
func (s *Stream) Note(note wire.JSON) {
	s.rulings.add(note)
	exit, conn, ok := recording.ParseExit(note)
	if !ok {
		return
	}
	ended := s.stderrOf(conn).endedBy(exit)
	delete(s.stderr, conn)
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		step := s.open[id]
		if step.conn == conn {
			step.ServerExit = ended
			s.end(id, calls.Unanswered, 0)
		}
	}
}

// Close ends the open steps as unanswered.
func (s *Stream) Close() {
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		s.end(id, calls.Unanswered, 0)
	}
}

func (s *Stream) stderrOf(conn string) *stderrTail {
	if s.stderr[conn] == nil {
		s.stderr[strings.Clone(conn)] = &stderrTail{}
	}
	return s.stderr[conn]
}

func (s *Stream) startAfresh() {
	s.Close()
	s.table = calls.Table{}
	s.position = 0
	s.rulings = newRulings()
	clear(s.refused)
}

func (s *Stream) start(id calls.ID, number int, call calls.Call, frame wire.Frame) {
	step := newStep(id, call)
	step.Step = number
	s.open[id] = &streamedStep{
		Step:  step,
		conn:  strings.Clone(frame.Conn),
		place: policy.Place{Frame: frame.Seq, Item: int(call.Request.Item)},
		end:   s.begin(Start{Number: number, Call: call, Request: frame, Version: s.version}),
	}
}

func (s *Stream) endIfAnswered(id calls.ID, frame wire.Frame) {
	step := s.open[id]
	final := s.table.Call(s.table.Final(id))
	if step == nil || final.Outcome == calls.Unanswered || final.Outcome.Interim() {
		return
	}
	if final.Response.Frame == s.position {
		step.SetEnding(recording.EndingOf(final, frame))
	}
	if frame.Provisional() {
		s.refused[id] = step.Step.Step
	}
	s.end(id, final.Outcome, final.EndMicros)
}

func (s *Stream) end(id calls.ID, outcome calls.Outcome, micros int64) {
	step := s.open[id]
	delete(s.open, id)
	step.setOutcome(outcome)
	step.applyRuling(s.rulings.at(step.place), true)
	s.rulings.forget(step.place)
	if outcome == calls.Blocked {
		step.Decision = policy.Blocked
	}
	step.end(step.Step, micros)
}
