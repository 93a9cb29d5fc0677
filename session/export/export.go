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

	"mcpg/session/filter"
	"mcpg/session/timeline"
	"mcpg/target/calls"
	"mcpg/target/recording"
	"mcpg/target/wire"
)

// Options say what to export.
type Options struct {
	// Filter keeps only the steps that match.
	Filter filter.Filter
}

// A Format writes the indexed part of a log.
type Format func(ctx context.Context, log *recording.Log, options Options, out io.Writer) error

func formats() map[string]Format {
	return map[string]Format{"recording": copyRecording, "steps": Steps, "toolscore": toolscore}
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

func copyRecording(ctx context.Context, log *recording.Log, _ Options, out io.Writer) error {
	_, err := log.Copy(ctx, out)
	return err
}

// Steps writes the timeline as JSON, a step to a line, with the summary of the whole session.
func Steps(ctx context.Context, log *recording.Log, options Options, out io.Writer) error {
	steps := OpenList(out, "", "steps", "\n")
	summary, err := timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		if !options.Filter.Match(step) {
			return nil
		}
		return steps.Add(step.JSON())
	})
	if err != nil {
		return err
	}
	return steps.Close(wire.EmptyObject.With("summary", wire.Marshal(summary)))
}

// chosenSteps returns the first call of each step that matches.
func chosenSteps(ctx context.Context, log *recording.Log, terms filter.Filter) (chosen []calls.ID, err error) {
	if terms.Empty() {
		for id := range log.CallCount() {
			if log.Call(id + 1).IsStep() {
				chosen = append(chosen, id+1)
			}
		}
		return chosen, nil
	}
	_, err = timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		if terms.Match(step) {
			chosen = append(chosen, step.Call)
		}
		return nil
	})
	return chosen, err
}
