package api

import (
	"fmt"
	"net/http"

	"mcpg/faces/display"
	"mcpg/session/gate/scenario"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// Scenario is a scenario file as it was read. Text is there even if it has a mistake, so that it can be mended.
type Scenario struct {
	Text    string `json:"text"`
	Mistake string `json:"mistake,omitempty"`
	// Tests has their names, and Needs the variables that no step captures.
	Tests []string `json:"tests"`
	Needs []string `json:"needs"`
}

// readScenario takes the bytes of a file, and its ?name=. It runs nothing.
func readScenario(r *http.Request) (Scenario, error) {
	name := r.URL.Query().Get("name")
	text, err := textfile.ReadAll(name, r.Body)
	if err != nil {
		return Scenario{}, err
	}
	read := Scenario{Text: text, Tests: []string{}, Needs: []string{}}
	file, mistake := scenario.Parse(name, text)
	if mistake == nil {
		read.Needs = file.Needs()
		for _, test := range file.Tests {
			read.Tests = append(read.Tests, test.Name)
		}
	} else {
		read.Mistake = mistake.Error()
	}
	return read, nil
}

// ScenarioRun asks for a scenario to be run. Variables has a value for each that it needs.
type ScenarioRun struct {
	Name      string            `json:"name"`
	Text      string            `json:"text"`
	Variables map[string]string `json:"variables"`
}

// ScenarioEvent is a line of the answer to a ScenarioRun: the next test's verdict, or what ended the run early.
type ScenarioEvent struct {
	Verdict *TestVerdict `json:"verdict,omitempty"`
	Error   string       `json:"error,omitempty"`
}

// TestVerdict is how a test went.
type TestVerdict struct {
	OK         bool    `json:"ok"`
	DurationMs float64 `json:"duration_ms"`
	// Line is that of the first failure, or else of the test.
	Line int `json:"line"`
	// Report is the failures, as the test verb words them.
	Report []string `json:"report"`
}

// runScenario tests the target, on connections of its own, for as long as the caller listens. It uses
// neither the file's target nor serve's environment, so opening a file cannot start a command or read a secret.
func (s *server) runScenario(w http.ResponseWriter, r *http.Request) error {
	t, err := s.Hub.Target(r.PathValue("id"))
	if err != nil {
		return err
	}
	request, err := decode[ScenarioRun](r)
	if err != nil {
		return err
	}
	file, err := scenario.Parse(request.Name, request.Text)
	if err != nil {
		return err
	}
	spec, options := t.Setup()
	plan, err := file.Plan(&spec, scenario.Inputs{Variables: request.Variables})
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(event ScenarioEvent) {
		fmt.Fprintln(w, wire.Marshal(event))
		_ = http.NewResponseController(w).Flush() // if the caller has left, the context ends the run
	}
	err = plan.Run(r.Context(), options, func(result scenario.Result) { send(ScenarioEvent{Verdict: verdictOf(result)}) })
	if err != nil {
		send(ScenarioEvent{Error: err.Error()})
	}
	return nil
}

func verdictOf(result scenario.Result) *TestVerdict {
	verdict := TestVerdict{OK: result.OK, DurationMs: result.DurationMs, Line: result.Line, Report: []string{}}
	if !result.OK {
		verdict.Line = result.Failures[0].Line
		verdict.Report = display.FailedTest(result)
	}
	return &verdict
}
