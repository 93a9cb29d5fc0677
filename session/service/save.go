package service

import (
	"context"
	"io"
	"strings"
	"time"
	"unicode"

	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// ExportRequest says what to export. The zero value asks for the whole log as a recording.
type ExportRequest struct {
	// Steps asks for the timeline as JSON, and Filter for only some of its steps.
	Steps  bool
	Filter string
}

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
	if r.Steps {
		return stem + "-steps.json"
	}
	return stem + ".jsonl"
}

// Exported sums up an export, for whoever saves it.
type Exported struct {
	File string `json:"file"` // a name to save it under
	// Frames and Integrity are of a recording, and empty for steps.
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
	if !request.Steps {
		t.RoundOut(ctx)
	}
	if _, err := t.MaskLog(ctx); err != nil {
		return Exported{}, err
	}
	exported := Exported{File: request.FileName(t.Name(), time.Now())}
	if request.Steps {
		terms, _ := filter.Parse(request.Filter, filter.SessionFields) // Check has passed it
		secrets, err := export.Steps(ctx, t.sessions, export.Options{Filter: terms, WithoutSummary: true}, out)
		if err != nil {
			return Exported{}, err
		}
		exported.Secrets = secrets
	} else {
		copied, err := t.log.Copy(ctx, out)
		if err != nil {
			return Exported{}, err
		}
		exported.Frames = copied.Frames
		exported.Integrity = copied.Integrity
		exported.Secrets = export.SecretsOf(copied)
	}
	t.masking.offer(exported.Suspects)
	return exported, nil
}
