package session

// Conceal has a value masked from now on, in recordings, errors and whatever is passed to Redact.
func (s *Session) Conceal(value string) { s.redactor.Learn("custom", value) }
