package digest

import (
	"cmp"
	"fmt"
	"slices"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
)

// Held reports whether the call waits for approval now.
func (m *Mark) Held() bool { return isHeld(m.Approval) }

func (m *Mark) approved() bool {
	return m.Approval != nil && m.Approval.Status == approval.Approved && len(m.Reasons) == 1
}

// onlyUnmarked reports whether nothing is against a call but that its tool has no annotations.
func (m *Mark) onlyUnmarked() bool {
	return m.NotObserved && m.Unmarked && m.Decision == policy.Allowed
}

const mostGravity = 7

// gravity orders a session's marks: what a person should look at first is greatest.
func (m *Mark) gravity() int {
	switch {
	case m.Held():
		return mostGravity
	case m.Decision == policy.Blocked:
		return 6
	case m.leaks():
		return 5
	case m.NotObserved && !m.Unmarked:
		return 4
	case m.onlyUnmarked():
		return 1
	case m.approved():
		return 2
	}
	return 3
}

// graver returns the mark to look at first, which among equals is the earlier. Either may be nil.
func graver(a, b *Mark) *Mark {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if cmp.Or(b.gravity()-a.gravity(), a.Step-b.Step) > 0 {
		return b
	}
	return a
}

// Evidence returns the gravest few marks, the gravest first.
func (f *Facts) Evidence() (evidence []*Mark) {
	const most = 5
	for gravity := mostGravity; gravity > 0; gravity-- {
		for _, m := range f.Marks {
			if len(evidence) == most {
				return evidence
			}
			if m.gravity() == gravity {
				evidence = append(evidence, m)
			}
		}
	}
	return evidence
}

// Next says what to do about a session, in words that hold no payload.
func (f *Facts) Next() (action string, step int) {
	switch {
	case f.Gravest != nil && !f.Gravest.onlyUnmarked():
		return f.Gravest.advice(), f.Gravest.Step
	case f.UnreadBatches > 0:
		return "Read the oversized batches on the wire", 0
	case f.SuspectTools > 0:
		return "Read the server's tool definitions", 0
	case f.Integrity == recording.Edited:
		return "Find out who edited the file", 0
	case f.Errors > 0:
		return "Look at the failed steps", 0
	case f.Gravest != nil:
		return f.Gravest.advice(), f.Gravest.Step
	}
	return "Nothing to do", 0
}

func (m *Mark) advice() string {
	name := m.Tool
	if m.Method == readMethod {
		name = "a resource read"
	}
	format := "Check why %s was flagged at step %d"
	switch {
	case m.Held():
		format = "Approve or deny %s at step %d"
	case m.Decision == policy.Blocked:
		format = "Find out why the agent tried %s at step %d"
	case m.leaks():
		format = "Rotate the credential seen in %s at step %d"
	case m.Exit != nil:
		format = "Find out why the server ended during %s at step %d"
	case m.onlyUnmarked():
		format = "See what the unmarked tool %s did at step %d"
	case m.NotObserved && !m.Unmarked:
		format = "Confirm that %s at step %d was meant"
	case m.approved():
		format = "Check the result of %s at step %d, which was approved"
	}
	return fmt.Sprintf(format, name, m.Step)
}

func (m *Mark) leaks() bool { return slices.Contains(m.Reasons, timeline.FindingCredential) }
