package service

import (
	"context"
	"slices"
	"strings"
	"sync"

	"mcpg/redact"
	"mcpg/session/schema"
	"mcpg/target/wire"
)

// masking holds the values that exports have listed, and those that a person has then masked.
type masking struct {
	mu      sync.Mutex
	offered []redact.Suspect // the latest last
	chosen  []string         // each value, and then its marker
}

func (m *masking) offer(suspects []redact.Suspect) {
	const mostKept = 10 * redact.MostListed
	m.mu.Lock()
	defer m.mu.Unlock()
	m.offered = append(m.offered, suspects...)
	m.offered = slices.Delete(m.offered, 0, max(0, len(m.offered)-mostKept))
}

// valuesOf returns the values that were listed with the given patterns.
func (m *masking) valuesOf(patterns []string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var values []string
	for _, pattern := range patterns {
		before := len(values)
		for _, suspect := range m.offered {
			if suspect.Pattern == pattern {
				values = append(values, suspect.Value)
			}
		}
		if len(values) == before {
			return nil, NotFound("no recent export has listed a value with the pattern %s", wire.Clip(pattern, 100))
		}
	}
	slices.Sort(values)
	return slices.Compact(values), nil
}

func (m *masking) choose(values, markers []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, value := range values {
		m.chosen = append(m.chosen, value, markers[i])
	}
}

// values returns those that have been chosen.
func (m *masking) values() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var values []string
	for pair := range slices.Chunk(m.chosen, 2) {
		values = append(values, pair[0])
	}
	return values
}

func (m *masking) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.chosen) / 2
}

// apply masks the chosen values in a live call's outcome, which does not come from the log.
func (m *masking) apply(outcome Outcome) Outcome {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.chosen) == 0 {
		return outcome
	}
	replacer := strings.NewReplacer(m.chosen...)
	for _, text := range []*string{&outcome.Subject, &outcome.Doubt, &outcome.Stderr} {
		*text = replacer.Replace(*text)
	}
	outcome.Warnings = maskProblems(outcome.Warnings, replacer)
	outcome.Problems = maskProblems(outcome.Problems, replacer)
	for _, payload := range []*wire.JSON{&outcome.Result, &outcome.ErrorData, &outcome.Nearest} {
		masked, err := wire.ParseJSON(replacer.Replace(string(*payload)))
		if err == nil { // it fails only where the value is a JSON number
			*payload = masked
		}
	}
	if outcome.Error != nil {
		outcome.Error = &Failure{outcome.Error.Code, replacer.Replace(outcome.Error.Message)}
	}
	return outcome
}

// maskProblems returns a copy, as the kept outcome shares the slice.
func maskProblems(problems []schema.Problem, replacer *strings.Replacer) []schema.Problem {
	var masked []schema.Problem
	for _, problem := range problems {
		masked = append(masked, schema.Problem{Path: replacer.Replace(problem.Path), Message: replacer.Replace(problem.Message)})
	}
	return masked
}

// Mask masks values that an export has listed, each named by its pattern, in every view of the log and
// in later exports. It takes no other text, so it cannot be used to hide what a session did from
// those who share the target. No file is changed.
func (t *Target) Mask(ctx context.Context, patterns []string) error {
	values, err := t.ListedValues(patterns)
	if err != nil {
		return err
	}
	return t.MaskValues(ctx, values)
}

// ListedValues returns the values that recent exports have listed with some patterns.
func (t *Target) ListedValues(patterns []string) ([]string, error) {
	return t.masking.valuesOf(patterns)
}

// MaskValues is Mask for what ListedValues has returned, here or for another copy of the log.
func (t *Target) MaskValues(ctx context.Context, values []string) error {
	if len(values) == 0 {
		return nil
	}
	markers, err := t.MaskLog(ctx, values...)
	if err != nil {
		return err
	}
	t.largeRows.Clear()
	t.outliner.forget()
	t.rowMatches.forget()
	t.stepMatches.forget()
	t.masking.choose(values, markers)
	t.hub.touch()
	return nil
}
