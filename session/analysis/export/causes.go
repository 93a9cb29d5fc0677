package export

import (
	"context"
	"slices"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/target/wire"
)

// addedCause is a step that was not chosen, and the one that uses its result.
type addedCause struct{ step, usedBy int }

// withCauses returns the numbers of the chosen steps, and of all that they use, directly or not.
func withCauses(ctx context.Context, run timeline.Run, isChosen func(*timeline.Step) bool) (kept map[int]bool, added []addedCause, err error) {
	kept = map[int]bool{}
	var sources [][]int // of each step, from the first
	madeIn := map[string]int{}
	_, err = timeline.WalkRun(ctx, run, timeline.Options{}, func(step *timeline.Step) error {
		kept[step.Step] = isChosen(step)
		sources = append(sources, sourcesOf(step, madeIn))
		return nil
	})
	for index, used := range slices.Backward(sources) {
		for _, source := range used {
			if kept[index+1] && !kept[source] {
				kept[source] = true
				added = append(added, addedCause{step: source, usedBy: index + 1})
			}
		}
	}
	slices.SortFunc(added, func(a, b addedCause) int { return a.step - b.step })
	return kept, added, err
}

// sourcesOf returns the steps whose results a step uses. Beyond its links, those are the steps that made
// an id inside an argument or a URI. madeIn has the step of each id so far, or 0 for one that no step made.
func sourcesOf(step *timeline.Step, madeIn map[string]int) []int {
	var sources []int
	for _, use := range step.Uses {
		sources = append(sources, use.Step)
	}
	eachID := func(payload wire.JSON, visit func(id string)) {
		visitLeaves(payload.Tree(), "", func(_ string, leaf wire.JSON) {
			text := leaf.Text()
			for _, found := range generatedSpans(text) {
				visit(strings.Clone(text[found.start:found.end]))
			}
		})
	}
	for _, request := range []wire.JSON{wire.Quote(step.Tool), step.Arguments} {
		eachID(request, func(id string) {
			source := madeIn[id]
			madeIn[id] = source
			if source != 0 {
				sources = append(sources, source)
			}
		})
	}
	eachID(step.Result, func(id string) {
		_, seen := madeIn[id]
		if !seen && step.Changes() {
			madeIn[id] = step.Step
		}
	})
	return sources
}
