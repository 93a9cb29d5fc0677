package timeline

import (
	"maps"
	"slices"
	"strings"

	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// How many values a Reach or a Flow names, and how many bytes of each.
const (
	mostTargets   = 20
	longestTarget = 200
)

type reachKey struct {
	changes              bool
	server, method, name string
}

// scopeTally builds a Scope from steps that come in any order.
type scopeTally map[reachKey]reachTally

type reachTally struct {
	firstStep, calls int
	// targets is in the order of first use. It is replaced and never changed, so copies of the tally can share it.
	targets []usedTarget
}

type usedTarget struct {
	name string
	step int
}

// wantsTargets reports whether a step's targets could be among the first of its reach.
func (s scopeTally) wantsTargets(step figures) bool {
	targets := s[step.reach].targets
	return len(targets) < mostTargets || step.step < targets[mostTargets-1].step
}

func (s scopeTally) add(step figures) {
	if !step.stopped {
		s[step.reach] = s[step.reach].with(step.step, step.targets)
	}
}

// with returns the tally with one more step in it.
func (t reachTally) with(step int, targets []string) reachTally {
	if t.calls == 0 || step < t.firstStep {
		t.firstStep = step
	}
	t.calls++
	full := len(t.targets) == mostTargets && step > t.targets[mostTargets-1].step
	if len(targets) > 0 && !full {
		t.targets = mergeTargets(t.targets, step, targets)
	}
	return t
}

func (t reachTally) names() (names []string) {
	for _, target := range t.targets {
		names = append(names, target.name)
	}
	return names
}

func mergeTargets(known []usedTarget, step int, targets []string) (merged []usedTarget) {
	all := slices.Clone(known)
	for _, name := range targets {
		all = append(all, usedTarget{name, step})
	}
	slices.SortStableFunc(all, func(a, b usedTarget) int { return a.step - b.step })
	for _, target := range all {
		listed := slices.ContainsFunc(merged, func(other usedTarget) bool { return other.name == target.name })
		if !listed && len(merged) < mostTargets {
			merged = append(merged, target)
		}
	}
	return merged
}

func (s scopeTally) result() Scope {
	scope := Scope{Read: []Reach{}, Changed: []Reach{}}
	byFirstStep := func(a, b reachKey) int { return s[a].firstStep - s[b].firstStep }
	for _, key := range slices.SortedFunc(maps.Keys(s), byFirstStep) {
		reach := Reach{Server: key.server, Method: key.method, Name: key.name, Calls: s[key].calls, Targets: s[key].names()}
		if key.changes {
			scope.Changed = append(scope.Changed, reach)
		} else {
			scope.Read = append(scope.Read, reach)
		}
	}
	return scope
}

// targetsOf returns the first distinct values among a call's arguments that say what it acts on.
func targetsOf(arguments wire.JSON) (targets []string) {
	links.Leaves(arguments, func(path links.Path, leaf wire.JSON) {
		if len(targets) == mostTargets || !namesTarget(path) {
			return
		}
		target := wire.Clip(leaf.Text(), longestTarget)
		if !slices.Contains(targets, target) {
			targets = append(targets, strings.Clone(target))
		}
	})
	return targets
}

var targetSuffixes = []string{"_id", "path", "file", "filename", "directory", "uri", "url", "source", "destination", "table", "repo", "bucket"}

// namesTarget reports whether an argument, by its name, says what a call acts on.
func namesTarget(path links.Path) bool {
	if len(path) == 0 {
		return false
	}
	name := path[0]
	if strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID") {
		return true
	}
	if len(path) > 2 {
		return false
	}
	singular := strings.TrimSuffix(strings.ToLower(name), "s")
	endsWith := func(suffix string) bool { return strings.HasSuffix(singular, suffix) }
	return singular == "id" || slices.ContainsFunc(targetSuffixes, endsWith)
}
