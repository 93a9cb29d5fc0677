package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Outcome is what a rule came to.
type Outcome string

// The outcomes. A rule without evidence is skipped, never passed.
const (
	Pass Outcome = "pass"
	Fail Outcome = "fail"
	Warn Outcome = "warn"
	Skip Outcome = "skip"
)

// Report is the verdict on every rule.
type Report struct {
	ProtocolVersion string  `json:"protocol_version"`
	Passed          int     `json:"passed"`
	Failed          int     `json:"failed"`
	Warned          int     `json:"warned"`
	Skipped         int     `json:"skipped"`
	Checks          []Check `json:"checks"`
}

// Check is the verdict on one rule.
type Check struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Level       Level    `json:"level"`
	Revisions   []string `json:"revisions"`
	Outcome     Outcome  `json:"outcome"`
	// Detail is the gravest finding, or why the rule was skipped.
	Detail string `json:"detail"`
	// Findings holds the first few distinct ones, failures first.
	Findings []Finding `json:"findings,omitempty"`
}

// Finding is one way in which a rule was broken.
type Finding struct {
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	// Frame is where it first showed; for a silence, the request that went unanswered.
	Frame *Excerpt `json:"frame,omitempty"`
}

// Excerpt is the start of a frame of the log.
type Excerpt struct {
	Seq       int64          `json:"seq"`
	Direction wire.Direction `json:"direction"`
	Status    int            `json:"status,omitempty"` // of an HTTP response
	Body      string         `json:"body"`
}

func excerptOf(frame wire.Frame) *Excerpt {
	excerpt := &Excerpt{Seq: frame.Seq, Direction: frame.Direction, Body: strings.Clone(wire.Clip(frame.Body, 400))}
	if frame.HTTP != nil {
		excerpt.Status = frame.HTTP.Status
	}
	return excerpt
}

// mostFindings bounds the findings of each outcome that a rule keeps.
const mostFindings = 20

// evidence is what has been seen of one rule.
type evidence struct {
	held               bool
	failures, warnings []Finding
	more               bool
}

// ledger gathers the evidence on every rule.
type ledger [ruleCount]evidence

func (l *ledger) add(id ruleID, outcome Outcome, at func() *Excerpt, detail string) {
	list := &l[id].warnings
	if outcome == Fail {
		list = &l[id].failures
	}
	switch {
	case slices.ContainsFunc(*list, func(known Finding) bool { return known.Detail == detail }):
	case len(*list) == mostFindings:
		l[id].more = true
	default:
		*list = append(*list, Finding{outcome, detail, at()})
	}
}

// report sums the ledger up. excuse says why a rule has no evidence, if there is more to say than that.
func (l *ledger) report(revision string, skip []string, excuse func(ruleID) string) Report {
	report := Report{ProtocolVersion: revision}
	for id, r := range rules {
		seen := l[id]
		check := Check{ID: r.id, Description: r.description, Level: r.level, Revisions: r.revisions(), Outcome: Skip}
		switch findings := slices.Concat(seen.failures, seen.warnings); {
		case slices.Contains(skip, r.id):
			check.Detail = "left out on request"
		case len(findings) > 0:
			check.Outcome, check.Detail, check.Findings = findings[0].Outcome, findings[0].Detail, findings
			if check.Outcome == Warn && r.level == Must {
				check.Level = Should // only a weaker part of the rule was broken
			}
			if seen.more {
				check.Detail += fmt.Sprintf(" (and over %d more)", len(findings)-1)
			} else if len(findings) > 1 {
				check.Detail += fmt.Sprintf(" (and %d more)", len(findings)-1)
			}
		case seen.held:
			check.Outcome = Pass
		case !r.covers(revision):
			check.Detail = "not part of " + revision
		default:
			check.Detail = cmp.Or(excuse(ruleID(id)), "saw no "+r.needs)
		}
		*map[Outcome]*int{Pass: &report.Passed, Fail: &report.Failed, Warn: &report.Warned, Skip: &report.Skipped}[check.Outcome]++
		report.Checks = append(report.Checks, check)
	}
	return report
}
