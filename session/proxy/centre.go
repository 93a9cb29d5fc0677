package proxy

import (
	"mcpg/session/proxy/approval"
	"mcpg/target/log/recording"
)

// Centre is a team's library. It is sent each file as that is written, and it alone answers held calls.
type Centre interface {
	URL() string
	// Follow is called once for each recording.
	Follow() Follower
}

// Follower is a centre's part in one recording. Its methods return at once.
type Follower interface {
	Grew(recording.Growth)
	// Answers is called over and over while a call is held. It may repeat earlier answers.
	Answers() []approval.Answer
}

// answers returns the new answers to the file's held calls. Only the enforcer's poll calls it.
func (f *recordingFile) answers() []approval.Answer {
	path := f.Locate() // this also replaces a lost file, so that its held calls can still be found
	if f.follower != nil {
		return f.follower.Answers()
	}
	return f.inbox.Next(path)
}
