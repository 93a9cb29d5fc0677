package service

import (
	"context"
	"errors"
	"fmt"

	"mcpg/session/gate/rerun"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// mostResent is how many calls one sequence may have.
const mostResent = 1000

// Resending names calls of the history.
type Resending struct {
	Calls []int `json:"calls"`
}

// Resent says how a sequence went. Its calls are in the history, like any others.
type Resent struct {
	// Stopped says that a call failed, and those after it were not sent.
	Stopped bool   `json:"stopped"`
	Summary string `json:"summary"`
}

// Resend sends calls of the history again, one after another and oldest first. An id that one
// took from another's result is renewed. A call that fails ends it, unless it failed in that way before too.
func (t *Target) Resend(ctx context.Context, request Resending) (Resent, error) {
	if len(request.Calls) == 0 || len(request.Calls) > mostResent {
		return Resent{}, fmt.Errorf("choose from 1 to %d calls to send again", mostResent)
	}
	var chosen []calls.ID
	for _, number := range request.Calls {
		chosen = append(chosen, calls.ID(number))
	}
	sequence, err := rerun.Choose(ctx, t.Log(), chosen)
	if err != nil {
		return Resent{}, errors.New("nothing was sent: " + err.Error())
	}
	total := len(sequence.Steps)
	failedAgain := 0
	for i, step := range sequence.Steps {
		op := opOf(step.Method)
		subject, arguments := sequence.Request(step)
		params := Params(op, subject, arguments)
		running, started := t.beginRun(ctx, "", op, params)
		outcome := t.invoke(running, started, params)
		switch {
		case outcome.Status == StatusOK:
			sequence.Answered(step, outcome.Result)
		case outcome.Status != StatusCancelled && string(outcome.Status) == step.Outcome:
			failedAgain++
		default:
			summary := fmt.Sprintf("Stopped at call %d of %d, %s: %s", i+1, total, wire.Clip(step.Tool, 80), whyNotOK(outcome))
			return Resent{Stopped: true, Summary: summary}, nil
		}
	}
	return Resent{Summary: resentSummary(total, failedAgain)}, nil
}

func whyNotOK(outcome Outcome) string {
	if outcome.Error != nil {
		return wire.Clip(outcome.Error.Message, 300)
	}
	return "the tool reported an error."
}

func resentSummary(total, failedAgain int) string {
	summary := fmt.Sprintf("Sent %d calls again", total)
	if total == 1 {
		summary = "Sent 1 call again"
	}
	if failedAgain > 0 {
		summary += fmt.Sprintf("; %d failed, as before", failedAgain)
	}
	return summary + "."
}
