package replay

import (
	"cmp"
	"sync"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// A source is one of the recordings of an Index.
type source struct {
	log   *recording.Log
	order int // among the sources

	// These are guarded by the Index's lock.
	seen calls.ID // the last call that the Index has taken in
	// followUps has, for each step, the server's questions and the client's task requests.
	followUps    map[calls.ID][]calls.ID
	fingerprints *recording.Fingerprints // nil until they are needed
	shown        listsShown
	// definitions has the tools and prompts that the lists up to the call definitionsRead gave.
	definitions     map[familyKey]wire.JSON
	definitionsRead calls.ID

	batchesMu sync.Mutex
	// batches has the latest frames of several messages, so that each of their calls does not parse them again.
	batches map[int32]parsedFrame
}

type parsedFrame struct {
	wire.Frame
	messages []wire.Message
}

func newSource(log *recording.Log, order int) *source {
	return &source{log: log, order: order, followUps: map[calls.ID][]calls.ID{}, batches: map[int32]parsedFrame{}}
}

// frame reads the frame that holds a message.
func (s *source) frame(ref calls.Ref) (parsedFrame, error) {
	const maxBatches = 4
	s.batchesMu.Lock()
	cached, ok := s.batches[ref.Frame]
	s.batchesMu.Unlock()
	if ok {
		return cached, nil
	}
	frame, err := s.log.Frame(int(ref.Frame))
	if err != nil {
		return parsedFrame{}, err
	}
	parsed := parsedFrame{frame, frame.Messages()}
	if len(parsed.messages) > 1 {
		s.batchesMu.Lock()
		defer s.batchesMu.Unlock()
		if len(s.batches) == maxBatches {
			clear(s.batches)
		}
		s.batches[ref.Frame] = parsed
	}
	return parsed, nil
}

// message reads a message. It is empty if there is none, as for a response that never came.
func (s *source) message(ref calls.Ref) (wire.Message, error) {
	if ref.Frame == 0 {
		return wire.Message{}, nil
	}
	frame, err := s.frame(ref)
	if err != nil || int(ref.Item) >= len(frame.messages) {
		return wire.Message{}, err
	}
	return frame.messages[ref.Item], nil
}

// updateFingerprints reads the fingerprints that the log has gained.
func (s *source) updateFingerprints() (err error) {
	if s.fingerprints != nil {
		return s.fingerprints.Update()
	}
	s.fingerprints, err = s.log.Fingerprints()
	return err
}

// A recordedCall is a call of one source.
type recordedCall struct {
	source *source
	id     calls.ID
}

func (r recordedCall) call() calls.Call { return r.source.log.Call(r.id) }

// inRecordedOrder compares calls by their source, and then by their place in it.
func inRecordedOrder(a, b recordedCall) int {
	return cmp.Or(cmp.Compare(a.source.order, b.source.order), cmp.Compare(a.id, b.id))
}

// isAnswered reports whether the server gave the call a final answer. One that it
// did not, or that it refused for its headers, was tried again by its client.
func (r recordedCall) isAnswered() bool {
	final := r.source.log.Final(r.id)
	switch final.Outcome {
	case calls.InputRequired:
		return false
	case calls.TransportError, calls.ProtocolError:
		frame, err := r.source.frame(final.Response)
		return err == nil && !frame.Provisional()
	default:
		return final.Response.Frame != 0
	}
}

// revision returns the protocol revision that the call was made in.
func (r recordedCall) revision() (string, error) {
	request, err := r.source.message(r.call().Request)
	version := request.Params.Get("_meta", wire.MetaVersion).Str()
	if version != "" {
		return version, err
	}
	handshake := r.source.log.Handshake()
	// A proxy's file may hold clients of both eras.
	if handshake.Version == "" || handshake.Initialize != 0 && wire.IsModern(handshake.Version) {
		return wire.LatestLegacy, err
	}
	return handshake.Version, err
}

// answerKey is equal for calls whose answers are equal.
func (r recordedCall) answerKey() (uint64, error) {
	final := r.source.log.Final(r.id)
	response, err := r.source.message(final.Response)
	result, failure := calls.Settlement(final, response)
	return wire.FingerprintMember(final.Outcome.String(), cmp.Or(failure, result).Fingerprint()), err
}
