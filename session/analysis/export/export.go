// Package export writes a session or a run in the formats that other tools and
// people read. Every format but html and scenario streams.
package export

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Options say what to export.
type Options struct {
	// Filter keeps only the steps that match.
	Filter filter.Filter
	// WithCauses also keeps the steps whose results the matches use, and so on back.
	WithCauses bool
	// WorkDir is where a scenario's server is started, if the recording does not say.
	// It is absolute, or relative to the scenario's folder.
	WorkDir string
	// Calls, if set, keeps only these calls of a session. Only the scenario format takes it.
	Calls []calls.ID
	// Payloads adds arguments and results to spans.
	Payloads bool
	// WithoutSummary leaves the summary of the whole session out of the steps format.
	WithoutSummary bool
	// Template renders the html format. It must keep all that it is given as text.
	Template func(io.Writer, Page) error
	// OnNoMatch, if set, is called when the filter has kept no step.
	OnNoMatch func()
	// OnLeftOut, if set, is told of each chosen step that a scenario cannot test.
	OnLeftOut func(remark string)
}

// A Format writes the indexed part of a run, and reports on the secrets in what it wrote.
// To have later values masked in earlier frames, call each log's MaskThroughout first.
type Format func(ctx context.Context, run timeline.Run, options Options, out io.Writer) (Secrets, error)

func formats() map[string]Format {
	return map[string]Format{
		"recording": writeRecording, "steps": Steps, "toolscore": writeToolscore, "otlp": writeSpans, "html": writePage, "scenario": Scenario,
	}
}

// FormatNames lists the formats.
func FormatNames() []string { return slices.Sorted(maps.Keys(formats())) }

// FormatNamed finds a format.
func FormatNamed(name string) (Format, error) {
	if format, ok := formats()[name]; ok {
		return format, nil
	}
	return nil, fmt.Errorf("there is no format %q; choose from %s", name, strings.Join(FormatNames(), ", "))
}

// Steps writes the timeline as JSON, a step to a line, with the summary of the whole session.
func Steps(ctx context.Context, run timeline.Run, options Options, out io.Writer) (Secrets, error) {
	var audit audit
	steps := OpenList(out, "", "steps", "\n")
	summary, err := walk(ctx, run, options, timeline.Options{}, func(step *timeline.Step) error {
		text := step.JSON()
		audit.session = step.Session
		audit.addStep(step.Step, text)
		return steps.Add(text)
	})
	if err != nil {
		return Secrets{}, err
	}
	if options.WithoutSummary {
		return audit.secrets(), steps.Close("")
	}
	tail := wire.EmptyObject.With("summary", wire.Marshal(summary))
	audit.addOther(tail, run)
	return audit.secrets(), steps.Close(tail)
}
