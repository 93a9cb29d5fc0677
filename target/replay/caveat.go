package replay

import (
	"context"
	"fmt"
	"strings"

	"mcpg/target/wire"
)

// A Caveat is a reason why the server might have answered a request otherwise
// than its replay did.
type Caveat struct {
	Kind    CaveatKind `json:"kind"`
	Message string     `json:"message"`
}

// CaveatKind is what a caveat is about.
type CaveatKind string

// The kinds of caveat.
const (
	// MatchedThroughMask means that a masked value of the recorded request is not known to be the caller's.
	MatchedThroughMask CaveatKind = "matched_through_mask"
	// QuestionsSkipped means that the answer depends on what the recorded client told the server.
	QuestionsSkipped CaveatKind = "questions_skipped"
)

type caveatListenerKey struct{}

// WithCaveatListener returns a context whose requests tell listen of their
// caveats, in place of the Target's own listener. It is called before the answer arrives.
func WithCaveatListener(ctx context.Context, listen func(Caveat)) context.Context {
	return context.WithValue(ctx, caveatListenerKey{}, listen)
}

// Report tells caveats to the listener of a request's context, or to fallback if it has none.
func Report(ctx context.Context, fallback func(Caveat), caveats ...Caveat) {
	listen, ok := ctx.Value(caveatListenerKey{}).(func(Caveat))
	if !ok {
		listen = fallback
	}
	for _, caveat := range caveats {
		listen(caveat)
	}
}

// describe names a request in a message.
func describe(request wire.Message) string {
	return strings.TrimSpace(request.Method + " " + wire.Subject(request.Method, request.Params))
}

// maskCaveats returns the caveat of a match, if it has one. It names the
// request by its method and tool, never by its URI, which may hold the masked value.
func maskCaveats(request wire.Message, found match) []Caveat {
	if !found.throughMask() {
		return nil
	}
	name := request.Method
	if takesArguments(request.Method) {
		name = describe(request)
	}
	reason := fmt.Sprintf("the recording has %s, which may stand for another value than was sent", listMarkers(found.unchecked))
	if len(found.contradicted) > 0 {
		reason = fmt.Sprintf("the recording has %s, whose fingerprint is not that of the value sent", listMarkers(found.contradicted))
	}
	return []Caveat{{MatchedThroughMask, fmt.Sprintf("%s matched through a mask: %s", name, reason)}}
}

func skippedCaveat(request wire.Message, skipped []recordedQuestion) Caveat {
	count := "1 recorded question was"
	if len(skipped) > 1 {
		count = fmt.Sprintf("%d recorded questions were", len(skipped))
	}
	first := skipped[0]
	return Caveat{QuestionsSkipped, fmt.Sprintf("%s: %s skipped; the result is what followed when %s was answered with %s",
		describe(request), count, first.Method, wire.Clip(string(first.answer.Compact()), 200))}
}
