package service

import (
	"context"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"mcpg/session"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// ExportRequest says what to export. The zero value asks for the whole log as a recording.
type ExportRequest struct {
	// Steps asks for the timeline as JSON, and Filter for only some of its steps.
	Steps  bool
	Filter string
	// Calls asks for a scenario that tests these calls of the history.
	Calls []int
}

// IsScenario reports whether the request is for a test.
func (r ExportRequest) IsScenario() bool { return len(r.Calls) > 0 }

// Check returns the error that Export would give for a request that cannot be met.
func (r ExportRequest) Check() error {
	if !r.Steps && r.Filter != "" {
		return fault.New(fault.Usage, "a filter is for the steps format; the export verb can filter a recording")
	}
	_, err := filter.Parse(r.Filter, filter.SessionFields)
	return err
}

// FileName returns the name for a target's export at a moment.
func (r ExportRequest) FileName(id string, now time.Time) string {
	safe := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, id)
	stem := "mcpg-inspector-" + safe + "-" + now.Format("20060102-150405")
	switch {
	case r.IsScenario():
		return stem + "-test.yaml"
	case r.Steps:
		return stem + "-steps.json"
	}
	return stem + ".jsonl"
}

// Exported sums up an export, for whoever saves it.
type Exported struct {
	File string `json:"file"` // a name to save it under
	// Frames and Integrity are of a recording, and empty for the other formats.
	Frames    int64               `json:"frames"`
	Integrity recording.Integrity `json:"integrity"`
	export.Secrets
}

// Export writes the log, with what was learnt in later frames masked in the earlier ones.
// A file is first read to its end. For a recording, a live server is first asked for any list that the log lacks.
func (t *Target) Export(ctx context.Context, request ExportRequest, out io.Writer) (Exported, error) {
	if err := request.Check(); err != nil {
		return Exported{}, err
	}
	if !request.Steps && !request.IsScenario() {
		t.RoundOut(ctx)
	}
	if _, err := t.MaskLog(ctx); err != nil {
		return Exported{}, err
	}
	exported := Exported{File: request.FileName(t.Name(), time.Now())}
	var err error
	switch {
	case request.IsScenario():
		exported.Secrets, err = t.exportScenario(ctx, request.Calls, out)
	case request.Steps:
		terms, _ := filter.Parse(request.Filter, filter.SessionFields) // Check has passed it
		exported.Secrets, err = export.Steps(ctx, t.sessions, export.Options{Filter: terms, WithoutSummary: true}, out)
	default:
		var copied recording.Copied
		copied, err = t.log.Copy(ctx, out)
		exported.Frames = copied.Frames
		exported.Integrity = copied.Integrity
		exported.Secrets = export.SecretsOf(copied)
	}
	if err != nil {
		return Exported{}, err
	}
	t.masking.offer(exported.Suspects)
	return exported, nil
}

func (t *Target) exportScenario(ctx context.Context, numbers []int, out io.Writer) (export.Secrets, error) {
	var options export.Options
	for _, number := range numbers {
		id := calls.ID(number)
		if number < 1 || number > int(t.log.CallCount()) || !t.log.Call(id).IsStep() {
			return export.Secrets{}, NotFound("the history has no call %d", number)
		}
		options.Calls = append(options.Calls, id)
	}
	if !t.replays {
		// The file may be saved anywhere, and must still start the same server.
		var err error
		options.WorkDir, err = os.Getwd()
		if err != nil {
			return export.Secrets{}, err
		}
	}
	return export.Scenario(ctx, t.sessions, options, out)
}

// Setup returns what opens a second session like the target's own, which asks nobody and records nothing.
func (t *Target) Setup() (target.Spec, session.Options) {
	options := t.hub.options
	options.Record = ""
	options.Browse = false
	options.Watch = nil
	options.Stubs.Roots, _ = t.Roots()
	return t.spec, options
}
