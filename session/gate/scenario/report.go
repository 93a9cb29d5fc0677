package scenario

import "mcpg/target/wire"

// Report is the verdict on some tests.
type Report struct {
	OK     bool     `json:"ok"`
	Passed int      `json:"passed"`
	Failed int      `json:"failed"`
	Tests  []Result `json:"tests"`
}

// Add counts a test in.
func (r *Report) Add(result Result) {
	r.Tests = append(r.Tests, result)
	if result.OK {
		r.Passed++
	} else {
		r.Failed++
	}
	r.OK = r.Failed == 0
}

// Result is the verdict on a test, which ends at its first step that fails.
type Result struct {
	File       string    `json:"file"`
	Name       string    `json:"name"`
	Line       int       `json:"line"`
	OK         bool      `json:"ok"`
	DurationMs float64   `json:"duration_ms"`
	Failures   []Failure `json:"failures"`
	// Notes may explain a failure: how the step's arguments depart from the schema, and the end of stderr.
	Notes []string `json:"notes,omitempty"`
}

// Failure is one way in which a step was not as it must be.
type Failure struct {
	Step int `json:"step"` // from 1
	Line int `json:"line"`
	// Call is the step's verb and subject.
	Call string `json:"call"`
	// Path is a place in the answer, or outcome, within or messages.
	Path string `json:"path"`
	// Test is equals if Expected is a value. Otherwise Expected is words, such as "at least 5".
	Test     string    `json:"test"`
	Expected wire.JSON `json:"expected"`
	// Got is null, and Missing set, if the path found nothing.
	Got     wire.JSON `json:"got"`
	Missing bool      `json:"missing,omitempty"`
	// Detail says more, such as the error that the call ended with.
	Detail string `json:"detail,omitempty"`
}
