package store

import (
	"math"
	"slices"
	"strings"

	"mcpg/session/review/digest"
)

// Group is the sums of some sessions that have the same traits.
type Group struct {
	Traits
	Figures Figures
}

// Traits are what a summary and the posture tell sessions apart by.
type Traits struct {
	Agent, Server string
	Unnamed       bool
	Verdict       digest.Verdict
	Visibility    Visibility
	// Credentials are the kinds that were used, in order, with spaces between them.
	Transport, Address, Credentials string
}

// Traits returns the session's traits.
func (e *Entry) Traits() Traits {
	credentials := strings.Join(slices.Sorted(slices.Values(e.Link.Credentials)), " ")
	return Traits{e.Agent, e.Server, e.Unnamed, e.Verdict, e.Visibility, e.Link.Transport, e.Link.Address, credentials}
}

// Figure is something that adds up over sessions.
type Figure int

// The figures.
const (
	Sessions Figure = iota
	LiveSessions
	WaitingSessions
	Steps
	ChangingSteps
	LeakingSteps
	AlertSteps
	HeldCalls // now or earlier
	OpenCalls
	DestructiveCalls
	NotObservedCalls
	UnmarkedCalls
	UnmarkedNotObservedCalls
	Unauthorized
	Forbidden
	Words
	RiskPoints
	// A coverage is summed in parts of WholeCoverage, over the sessions that have it.
	EvidenceCoverage
	SessionsWithEvidence
	CitationCoverage
	SessionsWithCitation

	figureCount
)

// WholeCoverage is a coverage of 1 among Figures.
const WholeCoverage = 10_000

// Figures holds the value of each Figure.
type Figures [figureCount]int

// Add adds more to each figure.
func (f *Figures) Add(more Figures) {
	for figure, value := range more {
		f[figure] += value
	}
}

// Figures returns what the session adds to its group.
func (e *Entry) Figures() Figures {
	counts := e.Counts()
	figures := Figures{
		Sessions:                 1,
		WaitingSessions:          min(counts.Open, 1),
		Steps:                    counts.Steps,
		ChangingSteps:            counts.Changing,
		LeakingSteps:             counts.Leaking,
		AlertSteps:               counts.Flagged + counts.Blocked,
		HeldCalls:                counts.Held,
		OpenCalls:                counts.Open,
		DestructiveCalls:         counts.Destructive,
		NotObservedCalls:         counts.NotObserved,
		UnmarkedCalls:            counts.Unmarked,
		UnmarkedNotObservedCalls: counts.UnmarkedNotObserved,
		Unauthorized:             e.Link.Unauthorized,
		Forbidden:                e.Link.Forbidden,
		Words:                    e.Words,
		RiskPoints:               e.RiskScore,
		EvidenceCoverage:         Coverage(counts.Whole, counts.Steps),
		SessionsWithEvidence:     min(counts.Steps, 1),
		CitationCoverage:         Coverage(counts.Cited, counts.Changing),
		SessionsWithCitation:     min(counts.Changing, 1),
	}
	if e.Live {
		figures[LiveSessions] = 1
	}
	return figures
}

// Coverage returns a share in parts of WholeCoverage, and 0 if there is nothing to cover.
func Coverage(part, whole int) int {
	return int(math.Round(float64(part) / float64(max(whole, 1)) * WholeCoverage))
}

// Add counts some sessions of a verdict.
func (p *Period) Add(verdict digest.Verdict, sessions int) {
	switch verdict {
	case digest.Review:
		p.Review += sessions
	case digest.Watch:
		p.Watch += sessions
	default:
		p.Stable += sessions
	}
}

// PeriodsFrom returns periods that have counted nothing yet.
func PeriodsFrom(starts []int64) []Period {
	periods := make([]Period, len(starts))
	for i, start := range starts {
		periods[i].StartMs = start
	}
	return periods
}
