// Package export writes a session's log in the formats that other tools and
// people read. Every format streams.
package export

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Options say what to export.
type Options struct {
	// Filter keeps only the steps that match.
	Filter filter.Filter
	// Payloads adds arguments and results to spans.
	Payloads bool
	// Template words the html format.
	Template Template
	// OnNoMatch, if set, hears that the filter has kept no step.
	OnNoMatch func()
}

// A Format writes the indexed part of a log.
type Format func(ctx context.Context, log *recording.Log, options Options, out io.Writer) error

func formats() map[string]Format {
	return map[string]Format{"recording": copyRecording, "steps": Steps, "toolscore": toolscore, "otlp": spans, "html": page}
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

// Write exports a log, and counts the credentials that are masked in what it wrote.
func (f Format) Write(ctx context.Context, log *recording.Log, options Options, out io.Writer) (redact.Tally, error) {
	counted := &tallying{out: out}
	err := f(ctx, log, options, counted)
	return counted.masked, err
}

// tallying counts the markers in what passes. Formats write whole values, so none is split.
type tallying struct {
	out    io.Writer
	masked redact.Tally
}

func (t *tallying) Write(p []byte) (int, error) { return t.WriteString(string(p)) }

func (t *tallying) WriteString(text string) (int, error) {
	t.masked.Add(text)
	return io.WriteString(t.out, text)
}

// walk visits the steps that match, and returns the summary of all.
func walk(ctx context.Context, log *recording.Log, options Options, visit func(*timeline.Step) error) (timeline.Summary, error) {
	matched := options.Filter.Empty()
	summary, err := timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		if !options.Filter.Match(step) {
			return nil
		}
		matched = true
		return visit(step)
	})
	if err == nil && !matched && options.OnNoMatch != nil {
		options.OnNoMatch()
	}
	return summary, err
}

// Steps writes the timeline as JSON, a step to a line, with the summary of the whole session.
func Steps(ctx context.Context, log *recording.Log, options Options, out io.Writer) error {
	steps := OpenList(out, "", "steps", "\n")
	summary, err := walk(ctx, log, options, func(step *timeline.Step) error { return steps.Add(step.JSON()) })
	if err != nil {
		return err
	}
	return steps.Close(wire.EmptyObject.With("summary", wire.Marshal(summary)))
}

// chosenSteps returns the first call of each step that matches.
func chosenSteps(ctx context.Context, log *recording.Log, options Options) (chosen []calls.ID, err error) {
	if options.Filter.Empty() {
		for id := range log.CallCount() {
			if log.Call(id + 1).IsStep() {
				chosen = append(chosen, id+1)
			}
		}
		return chosen, nil
	}
	_, err = walk(ctx, log, options, func(step *timeline.Step) error {
		chosen = append(chosen, step.Call)
		return nil
	})
	return chosen, err
}
