package rerun

import (
	"context"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/session"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Script is what must be known of a recording before its calls are sent again. It holds no payloads.
type Script struct {
	log   *recording.Log
	steps int
	roots []session.Root
	// gives and takes hold, by step, the values that its result hands on and those that its request uses.
	gives, takes map[int][]link
	// markers has each marker in a request, as KIND:N.
	markers map[string]bool
}

// link is a value that a request took from an earlier result.
type link struct {
	timeline.Use
	// isID says that the value only names something, so that another one in its place changes nothing.
	isID bool
}

// ReadScript reads a recording, and finds which values its calls hand on.
func ReadScript(ctx context.Context, log *recording.Log) (*Script, error) {
	if err := log.Index(ctx); err != nil {
		return nil, err
	}
	s := &Script{log: log, gives: map[int][]link{}, takes: map[int][]link{}, markers: map[string]bool{}}
	firstGivenBy := map[string]int{} // by marker; 0 for one that the client brought
	_, err := timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		s.steps = step.Step
		s.linkValues(step)
		s.linkMarkers(step, firstGivenBy)
		for _, question := range step.Questions {
			s.learnRoots(question.Answer)
		}
		return nil
	})
	// In the older era a server asks for roots at the start, outside any step.
	for id := calls.ID(1); id <= log.CallCount() && err == nil; id++ {
		call := log.Call(id)
		if call.FromServer && call.Method == wire.Roots {
			var ending recording.Ending
			ending, err = log.Ending(id)
			s.learnRoots(ending.Result)
		}
	}
	return s, err
}

// Len is the number of steps.
func (s *Script) Len() int { return s.steps }

// Causes returns the steps whose results a step's request takes values from.
func (s *Script) Causes(step int) []int {
	var causes []int
	for _, taken := range s.takes[step] {
		causes = append(causes, taken.Step)
	}
	return causes
}

// Slim returns a step without the parts of its answer that a Player does not need, for a caller that keeps many.
func (s *Script) Slim(step *timeline.Step) *timeline.Step {
	slim := *step
	if slim.Result != "" && len(s.gives[step.Step]) == 0 {
		slim.Result = wire.EmptyObject
	}
	return &slim
}

func (s *Script) linkValues(step *timeline.Step) {
	for _, use := range step.Uses {
		if !redact.IsMasked(use.Value) {
			use.Value = strings.Clone(use.Value)
			s.add(step.Step, link{Use: use, isID: looksLikeID(use)})
		}
	}
}

// linkMarkers links a masked value, such as the token of a login, to the result that first had it.
func (s *Script) linkMarkers(step *timeline.Step, firstGivenBy map[string]int) {
	for _, marker := range markersIn(requestText(step)) {
		s.markers[marker.name] = true
		source := firstGivenBy[marker.text]
		firstGivenBy[marker.text] = source
		if source != 0 && marker.name != "" {
			s.add(step.Step, link{Use: timeline.Use{Step: source, Value: marker.text}})
		}
	}
	for _, marker := range markersIn(string(step.Result)) {
		_, seen := firstGivenBy[marker.text]
		if !seen {
			firstGivenBy[marker.text] = step.Step
		}
	}
}

func (s *Script) add(taker int, taken link) {
	s.takes[taker] = append(s.takes[taker], taken)
	taken.To = ""
	if !slices.Contains(s.gives[taken.Step], taken) {
		s.gives[taken.Step] = append(s.gives[taken.Step], taken)
	}
}

func (s *Script) learnRoots(answer wire.JSON) {
	if s.roots != nil {
		return
	}
	for root := range answer.Get("roots").Elements() {
		s.roots = append(s.roots, session.Root{URI: root.Get("uri").Str(), Name: root.Get("name").Str()})
	}
}

// requestText joins all that the client sent for a step.
func requestText(step *timeline.Step) string {
	text := step.Tool + "\n" + string(step.Arguments)
	for _, question := range step.Questions {
		text += "\n" + string(question.Answer)
	}
	return text
}
