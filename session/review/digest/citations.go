package digest

import (
	"context"
	"errors"
	"slices"

	"mcpg/session/analysis/timeline"
)

// CitationCounter counts the changes that use an earlier result, from any of some sessions of a run.
type CitationCounter struct {
	sessions  timeline.Run
	fold      *timeline.Fold
	settled   []int
	openSteps map[int]int // the session of each open step that is cited, by its number
}

// NewCitationCounter returns the counter for some sessions, which stay the caller's to close.
func NewCitationCounter(sessions timeline.Run) *CitationCounter {
	c := &CitationCounter{sessions: sessions}
	c.start()
	return c
}

func (c *CitationCounter) start() {
	c.fold = timeline.NewFold(c.sessions, timeline.Options{})
	c.settled = make([]int, len(c.sessions))
	c.openSteps = map[int]int{}
}

// Count reads what the files have gained, and returns the count for each session.
func (c *CitationCounter) Count(ctx context.Context) ([]int, error) {
	if err := c.sessions.Index(ctx); err != nil {
		return nil, err
	}
	err := c.fold.Advance(ctx, c.addStep)
	if errors.Is(err, timeline.ErrStartAgain) {
		c.start()
		err = c.fold.Advance(ctx, c.addStep)
	}
	if err != nil {
		return nil, err
	}
	cited := slices.Clone(c.settled)
	for _, session := range c.openSteps {
		cited[session]++
	}
	return cited, nil
}

func (c *CitationCounter) addStep(step *timeline.Step) error {
	delete(c.openSteps, step.Step)
	switch {
	case !isCited(step):
	case step.Open:
		c.openSteps[step.Step] = step.Session
	default:
		c.settled[step.Session]++
	}
	return nil
}
