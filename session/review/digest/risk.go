package digest

import (
	"fmt"
	"slices"
)

// Verdict says how soon a session needs a look.
type Verdict string

// The verdicts.
const (
	Review Verdict = "review"
	Watch  Verdict = "watch"
	Stable Verdict = "stable"
)

// Urgency is greatest for Review.
func (v Verdict) Urgency() int { return slices.Index([]Verdict{Stable, Watch, Review}, v) }

// ReviewScore is the risk from which a session needs review whatever its parts.
const ReviewScore = 60

// Risk is how much a session or a run needs a look, and why.
type Risk struct {
	Verdict   Verdict    `json:"verdict"`
	RiskScore int        `json:"riskScore"`
	RiskParts []RiskPart `json:"riskParts"`
}

// RiskPart is one weight's share of a risk score.
type RiskPart struct {
	Name   string `json:"name"`
	Count  int    `json:"count"`
	Points int    `json:"points"`
	Reason string `json:"reason"`
}

// Risk weighs the counts.
func (t Tallies) Risk() Risk {
	risk := Risk{Verdict: Stable, RiskParts: []RiskPart{}}
	for _, w := range t.weights() {
		if w.count <= 0 {
			continue
		}
		part := RiskPart{w.name, w.count, min(w.count*w.Each, w.Most), w.one}
		if w.count > 1 {
			part.Reason = fmt.Sprintf(w.many, w.count)
		}
		risk.RiskParts = append(risk.RiskParts, part)
		risk.RiskScore = min(risk.RiskScore+part.Points, 100)
		if w.Verdict.Urgency() > risk.Verdict.Urgency() {
			risk.Verdict = w.Verdict
		}
	}
	if risk.RiskScore >= ReviewScore {
		risk.Verdict = Review
	}
	return risk
}

// Weight is one thing that adds to the risk, with the least verdict that it brings.
type Weight struct {
	name  string
	count int
	// It adds Each points for every time, up to Most.
	Each, Most int
	Verdict    Verdict
	one, many  string
}

// Weights lists what adds to the risk.
func Weights() []Weight {
	weights := Tallies{}.weights()
	return weights[:]
}

// RiskCounts returns how often each of Weights applies. Those of several sessions add up.
func (t Tallies) RiskCounts() (counts []int) {
	for _, w := range t.weights() {
		counts = append(counts, w.count)
	}
	return counts
}

// A database keeps RiskCounts by their places, so a change here needs a migration that has it read its recordings again.
func (t Tallies) weights() [12]Weight {
	return [...]Weight{
		{"blocked", t.Blocked, 30, 60, Review, "1 call was blocked or denied", "%d calls were blocked or denied"},
		{"awaiting-approval", t.Open, 20, 20, Review, "1 call is waiting for approval", "%d calls are waiting for approval"},
		{"edited", t.EditedFiles, 25, 25, Watch, "the file was edited after it was recorded", "%d files were edited after they were recorded"},
		{"unread-batch", t.UnreadBatches, 25, 25, Watch, "1 batch was too large to read", "%d batches were too large to read"},
		{"suspect-tool", t.SuspectTools, 20, 40, Watch, "1 tool definition changed or hides text", "%d tool definitions changed or hide text"},
		{"credential", t.Leaking, 15, 30, Watch, "1 step carried a credential", "%d steps carried a credential"},
		{"not-observed", t.NotObserved - t.UnmarkedNotObserved, 10, 30, Watch, "1 destructive call had no approval", "%d destructive calls had no approval"},
		{"flagged", t.Flagged, 10, 30, Watch, "1 step was flagged", "%d steps were flagged"},
		{"unmarked", t.UnmarkedNotObserved, 2, 6, Stable, "1 call to an unmarked tool had no approval", "%d calls to unmarked tools had no approval"},
		{"uncited", t.Changing - t.Cited, 2, 10, Stable, "1 change traces to no earlier result", "%d changes trace to no earlier result"},
		{"failed", t.Errors, 2, 10, Stable, "1 step failed", "%d steps failed"},
		{"incomplete", t.UnfinishedFiles, 5, 5, Stable, "the file may lack a part of its session", "%d files may lack a part of their sessions"},
	}
}
