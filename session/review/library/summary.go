package library

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"time"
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

// Activity is sessions over time, in periods of one Unit: minute, hour, day, week, month or year.
type Activity struct {
	Unit    string   `json:"unit"`
	Periods []Period `json:"periods"`
}

// Period counts the sessions that started in it, by verdict.
type Period struct {
	Start  Moment `json:"start"`
	Review int    `json:"review"`
	Watch  int    `json:"watch"`
	Stable int    `json:"stable"`
}

// Summary sums up the sessions.
func (r Reader) Summary(ctx context.Context, query Query) (Summary, error) {
	entries, err := r.sessions(ctx, query)
	if err != nil {
		return Summary{}, err
	}
	return r.summarise(ctx, entries)
}

type mean struct{ sum, count float64 }

func (m *mean) add(value *float64) {
	if value != nil {
		m.sum, m.count = m.sum+*value, m.count+1
	}
}

func (m *mean) value() float64 { return rounded(m.sum / max(m.count, 1)) }

func (r Reader) summarise(ctx context.Context, entries []*entry) (Summary, error) {
	unreadable, err := r.unreadable(ctx)
	s := Summary{SessionCount: len(entries), UnreadableFiles: len(unreadable), Activity: activityOf(entries)}
	var risk, evidence, citation mean
	runs := map[string]bool{}
	for _, e := range entries {
		s.ReviewSessions += count(e.Verdict == Review)
		s.WatchSessions += count(e.Verdict == Watch)
		s.StableSessions += count(e.Verdict == Stable)
		s.LiveSessions += count(e.Live)
		s.ApprovalRequiredSessions += count(e.OpenApprovals > 0)
		s.OpenApprovals += e.OpenApprovals
		s.DestructiveToolCalls += e.DestructiveToolCalls
		s.NotObservedCalls += e.file.NotObserved
		s.UnmarkedToolCalls += e.UnmarkedToolCalls
		s.UnmarkedNotObservedCalls += e.file.UnmarkedNotObserved
		runs[e.RunID] = true
		s.AlertCount += e.FlaggedSteps + e.BlockedSteps
		s.SharedSessions += count(e.Visibility == Shared)
		s.PublicSessions += count(e.Visibility == Public)
		s.StepCount += e.StepCount
		s.ChangingSteps += e.file.Changing
		risk.add(new(float64(e.RiskScore)))
		evidence.add(e.EvidenceCoverage)
		citation.add(e.CitationCoverage)
	}
	s.RunCount = len(runs)
	s.AverageRiskScore = risk.value()
	s.AverageEvidenceCoverage = evidence.value()
	s.AverageCitationCoverage = citation.value()
	s.Agents = distinct(entries, func(e *entry) string { return e.Agent })
	s.Servers = distinct(entries, func(e *entry) string { return e.ServerName })
	s.recommend(entries)
	return s, err
}

func distinct(entries []*entry, name func(*entry) string) []string {
	names, seen := []string{}, map[string]bool{"": true}
	for _, e := range entries {
		if !seen[name(e)] {
			names, seen[name(e)] = append(names, name(e)), true
		}
	}
	slices.Sort(names)
	return names
}

// recommend puts an agent that is waiting before anything that has already happened.
func (s *Summary) recommend(entries []*entry) {
	if len(entries) == 0 {
		s.LeadRecommendation = "There are no sessions to review"
		return
	}
	lead := slices.MinFunc(entries, func(a, b *entry) int {
		return cmp.Or(count(b.OpenApprovals > 0)-count(a.OpenApprovals > 0), byPriority(a, b))
	})
	if lead.Verdict == Stable {
		s.LeadRecommendation = "Nothing needs a look: every session is stable"
		return
	}
	s.LeadRecommendation = fmt.Sprintf("%s, in the session of %s", lead.NextAction, cmp.Or(lead.Agent, lead.File))
	s.LeadSessionID = lead.SessionID
	s.LeadFile = lead.File
	s.LeadStep = lead.NextStep
}

// activityOf counts sessions, given the newest first, in the shortest periods that keep the chart readable.
func activityOf(entries []*entry) Activity {
	const fewest, most = 12, 60
	activity := Activity{Unit: "day", Periods: []Period{}}
	if len(entries) == 0 {
		return activity
	}
	newest := time.UnixMilli(entries[0].file.StartedMs)
	oldest := entries[len(entries)-1].file.StartedMs
	var starts []int64 // the latest first
	for _, activity.Unit = range []string{"minute", "hour", "day", "week", "month", "year"} {
		for starts = nil; len(starts) < fewest || len(starts) < most && starts[len(starts)-1] > oldest; {
			starts = append(starts, periodStart(newest, activity.Unit, len(starts)).UnixMilli())
		}
		if starts[len(starts)-1] <= oldest {
			break
		}
	}
	for _, start := range starts {
		activity.Periods = append(activity.Periods, Period{Start: momentOf(start)})
	}
	for _, e := range entries {
		period := &activity.Periods[sort.Search(len(starts)-1, func(i int) bool { return starts[i] <= e.file.StartedMs })]
		period.Review += count(e.Verdict == Review)
		period.Watch += count(e.Verdict == Watch)
		period.Stable += count(e.Verdict == Stable)
	}
	slices.Reverse(activity.Periods)
	return activity
}

// periodStart returns, in local time, the start of the period some number before the one that holds a moment.
func periodStart(moment time.Time, unit string, back int) time.Time {
	year, month, day := moment.Date()
	minute := moment.Truncate(time.Minute)
	switch unit {
	case "minute":
		return minute.Add(-time.Duration(back) * time.Minute)
	case "hour":
		return minute.Add(-time.Duration(60*back+moment.Minute()) * time.Minute)
	case "day":
		day -= back
	case "week":
		day -= 7*back + (int(moment.Weekday())+6)%7
	case "month":
		month, day = month-time.Month(back), 1
	default:
		year, month, day = year-back, time.January, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, moment.Location())
}
