package rerun

import (
	"context"
	"fmt"
	"slices"

	"mcpg/redact"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Sequence is some of a log's steps, for a caller that sends them again itself and compares nothing.
// As in a rerun, a value that one step took from another's result is renewed.
type Sequence struct {
	// Steps are in the order of the log.
	Steps  []*timeline.Step
	player *Player
}

// Choose finds the steps of some calls. It fails if one of them cannot be sent as it was.
func Choose(ctx context.Context, log *recording.Log, chosen []calls.ID) (*Sequence, error) {
	script, err := ReadScript(ctx, log)
	if err != nil {
		return nil, err
	}
	sequence := &Sequence{player: NewPlayer(script, Sending{})}
	missing := map[calls.ID]bool{}
	for _, id := range chosen {
		missing[id] = true
	}
	_, err = timeline.Walk(ctx, log, timeline.Options{WithoutLinks: true}, func(step *timeline.Step) error {
		if !missing[step.Call] {
			return nil
		}
		delete(missing, step.Call)
		if redact.IsMasked(string(step.Arguments)) || redact.IsMasked(step.Tool) {
			return fmt.Errorf("the log has a masked value in the call of %s; load it in its form and type that value", wire.Clip(step.Tool, 80))
		}
		sequence.Steps = append(sequence.Steps, new(*step))
		return nil
	})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(chosen, func(id calls.ID) bool { return missing[id] })
	if at >= 0 {
		return nil, fmt.Errorf("the history has no call %d", chosen[at])
	}
	return sequence, nil
}

// Request returns a step's tool, prompt or URI and its arguments, with the values that are new by now.
func (s *Sequence) Request(step *timeline.Step) (subject string, arguments wire.JSON) {
	return s.player.renewedRequest(step)
}

// Answered takes the new result of a step, for the steps after it.
func (s *Sequence) Answered(step *timeline.Step, result wire.JSON) { s.player.carry(step, result) }
