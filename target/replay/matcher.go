package replay

import (
	"slices"

	"mcpg/redact"
	"mcpg/target/wire"
)

// A matcher finds recorded calls by their params. The zero value is empty and ready.
type matcher struct {
	plain  map[uint64]*group // the calls without a masked value, by key
	masked templateSet
}

// A group is the calls that answer one request, in recorded order.
type group struct {
	calls []recordedCall

	// byAnswers finds the calls by what their client answered to the server's questions.
	// It was made when the logs had answersRead frames.
	byAnswers   *matcher
	answersRead int
}

func (g *group) add(call recordedCall) {
	at, _ := slices.BinarySearchFunc(g.calls, call, inRecordedOrder)
	g.calls = slices.Insert(g.calls, at, call)
}

// A match is what a matcher found for a request.
type match struct {
	*group // nil if nothing fits, or if it is ambiguous
	// unchecked has the markers that may stand for other values than the request has
	// in their places, and contradicted those whose fingerprints show that they do.
	unchecked, contradicted []string
	// rivals is set if the request is ambiguous: it fits this many recorded
	// requests that differed in a masked value, and their answers differ.
	rivals int
}

// add takes in a call whose compared params have the given key.
func (m *matcher) add(call recordedCall, key uint64, params wire.JSON) {
	if redact.IsMasked(string(params)) {
		m.masked.add(call, params)
	} else {
		m.addPlain(call, key)
	}
}

func (m *matcher) addPlain(call recordedCall, key uint64) {
	if m.plain == nil {
		m.plain = map[uint64]*group{}
	}
	if m.plain[key] == nil {
		m.plain[key] = &group{}
	}
	m.plain[key].add(call)
}

// find prefers equal params to those that are equal but for masked values.
func (m *matcher) find(key uint64, params wire.JSON, sources []*source) (match, error) {
	equal := m.plain[key]
	if equal != nil {
		return match{group: equal}, nil
	}
	return m.masked.find(params, sources)
}
