package replay

import (
	"cmp"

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
}

func newSource(log *recording.Log, order int) *source {
	return &source{log: log, order: order, followUps: map[calls.ID][]calls.ID{}}
}

// message reads a message. It is empty if there is none, as for a response that never came.
func (s *source) message(ref calls.Ref) (wire.Message, error) {
	if ref.Frame == 0 {
		return wire.Message{}, nil
	}
	return s.log.Message(ref)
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
		frame, err := r.source.log.Frame(int(final.Response.Frame))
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
