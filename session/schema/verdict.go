package schema

import (
	"fmt"
	"slices"
)

// verdict has three outcomes. Without "unsure", a part that cannot be checked
// would count as a match, and turn into a false problem under not or oneOf.
type verdict struct {
	problems []Problem
	unsure   bool
	// evaluated has the members and items that a keyword has looked at, for unevaluated*.
	evaluated map[*node]bool
	// mayEvaluateMore says that a schema which could not be applied might have looked at others.
	mayEvaluateMore bool
}

// unknown is the verdict of a schema that cannot be applied.
var unknown = verdict{unsure: true, mayEvaluateMore: true}

func (r *verdict) failed() bool { return len(r.problems) > 0 }
func (r *verdict) passed() bool { return !r.failed() && !r.unsure }

// fail records a problem, worded to follow the field's name.
func (r *verdict) fail(path, format string, args ...any) {
	r.add(Problem{path, subject(path) + " " + fmt.Sprintf(format, args...)})
}

func (r *verdict) add(problem Problem) {
	if len(r.problems) < maxProblems && !slices.ContainsFunc(r.problems, func(p Problem) bool { return p.Path == problem.Path }) {
		r.problems = append(r.problems, problem)
	}
}

// include takes over the verdict of another schema on the same value.
func (r *verdict) include(other verdict) {
	r.includeProblems(other)
	r.includeEvaluated(other)
}

func (r *verdict) includeProblems(other verdict) {
	r.unsure = r.unsure || other.unsure
	for _, problem := range other.problems {
		r.add(problem)
	}
}

func (r *verdict) includeEvaluated(other verdict) {
	r.mayEvaluateMore = r.mayEvaluateMore || other.mayEvaluateMore
	for part := range other.evaluated {
		r.markEvaluated(part)
	}
}

func (r *verdict) markEvaluated(part *node) {
	if r.evaluated == nil {
		r.evaluated = map[*node]bool{}
	}
	r.evaluated[part] = true
}
