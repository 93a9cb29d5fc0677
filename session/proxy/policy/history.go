package policy

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// historyMiB bounds what a history keeps of a run's results.
const historyMiB = 512

// History is what a policy's carries and after need to know of a run. It is made
// from the run's recordings alone, whether a proxy enforces the policy or a
// timeline tries it, so the two agree. It is not safe for concurrent use.
type History struct {
	sources []*source
	// live says that all it has read came before the call being judged, whatever the clocks say.
	live     bool
	seed     maphash.Seed
	room     int // bytes that results may still take
	evidence map[*source][]*evidence
	// doubt says why a session of the run may be missing altogether.
	doubt string
}

// NewHistory returns an empty history for judging calls that are in the recordings already.
func (p *Policy) NewHistory() *History {
	return &History{sources: p.sources, seed: maphash.MakeSeed(), room: historyMiB << 20, evidence: map[*source][]*evidence{}}
}

// NewLiveHistory returns an empty history for judging calls as they are made.
func (p *Policy) NewLiveHistory() *History {
	h := p.NewHistory()
	h.live = true
	return h
}

// Doubt says why the history is incomplete. From then on that counts against every call.
func (h *History) Doubt(why string) { h.doubt = cmp.Or(h.doubt, why) }

// moment is when something happened in a session.
type moment struct {
	frame int64
	time  time.Time
}

func momentOf(frame *wire.Frame) moment { return moment{frame.Seq, frame.Time} }

// Session takes the lines of one recording into a history.
type Session struct {
	history *History
	// server is the name in the header, else the server's own, and empty until that is known.
	server       string
	evidence     []*evidence
	pending      calls.Pending[earlierRequest]
	fingerprints *recording.Fingerprints
	read         recording.Extent // how far ReadLog has come
}

// earlierRequest is a request whose answer is awaited.
type earlierRequest struct {
	method string
	tool   string // empty for a task, which may be any tool's
	place  Place
	conn   string
}

// NewSession adds the session with a header.
func (h *History) NewSession(header recording.Header) *Session {
	s := &Session{history: h, server: header.Server, fingerprints: recording.NewFingerprints()}
	for _, from := range h.sources {
		if s.server == "" || from.servers.fit(s.server, from.exactly) {
			e := &evidence{source: from, session: s}
			s.evidence = append(s.evidence, e)
			h.evidence[from] = append(h.evidence[from], e)
		}
	}
	if header.Narrowed {
		s.Doubt("a filter has left calls out of a recording of the run")
	}
	return s
}

// Server returns the name that a rule's server is compared with, or "" if it is not known.
func (s *Session) Server() string { return s.server }

// Matters reports whether any rule could look at the session's calls.
func (s *Session) Matters() bool { return len(s.evidence) > 0 }

// Doubt says why some of the session's calls may be missing.
func (s *Session) Doubt(why string) {
	for _, e := range s.evidence {
		e.missing = cmp.Or(e.missing, why)
	}
}

// ReadLog takes in what the index of the session's log has gained.
func (s *Session) ReadLog(log *recording.Log) error {
	extent := log.Extent()
	for position := s.read.Frames + 1; position <= extent.Frames; position++ {
		if s.server != "" && !s.Matters() {
			break
		}
		frame, err := log.Frame(position)
		if err != nil {
			return err
		}
		s.Frame(frame)
	}
	for note, err := range log.NotesBetween(s.read, extent) {
		if err != nil {
			return err
		}
		s.Note(note.Text)
	}
	s.read = extent
	return nil
}

// Note takes in a line that is not a frame.
func (s *Session) Note(note wire.JSON) {
	switch note.Get("note").Str() {
	case "continued":
		s.Doubt("a recording of the run was lost, and its earlier calls with it")
	case recording.FingerprintNote:
		marker := s.fingerprints.Add(note)
		for _, e := range s.evidence {
			e.results.recognise(marker, s.fingerprints)
		}
	}
}

// Frame takes in the session's next frame.
func (s *Session) Frame(frame wire.Frame) {
	if frame.Origin == wire.OriginProbe {
		return
	}
	for item, m := range frame.Messages() {
		if frame.Direction == wire.Sent {
			s.request(&frame, m, Place{frame.Seq, item})
		} else {
			s.answer(&frame, m)
		}
	}
	if frame.Failed() {
		for request := range s.pending.InExchange(&frame) {
			s.pending.Remove(request)
		}
	}
}

func (s *Session) request(frame *wire.Frame, m wire.Message, place Place) {
	request := earlierRequest{method: strings.Clone(m.Method), place: place, conn: strings.Clone(frame.Conn)}
	if m.Method == "tools/call" {
		request.tool = strings.Clone(m.Params.Get("name").Str())
	}
	// A server may run what does not read as a message here, so that may be any call.
	if m.Method == "tools/call" || m.Kind == wire.Malformed && m.Method == "" && strings.Contains(frame.Body, "tools/call") {
		for _, e := range s.evidence {
			e.addCall(request, momentOf(frame))
		}
	}
	if m.Method == "" || m.ID == "" {
		return
	}
	id := wire.IDKey(m.ID)
	// With one id in use twice, either answer may be either request's.
	earlier := s.pending.OfClient(frame, id)
	if earlier != nil && earlier.Value.conn == request.conn && earlier.Value.method != "server/discover" {
		request = earlierRequest{conn: request.conn}
		earlier.Value = request
	}
	s.pending.Add(frame, m.Method, id, request)
}

