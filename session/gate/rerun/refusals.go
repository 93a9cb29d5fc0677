package rerun

import (
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
)

// refusedWith returns the HTTP status of a step that was turned away before it ran, or else 0.
func refusedWith(log *recording.Log, step *timeline.Step) (int, error) {
	response := log.Final(step.Call).Response.Frame
	if response == 0 || step.Result != "" || step.Stopped() {
		return 0, nil
	}
	frame, err := log.Frame(int(response))
	if err != nil || !frame.Provisional() {
		return 0, err
	}
	return frame.HTTP.Status, nil
}
