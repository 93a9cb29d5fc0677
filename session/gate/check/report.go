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
	// Note is the outcome of a piece of advice, and never of a rule.
	Note Outcome = "advice"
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
	// Advice is worth knowing, and has no part in the outcome or the counts.
	Advice []Finding `json:"advice,omitempty"`
}

// Finding is one way in which a rule was broken.
type Finding struct {
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	// Path is the place of the fault in a result, a message or a tool, for the rules that know one.
	Path string `json:"path,omitempty"`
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
	held                       bool
	failures, warnings, advice []Finding
	more                       bool
}

// ledger gathers the evidence on every rule.
type ledger [ruleCount]evidence

func (l *ledger) add(id ruleID, finding Finding) {
	list := &l[id].warnings
	switch finding.Outcome {
	case Fail:
		list = &l[id].failures
	case Note:
		list = &l[id].advice
	}
	switch {
	case slices.ContainsFunc(*list, func(known Finding) bool { return known.Detail == finding.Detail }):
	case len(*list) == mostFindings:
		l[id].more = l[id].more || finding.Outcome != Note
	default:
		*list = append(*list, finding)
	}
}

// report sums the ledger up. excuse says why a rule has no evidence, if there is more to say than that.
func (l *ledger) report(revision string, skip []string, excuse func(ruleID) string) Report {
	report := Report{ProtocolVersion: revision}
	for id, r := range rules {
		seen := l[id]
		check := Check{ID: r.id, Description: r.description, Level: r.level, Revisions: r.revisions(), Outcome: Skip, Advice: seen.advice}
		findings := slices.Concat(seen.failures, seen.warnings)
		switch {
		case slices.Contains(skip, r.id):
			check.Detail = "left out on request"
			check.Advice = nil
		case len(findings) > 0:
			check.Outcome = findings[0].Outcome
			check.Detail = findings[0].Detail
			check.Findings = findings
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
		case len(seen.advice) > 0:
			check.Detail = "saw only what earns advice"
		case !r.covers(revision):
			check.Detail = "not part of " + revision
		default:
			check.Detail = cmp.Or(excuse(ruleID(id)), "saw no "+r.needs)
		}
		report.add(check)
	}
	return report
}

func (r *Report) add(check Check) {
	r.Checks = append(r.Checks, check)
	switch check.Outcome {
	case Pass:
		r.Passed++
	case Fail:
		r.Failed++
	case Warn:
		r.Warned++
	default:
		r.Skipped++
	}
}
