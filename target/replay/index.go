// Package replay answers requests from recordings. It serves both the
// recording: target and the mock server, and invents no answer but those that
// set up a connection. docs/replay.md has the rules.
package replay

import (
	"context"
	"sync"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Index finds the recorded calls that match a request. Its logs may still be
// growing. It is safe for concurrent use, and is shared by all of its players.
type Index struct {
	comparer comparer
	sources  []*source

	// mu also guards what the sources have read so far, and the places of the players.
	mu       sync.Mutex
	families map[familyKey]*family
	// subjects has the first few tools, prompts or resources of each method, for a miss to name.
	subjects map[string][]string
	// frames counts the frames of all the logs. What is cached holds until it changes.
	frames int
	// knownHandshake was read when the logs had handshakeRead frames.
	knownHandshake *handshake
	handshakeRead  int
}

// A family is the calls of one tool or prompt, or of one other method.
type family struct {
	// unread has the calls that the matcher lacks. Reading them waits until a request needs it.
	unread  []recordedCall
	matcher matcher
	// samples has the first few distinct requests about each subject, for a miss to compare.
	samples map[string][]*sample
}

type familyKey struct{ method, name string }

func familyKeyOf(method, subject string) familyKey {
	if takesArguments(method) {
		return familyKey{method, subject}
	}
	return familyKey{method: method}
}

// NewIndex returns an index over logs that someone else reads in. Several logs
// are served as one recording, in the order given.
func NewIndex(options Options, logs ...*recording.Log) (*Index, error) {
	comparer, err := newComparer(options)
	if err != nil {
		return nil, err
	}
	index := &Index{comparer: comparer, families: map[familyKey]*family{}, subjects: map[string][]string{}}
	for order, log := range logs {
		index.sources = append(index.sources, newSource(log, order))
	}
	return index, nil
}

// opensExchange reports whether a call is one that a client could ask afresh,
// as against a retry or a request of the server's.
func opensExchange(call calls.Call) bool {
	return !call.FromServer && (call.Parent == 0 || !calls.IsStepMethod(call.Method))
}

// catchUp sorts the calls that the logs have gained into families. The caller holds x.mu.
func (x *Index) catchUp() {
	x.frames = 0
	for _, source := range x.sources {
		x.frames += source.log.Len()
		source.log.Calls(func(table *calls.Table) {
			for int(source.seen) < table.Len() {
				source.seen++
				source.linkToStep(table, source.seen)
				call := table.Call(source.seen)
				if opensExchange(call) {
					x.add(recordedCall{source, source.seen}, call)
				}
			}
		})
	}
}

func (x *Index) add(recorded recordedCall, call calls.Call) {
	key := familyKeyOf(call.Method, call.Subject)
	if x.families[key] == nil {
		x.families[key] = &family{samples: map[string][]*sample{}}
	}
	family := x.families[key]
	family.unread = append(family.unread, recorded)
	x.keepSubject(call)
	family.keepSample(recorded, call)
}

// matcherFor returns the matcher that has every call like a request. The caller holds x.mu.
func (x *Index) matcherFor(request wire.Message) (*matcher, error) {
	x.catchUp()
	family := x.families[familyKeyOf(request.Method, wire.Subject(request.Method, request.Params))]
	if family == nil {
		return &matcher{}, nil
	}
	for len(family.unread) > 0 {
		if err := x.addToMatcher(&family.matcher, family.unread[0]); err != nil {
			return nil, err
		}
		family.unread = family.unread[1:]
	}
	return &family.matcher, nil
}

// addToMatcher reads a call's request only if the log's own key for it will not do.
func (x *Index) addToMatcher(m *matcher, recorded recordedCall) error {
	call := recorded.call()
	if !call.Masked && !x.comparer.leavesOut(call.Method) {
		m.addPlain(recorded, call.Key)
		return nil
	}
	request, err := recorded.source.message(call.Request)
	if err != nil {
		return err
	}
	if request.Kind != wire.Request {
		return nil // it was cut off at the size limit, and equals no whole request
	}
	params := x.comparer.compared(call.Method, request.Params)
	m.add(recorded, calls.KeyOf(call.Method, params), params)
	return nil
}

// await runs try until it succeeds or every log has been read to its end, so
// that the start of a large recording answers while the rest is being read.
func (x *Index) await(ctx context.Context, try func() (bool, error)) error {
	for _, source := range x.sources {
		for {
			changed := source.log.Changed()
			status := source.log.Status()
			if status.Err != nil {
				return status.Err
			}
			if status.Indexed {
				break
			}
			done, err := try()
			if done || err != nil {
				return err
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// isSmall reports whether the logs take only a moment to read. The latest
// handshake and lists of small ones are worth waiting for.
func (x *Index) isSmall() bool {
	const smallBytes = 32 << 20
	var size int64
	for _, source := range x.sources {
		size += source.log.Status().Size
	}
	return size <= smallBytes
}
