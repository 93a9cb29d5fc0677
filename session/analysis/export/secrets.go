package export

import (
	"mcpg/redact"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Secrets says what is masked in an export, and what is in the clear although it looks
// secret. It is never an all-clear: a secret may look like neither.
type Secrets struct {
	Masked int    `json:"masked"` // distinct credentials
	Kinds  string `json:"kinds"`  // those, in words
	// Suspects are the likeliest of SuspectCount values, which stops at redact.MostCounted.
	Suspects     []redact.Suspect `json:"suspects"`
	SuspectCount int              `json:"suspect_count"`
}

// SecretsOf returns the Secrets of a recording that has been copied.
func SecretsOf(copied recording.Copied) Secrets {
	a := audit{masked: copied.Masked, suspects: copied.Suspects}
	return a.secrets()
}

// audit looks through the JSON that a format writes.
type audit struct {
	masked   redact.Tally
	suspects redact.Suspects
}

func (a *audit) add(text wire.JSON, place redact.Place) {
	a.masked.Add(string(text))
	a.suspects.Add(string(text), place)
}

func (a *audit) addStep(number int, text wire.JSON) { a.add(text, redact.Place{Step: number}) }

// addOther takes what belongs to no step or frame.
func (a *audit) addOther(text wire.JSON) { a.add(text, redact.Place{}) }

func (a *audit) secrets() Secrets {
	return Secrets{Masked: a.masked.Total(), Kinds: a.masked.String(), Suspects: a.suspects.List(), SuspectCount: a.suspects.Total()}
}
