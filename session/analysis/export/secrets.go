package export

import (
	"mcpg/redact"
	"mcpg/session/analysis/timeline"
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
	a := audit{masked: []redact.Tally{copied.Masked}, suspects: copied.Suspects}
	return a.secrets()
}

// and adds the secrets of another session. Each file numbers its own, so one that is in both counts twice.
func (s Secrets) and(more Secrets) Secrets {
	switch {
	case s.Masked == 0:
		s.Kinds = more.Kinds
	case more.Masked > 0:
		s.Kinds += "; in another session, " + more.Kinds
	}
	s.Masked += more.Masked
	if s.Suspects == nil {
		s.Suspects = more.Suspects
	} else {
		s.Suspects = append(s.Suspects, more.Suspects...)
	}
	s.SuspectCount = min(s.SuspectCount+more.SuspectCount, redact.MostCounted)
	return s
}

// audit looks through the JSON that a format writes.
type audit struct {
	// session is whose text is being added. masked is by session, as each numbers its own markers.
	session  int
	masked   []redact.Tally
	suspects redact.Suspects
}

func (a *audit) add(text wire.JSON, place redact.Place) {
	for len(a.masked) <= a.session {
		a.masked = append(a.masked, redact.Tally{})
	}
	a.masked[a.session].Add(string(text))
	a.suspects.Add(string(text), place)
}

func (a *audit) addStep(number int, text wire.JSON) { a.add(text, redact.Place{Step: number}) }

// addOther takes what belongs to no step or frame. Whose markers it has is known only for a single session.
func (a *audit) addOther(text wire.JSON, run timeline.Run) {
	if len(run) == 1 {
		a.add(text, redact.Place{})
	} else {
		a.suspects.Add(string(text), redact.Place{})
	}
}

func (a *audit) secrets() Secrets {
	secrets := Secrets{Kinds: redact.Tally{}.String(), Suspects: a.suspects.List(), SuspectCount: a.suspects.Total()}
	for _, masked := range a.masked {
		secrets = secrets.and(Secrets{Masked: masked.Total(), Kinds: masked.String()})
	}
	return secrets
}
