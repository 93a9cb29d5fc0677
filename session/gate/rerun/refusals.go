package rerun

import (
	"slices"

	"mcpg/session/timeline"
	"mcpg/target/recording"
)

// refusals holds the steps that were turned away before they ran, as for an
// expired token, by what they asked. The next equal step is the same call again.
type refusals map[asking][]*timeline.Step

type asking struct {
	client string
	key    uint64
}

func askingOf(log *recording.Log, step *timeline.Step) asking {
	return asking{step.Client, log.Call(step.Call).Key}
}

// note keeps a step that was turned away, and returns the HTTP status, or else 0.
func (r refusals) note(log *recording.Log, step *timeline.Step) (int, error) {
	response := log.Final(step.Call).Response.Frame
	if response == 0 || step.Result != "" || step.Stopped() {
		return 0, nil
	}
	frame, err := log.Frame(int(response))
	if err != nil || !frame.Provisional() {
		return 0, err
	}
	asked := askingOf(log, step)
	r[asked] = append(r[asked], step)
	return frame.HTTP.Status, nil
}

// retriedBy returns the number of the step that this one tries again, or 0.
// The retry takes over the questions that had been answered by then.
func (r refusals) retriedBy(log *recording.Log, step *timeline.Step) int {
	asked := askingOf(log, step)
	waiting := r[asked]
	if len(waiting) == 0 {
		return 0
	}
	r[asked], step.Questions = waiting[1:], slices.Concat(waiting[0].Questions, step.Questions)
	return waiting[0].Step
}
