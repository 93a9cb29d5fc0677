package replay

import (
	"slices"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// A choice is the recorded call that answers a request. The zero value is none.
type choice struct {
	recordedCall
	questions []recordedQuestion
	caveats   []Caveat
}

// A place is how far a player has come among equal calls.
type place struct {
	last recordedCall // whose answer was given last
	// exhaustedAt is how many frames the logs had when no call after last had an
	// answer. It saves looking again until they have more.
	exhaustedAt int
}

// choose picks the call that answers a request, and moves the player's place past
// it. Until the logs have been read to the end, only the next equal call will do.
func (p *Player) choose(request wire.Message, answers []Answer, readToEnd bool) (choice, error) {
	x := p.index
	x.mu.Lock()
	defer x.mu.Unlock()
	found, err := x.find(request)
	switch {
	case err != nil:
		return choice{}, err
	case !readToEnd && (found.group == nil || found.throughMask() || len(answers) > 0):
		return choice{}, nil
	case found.rivals > 0:
		return choice{}, x.ambiguous(request, found)
	case found.group == nil:
		return choice{}, x.miss(request)
	}
	first := found.calls[0]
	at := p.places[first]
	candidates := found.calls
	caveats := maskCaveats(request, found)
	if wire.IsListMethod(request.Method) {
		candidates = currentLists(candidates)
	}
	if len(answers) > 0 {
		narrowed, err := x.findByAnswers(found.group, answers)
		if err != nil {
			return choice{}, err
		}
		if narrowed.group == nil {
			return choice{}, unrecordedAnswer(request, first, len(answers), narrowed)
		}
		candidates = narrowed.calls
		caveats = append(caveats, maskCaveats(request, narrowed)...)
		at.exhaustedAt = 0 // that was among other candidates
	}

	call, next := at.advance(candidates, x.frames)
	if next.exhaustedAt != 0 && !readToEnd {
		return choice{}, nil
	}
	if len(answers) > 0 {
		next.exhaustedAt = 0
	}
	questions, err := call.questions()
	if err != nil {
		return choice{}, err
	}
	chosen := choice{call, questions, caveats}
	if !p.hasMoreToAsk(chosen, answers) {
		p.places[first] = next
	}
	return chosen, nil
}

// find looks a request up. The caller holds x.mu.
func (x *Index) find(request wire.Message) (match, error) {
	matcher, err := x.matcherFor(request)
	if err != nil {
		return match{}, err
	}
	params := x.comparer.compared(request.Method, request.Params)
	return matcher.find(calls.KeyOf(request.Method, params), params, x.sources)
}

// advance returns the next of some equal calls that has an answer, or else the
// last that was given, and the place after it. frames is how many the logs have.
func (at place) advance(candidates []recordedCall, frames int) (recordedCall, place) {
	passed := 0
	if at.last.id != 0 {
		afterLast := recordedCall{at.last.source, at.last.id + 1}
		passed, _ = slices.BinarySearchFunc(candidates, afterLast, inRecordedOrder)
	}
	if at.exhaustedAt != frames {
		for _, call := range candidates[passed:] {
			if call.isAnswered() {
				return call, place{last: call}
			}
		}
	}
	at.exhaustedAt = frames
	if passed == 0 {
		// None has an answer. The last tells why, and a growing log may yet bring its answer.
		return candidates[len(candidates)-1], at
	}
	return candidates[passed-1], at
}