func (s *Session) answer(frame *wire.Frame, m wire.Message) {
	isAboutTask := strings.HasPrefix(m.Method, "notifications/tasks")
	if m.Method != "" && !isAboutTask {
		return
	}
	var request earlierRequest // as it is, it stands for any call
	if m.Kind == wire.Response || m.Kind == wire.Malformed && m.ID != "" {
		answered := s.pending.Answered(frame, wire.IDKey(m.ID))
		if answered != nil {
			request = answered.Value
			s.pending.Remove(answered)
		}
	}
	if frame.Origin == wire.OriginProxy {
		for _, e := range s.evidence {
			e.dropCall(request.place)
		}
		return
	}
	if s.server == "" {
		s.server = ServerName(m.Result)
	}
	for _, e := range s.evidence {
		e.addAnswer(request, frame, m)
	}
}

// ServerName returns the name that a server gives itself in a result, if it does.
func ServerName(result wire.JSON) string {
	return strings.Clone(wire.ParseServerInfo(result).ServerInfo.Get("name").Str())
}

// evidence is what one session holds for one source.
type evidence struct {
	source  *source
	session *Session
	// missing says why calls may be missing.
	missing string
	// calls ends with the first that the server has answered, as later ones add nothing.
	calls    []earlierCall
	answered bool
	results  resultIndex
}

type earlierCall struct {
	earlierRequest
	made     moment
	answered *moment
}

func (e *evidence) addCall(request earlierRequest, at moment) {
	if !e.answered && e.source.tools.mayFit(request.tool, e.source.exactly) {
		e.calls = append(e.calls, earlierCall{earlierRequest: request, made: at})
	}
}

func (e *evidence) findCall(place Place) (index int, found bool) {
	return slices.BinarySearchFunc(e.calls, place, func(call earlierCall, place Place) int {
		return cmp.Or(cmp.Compare(call.place.Frame, place.Frame), cmp.Compare(call.place.Item, place.Item))
	})
}

// dropCall forgets a call that never reached the server.
func (e *evidence) dropCall(place Place) {
	at, found := e.findCall(place)
	if found {
		e.calls = slices.Delete(e.calls, at, at+1)
	}
}

func (e *evidence) addAnswer(request earlierRequest, frame *wire.Frame, m wire.Message) {
	at, found := e.findCall(request.place)
	if found {
		e.calls[at].answered = new(momentOf(frame))
		e.answered = true
	}
	if e.source.followsValues && e.fitsServer() && e.fitsAnswerTo(request) {
		e.results.add(e.session, request, frame, m)
	}
}

func (e *evidence) fitsServer() bool {
	return e.source.servers.mayFit(e.session.server, e.source.exactly)
}

// fitsAnswerTo reports whether the answer to a request is one of the source's results.
func (e *evidence) fitsAnswerTo(request earlierRequest) bool {
	switch {
	case request.method == "resources/read", request.method == "prompts/get":
		return e.source.tools == nil
	case request.method == "tools/call", request.method == "", strings.HasPrefix(request.method, "tasks/"):
		return e.source.tools.mayFit(request.tool, e.source.exactly)
	}
	return false
}

// precedes reports whether something in this session can have led to a call.
func (e *evidence) precedes(at moment, call *Call) bool {
	if e.session == call.Session {
		return at.frame <= call.Place.Frame
	}
	return e.session.history.live || !at.time.After(call.Time)
}

// describe names a call of the session.
func (e *evidence) describe(request earlierRequest) string {
	what := cmp.Or(request.tool, request.method, "a call")
	return fmt.Sprintf("%s on %s", wire.Clip(what, 100), wire.Clip(cmp.Or(e.session.server, "a server with no name"), 100))
}

// finding is what a look at the history gave. With neither field set, the condition does not hold.
type finding struct {
	fact  string // why it holds
	doubt string // why it may
}

// check decides a condition from what look finds in each session, and says why it holds.
func (h *History) check(from *source, look func(*evidence) finding) (why string, holds bool) {
	doubt := h.doubt
	for _, e := range h.evidence[from] {
		if !e.fitsServer() {
			continue
		}
		found := look(e)
		if found.fact != "" {
			return found.fact, true
		}
		doubt = cmp.Or(doubt, e.missing, found.doubt)
	}
	if doubt == "" || from.exactly {
		return "", false
	}
	return "in doubt, the rule applies: " + doubt, true
}

// after reports whether the run has made one of a source's calls.
func (h *History) after(from *source, call *Call) (why string, holds bool) {
	return h.check(from, func(e *evidence) finding {
		for _, earlier := range e.calls {
			if !e.precedes(earlier.made, call) {
				break
			}
			isItself := e.session == call.Session && earlier.place == call.Place
			// A call in flight may have sent progress or a question, but it earns no allowance.
			isAnswered := earlier.answered != nil && e.precedes(*earlier.answered, call)
			if !isItself && (isAnswered || !from.exactly) {
				return finding{fact: "it comes after " + e.describe(earlier.earlierRequest)}
			}
		}
		return finding{}
	})
}
