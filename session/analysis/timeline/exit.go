package timeline

import "mcpg/target/log/recording"

// ServerExit is the end of a stdio server that left a step unanswered.
type ServerExit struct {
	recording.Exit
	// Stderr is the last lines that the server wrote there.
	Stderr string `json:"stderr,omitempty"`
	// Positions are those of the frames that Stderr was read from, in order.
	Positions []int `json:"-"`
}
