package rerun

// Outcome is what came of one recorded call.
type Outcome string

// The outcomes.
const (
	Same      Outcome = "same"
	Different Outcome = "different"
	Skipped   Outcome = "skipped"
	// Answered is a call that had no answer when it was recorded, and has one now.
	Answered Outcome = "answered"
)

// Report is the verdict on a run.
type Report struct {
	OK        bool `json:"ok"`
	Same      int  `json:"same"`
	Different int  `json:"different"`
	Skipped   int  `json:"skipped"`
	Answered  int  `json:"answered,omitempty"`
	// Updated counts the different calls whose new answers were written to their recording.
	Updated int    `json:"updated,omitempty"`
	Calls   []Call `json:"calls"`
	// Warnings say how the run shows less than it seems to.
	Warnings []string `json:"warnings,omitempty"`
	// Untested names the recordings of which no call was compared. Each fails the run.
	Untested []string `json:"untested,omitempty"`
}

// Call is the verdict on one step of a recording.
type Call struct {
	// File is the recording, in a run of several.
	File    string  `json:"file,omitempty"`
	Step    int     `json:"step"`
	Method  string  `json:"method"`
	Tool    string  `json:"tool"` // or prompt, or resource
	Outcome Outcome `json:"outcome"`
	// Reason says why the call was skipped, or why it has no answer to compare.
	Reason      string       `json:"reason,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	Updated     bool         `json:"updated,omitempty"`
	// Notes tell of values from earlier results that were, or could not be, renewed, and of a replay's caveats.
	Notes []string `json:"notes,omitempty"`
}

func (r *Report) add(call Call) {
	r.Calls = append(r.Calls, call)
	switch call.Outcome {
	case Same:
		r.Same++
	case Different:
		r.Different++
	case Answered:
		r.Answered++
	default:
		r.Skipped++
	}
	if call.Updated {
		r.Updated++
	}
}

// Join makes one report of those of a suite's tests, which are in their order.
func (s *Suite) Join(reports []Report) Report {
	if !s.Several {
		return reports[0]
	}
	joined := Report{OK: true, Calls: []Call{}}
	for i, report := range reports {
		path := s.Tests[i].Path
		joined.OK = joined.OK && report.OK
		joined.Untested = append(joined.Untested, report.Untested...)
		for _, call := range report.Calls {
			call.File = path
			joined.add(call)
		}
		for _, warning := range report.Warnings {
			joined.Warnings = append(joined.Warnings, path+": "+warning)
		}
	}
	return joined
}
