package replay

import (
	"context"
	"slices"
	"sync"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// PlayerOptions say how much of a server a Player stands in for.
type PlayerOptions struct {
	// AsServer is for a caller that takes the replay for a live server. It is told
	// of every revision, and a request for a task gets the recorded handle to poll.
	AsServer bool
	// Ask puts the recorded questions to the caller, in place of skipping them.
	Ask bool
	// RecordedFeaturesOnly leaves out of the handshake the tools, resources or
	// prompts of which the recordings hold nothing.
	RecordedFeaturesOnly bool
}

// Player answers one client, and keeps that client's place among equal
// requests. It is safe for concurrent use.
type Player struct {
	index   *Index
	options PlayerOptions
	places  map[recordedCall]place // by a group's first call; guarded by the Index's lock

	mu sync.Mutex
	// What a client of the older era has set for its session.
	revision, logLevel string
}

// A place is how far a player has come among equal calls.
type place struct {
	last recordedCall // whose answer was given last
	// exhaustedAt is how many frames the logs had when there was no later answer.
	exhaustedAt int
}

// Response is what a request gets: Replies, or else Questions.
type Response struct {
	// Replies has the notifications and the JSON-RPC response, in recorded order.
	// A subscription that stays open has no JSON-RPC response.
	Replies []Reply
	// Questions are to be put to the caller. Pass the request again with its answers.
	Questions []Question
	Caveats   []Caveat
	// Inexact says that some of the request's arguments were not compared with the recorded ones.
	Inexact bool
}

// Reply is one message for the caller.
type Reply struct {
	Message wire.JSON
	// After is how long after the request, or the last answer to a question, it was recorded.
	After time.Duration
}

// NewPlayer returns a player at the start of the recordings.
func (x *Index) NewPlayer(options PlayerOptions) *Player {
	return &Player{index: x, options: options, places: map[recordedCall]place{}}
}

// A choice is the recorded call that answers a request.
type choice struct {
	recordedCall
	questions []recordedQuestion
	caveats   []Caveat
}

// Respond answers a request, given the caller's answers to its questions so far.
// A miss is an error with the code NotRecorded; a call that failed in transport
// gives the error that it gave then.
func (p *Player) Respond(ctx context.Context, request wire.Message, answers []Answer) (Response, error) {
	if replies, err := p.setUp(ctx, request); replies != nil || err != nil {
		return Response{Replies: replies}, err
	}
	request.Params = restoreEmptyCursor(request.Params)
	var chosen choice
	err := p.index.await(ctx, func() (found bool, err error) {
		if isList(request.Method) && p.index.isSmall() {
			return false, nil
		}
		chosen, err = p.choose(request, answers, false)
		return chosen.id != 0, err
	})
	if err == nil && chosen.id == 0 {
		chosen, err = p.choose(request, answers, true)
	}
	if err != nil {
		return Response{}, err
	}
	if p.hasMoreToAsk(chosen, answers) {
		return Response{Questions: nextRound(chosen.questions[len(answers):], p.Revision(request))}, nil
	}
	replies, err := p.replies(chosen, request)
	if err != nil {
		return Response{}, err
	}
	response := Response{Replies: replies, Caveats: chosen.caveats}
	response.Inexact = len(chosen.caveats) > 0 || p.index.comparer.leavesOut(request.Method)
	if !p.options.Ask && len(chosen.questions) > 0 {
		response.Caveats = append(response.Caveats, skippedCaveat(request, chosen.questions))
	}
	return response, nil
}

func (p *Player) hasMoreToAsk(chosen choice, answers []Answer) bool {
	return p.options.Ask && len(chosen.questions) > len(answers) && chosen.isAnswered()
}

// choose picks the call that answers a request, and moves the player's place past
// it. Until the logs have been read to the end, only the next equal call will do.
func (p *Player) choose(request wire.Message, answers []Answer, readToEnd bool) (choice, error) {
	x := p.index
	x.mu.Lock()
	defer x.mu.Unlock()
	matcher, err := x.matcherFor(request)
	if err != nil {
		return choice{}, err
	}
	params := x.comparer.compared(request.Method, request.Params)
	found, err := matcher.find(calls.KeyOf(request.Method, params), params, x.sources)
	switch {
	case err != nil:
		return choice{}, err
	case !readToEnd && (found.group == nil || found.throughMask() || len(answers) > 0):
		return choice{}, nil
	case found.rivals > 0:
		return choice{}, ambiguous(request, found)
	case found.group == nil:
		return choice{}, x.miss(request)
	}
	chosen := choice{caveats: maskCaveats(request, found)}
	first := found.calls[0]
	at := p.places[first]
	candidates := found.calls
	if isList(request.Method) {
		candidates = currentLists(candidates)
	}
	if len(answers) > 0 {
		narrowed, err := x.findByAnswers(found.group, answers)
		if err != nil {
			return choice{}, err
		}
		if narrowed.group == nil {
			return choice{}, unrecordedAnswer(request, found.calls[0], len(answers), narrowed)
		}
		candidates = narrowed.calls
		chosen.caveats = append(chosen.caveats, maskCaveats(request, narrowed)...)
		at.exhaustedAt = 0
	}

	if at.exhaustedAt != x.frames {
		chosen.recordedCall = nextAnswered(candidates, at.last)
	}
	next := place{last: chosen.recordedCall}
	if chosen.id == 0 {
		if !readToEnd {
			return choice{}, nil
		}
		chosen.recordedCall = repeated(candidates, at.last)
		next = place{last: chosen.recordedCall}
		if len(answers) == 0 {
			next.exhaustedAt = x.frames
		}
		if at.last.id == 0 && !chosen.isAnswered() {
			next.last = recordedCall{} // it is still to come, if a growing log gains its answer
		}
	}
	if chosen.questions, err = chosen.recordedCall.questions(); err != nil {
		return choice{}, err
	}
	if !p.hasMoreToAsk(chosen, answers) {
		p.places[first] = next
	}
	return chosen, nil
}

// nextAnswered returns the first call after last that has an answer, if there is one.
func nextAnswered(candidates []recordedCall, last recordedCall) recordedCall {
	if last.id != 0 {
		last.id++
		start, _ := slices.BinarySearchFunc(candidates, last, inRecordedOrder)
		candidates = candidates[start:]
	}
	if at := slices.IndexFunc(candidates, recordedCall.isAnswered); at >= 0 {
		return candidates[at]
	}
	return recordedCall{}
}

// repeated returns the call that answers once the others are used up.
func repeated(candidates []recordedCall, last recordedCall) recordedCall {
	if last.id == 0 {
		return candidates[len(candidates)-1]
	}
	at, found := slices.BinarySearchFunc(candidates, last, inRecordedOrder)
	if !found {
		at = max(0, at-1)
	}
	return candidates[at]
}

// Revision returns the protocol revision that a request is in.
func (p *Player) Revision(request wire.Message) string {
	if version := request.Params.Get("_meta", wire.MetaVersion).Str(); version != "" {
		return version
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.revision == "" {
		return wire.LatestLegacy
	}
	return p.revision
}
