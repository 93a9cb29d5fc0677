package library

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mcpg/session/review/store"
)

// Summary is the dashboard.
type Summary struct {
	SessionCount             int `json:"sessionCount"`
	ReviewSessions           int `json:"reviewSessions"`
	WatchSessions            int `json:"watchSessions"`
	StableSessions           int `json:"stableSessions"`
	LiveSessions             int `json:"liveSessions"`
	ApprovalRequiredSessions int `json:"approvalRequiredSessions"`
	OpenApprovals            int `json:"openApprovals"`
	DestructiveToolCalls     int `json:"destructiveToolCalls"`
	NotObservedCalls         int `json:"notObservedCalls"`
	UnmarkedToolCalls        int `json:"unmarkedToolCalls"`        // among DestructiveToolCalls
	UnmarkedNotObservedCalls int `json:"unmarkedNotObservedCalls"` // among NotObservedCalls
	RunCount                 int `json:"runCount"`
	AlertCount               int `json:"alertCount"`
	SharedSessions           int `json:"sharedSessions"`
	PublicSessions           int `json:"publicSessions"`
	UnreadableFiles          int `json:"unreadableFiles"`
	// An average is over the sessions that have the figure, and 0 if none has.
	// The two counts after them tell that from a true 0.
	AverageRiskScore        float64 `json:"averageRiskScore"`
	AverageEvidenceCoverage float64 `json:"averageEvidenceCoverage"`
	AverageCitationCoverage float64 `json:"averageCitationCoverage"`
	StepCount               int     `json:"stepCount"`
	ChangingSteps           int     `json:"changingSteps"`

	LeadRecommendation string `json:"leadRecommendation"`
	// LeadSessionID, LeadFile and LeadStep are what the recommendation is about, if anything.
	LeadSessionID string `json:"leadSessionId,omitempty"`
	LeadFile      string `json:"leadFile,omitempty"`
	LeadStep      int    `json:"leadStep,omitempty"`

	Activity Activity `json:"activity"`
	Agents   []string `json:"agents"`
	Servers  []string `json:"servers"`
}

// Summary sums up the sessions.
func (r Reader) Summary(ctx context.Context, query Query) (Summary, error) {
	selection, err := r.selection(ctx, query)
	if err != nil {
		return Summary{}, err
	}
	// Each part fills in fields of its own.
	var s Summary
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error {
		groups, err := r.store.Groups(ctx, selection)
		if err != nil {
			return err
		}
		s.addGroups(groups)
		return r.recommend(ctx, selection, &s)
	})
	parts.Go(func() (err error) {
		s.Activity, err = r.activity(ctx, selection, query.zone())
		return err
	})
	parts.Go(func() (err error) {
		_, s.RunCount, err = r.store.Runs(ctx, selection, store.CountOnly)
		return err
	})
	parts.Go(func() error {
		unreadable, err := r.unreadable(ctx)
		s.UnreadableFiles = len(unreadable)
		return err
	})
	err = parts.Wait()
	return s, err
}

func (s *Summary) addGroups(groups []store.Group) {
	var all store.Figures
	var verdicts store.Period
	visibilities := map[Visibility]int{}
	for _, g := range groups {
		all.Add(g.Figures)
		verdicts.Add(g.Verdict, g.Figures[store.Sessions])
		visibilities[g.Visibility] += g.Figures[store.Sessions]
	}
	s.SessionCount = all[store.Sessions]
	s.ReviewSessions = verdicts.Review
	s.WatchSessions = verdicts.Watch
	s.StableSessions = verdicts.Stable
	s.LiveSessions = all[store.LiveSessions]
	s.ApprovalRequiredSessions = all[store.WaitingSessions]
	s.OpenApprovals = all[store.OpenCalls]
	s.DestructiveToolCalls = all[store.DestructiveCalls]
	s.NotObservedCalls = all[store.NotObservedCalls]
	s.UnmarkedToolCalls = all[store.UnmarkedCalls]
	s.UnmarkedNotObservedCalls = all[store.UnmarkedNotObservedCalls]
	s.AlertCount = all[store.AlertSteps]
	s.SharedSessions = visibilities[Shared]
	s.PublicSessions = visibilities[Public]
	s.StepCount = all[store.Steps]
	s.ChangingSteps = all[store.ChangingSteps]
	s.AverageRiskScore = average(all[store.RiskPoints], all[store.Sessions])
	s.AverageEvidenceCoverage = average(all[store.EvidenceCoverage], all[store.SessionsWithEvidence]*store.WholeCoverage)
	s.AverageCitationCoverage = average(all[store.CitationCoverage], all[store.SessionsWithCitation]*store.WholeCoverage)
	s.Agents = distinct(rowsOf(groups, func(g store.Group) string { return g.Agent }))
	s.Servers = distinct(rowsOf(groups, func(g store.Group) string { return g.Server }))
}

func average(sum, count int) float64 {
	return math.Round(float64(sum)/float64(max(count, 1))*1e4) / 1e4
}

// distinct returns names in order, and only one of those that differ in letter case, as a filter takes them for the same.
func distinct(names []string) []string {
	slices.Sort(names)
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(names, func(name string) bool {
		key := strings.ToLower(name)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// recommend names the session to look at first. One with a held call comes before all others.
func (r Reader) recommend(ctx context.Context, selection store.Selection, s *Summary) error {
	selection.Waiting = s.OpenApprovals > 0
	gravest, _, err := r.store.Entries(ctx, selection, store.Gravest, store.Page{Limit: 1})
	if len(gravest) == 0 && selection.Waiting && err == nil {
		// The call has just been answered.
		selection.Waiting = false
		gravest, _, err = r.store.Entries(ctx, selection, store.Gravest, store.Page{Limit: 1})
	}
	switch {
	case len(gravest) == 0:
		s.LeadRecommendation = "There are no sessions to review"
	case gravest[0].Verdict == Stable:
		s.LeadRecommendation = "Nothing needs a look: every session is stable"
	default:
		lead := rowOf(gravest[0])
		s.LeadRecommendation = fmt.Sprintf("%s, in the session of %s", lead.NextAction, cmp.Or(lead.Agent, lead.File))
		s.LeadSessionID = lead.SessionID
		s.LeadFile = lead.File
		s.LeadStep = lead.NextStep
	}
	return err
}
