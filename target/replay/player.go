package replay

import (
	"context"
	"sync"
	"time"

	"mcpg/target/base/fault"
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

// Respond answers a request, given the caller's answers to its questions so far.
// A miss is an error with the code NotRecorded; a call that failed in transport
// gives the error that it gave then.
func (p *Player) Respond(ctx context.Context, request wire.Message, answers []Answer) (Response, error) {
	replies, err := p.setUp(ctx, request)
	if replies != nil || err != nil {
		return Response{Replies: replies}, err
	}
	request.Params = restoreEmptyCursor(request.Params)
	var chosen choice
	err = p.index.await(ctx, func() (found bool, err error) {
		if wire.IsListMethod(request.Method) && p.index.isSmall() {
			return false, nil
		}
		chosen, err = p.choose(request, answers, false)
		return chosen.id != 0, err
	})
	if err == nil && chosen.id == 0 {
		chosen, err = p.choose(request, answers, true)
	}
	// Some clients subscribe as they connect, and take a refusal for a broken server.
	if fault.Is(err, fault.NotRecorded) && request.Method == listenMethod && p.options.AsServer && wire.IsModern(p.Revision(request)) {
		return Response{Replies: []Reply{{Message: emptySubscription(request.ID)}}}, nil
	}
	if err != nil {
		return Response{}, err
	}
	if p.hasMoreToAsk(chosen, answers) {
		return Response{Questions: nextRound(chosen.questions[len(answers):], p.Revision(request))}, nil
	}
	replies, err = p.replies(chosen, request)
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

// Revision returns the protocol revision that a request is in.
func (p *Player) Revision(request wire.Message) string {
	version := request.Params.Get("_meta", wire.MetaVersion).Str()
	if version != "" {
		return version
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.revision == "" {
		return wire.LatestLegacy
	}
	return p.revision
}
