package shrink

import (
	"maps"
	"slices"
)

// search finds the fewest steps that bring a failure. Sets of steps are sorted numbers, and end with the failing step.
type search struct {
	// recurs runs steps on a fresh server, and reports whether the last one failed as it should.
	recurs func(steps []int) (bool, error)
	// causes returns the steps whose results a step takes values from.
	causes func(step int) []int
}

// minimise takes steps that bring the failure, and returns some of them of which none can be left out.
func (s search) minimise(steps []int) ([]int, error) {
	needed, err := s.bisect(steps)
	if err != nil {
		return nil, err
	}
	return s.dropSingly(needed)
}

// bisect starts from what the links show. While that is not enough, it finds the shortest
// start of the other steps that makes it so: the last of that start is needed, with its
// own links, and nothing after it is. So each cause costs about log2(len(steps)) runs.
func (s search) bisect(steps []int) ([]int, error) {
	needed := s.withCauses(steps[len(steps)-1:], steps)
	others := without(steps, needed)
	lastWasNeeded := false
	for len(others) > 0 {
		enough, err := s.recurs(needed)
		if enough || err != nil {
			return needed, err
		}
		// With the first tooFew of the others it does not recur, and with the first plenty it does.
		tooFew, plenty := 0, len(others)
		next := plenty / 2
		if lastWasNeeded { // as when a count must be reached, and every call adds to it
			next = plenty - 1
		}
		for plenty-tooFew > 1 {
			enough, err := s.recurs(union(needed, others[:next]))
			if err != nil {
				return nil, err
			}
			if enough {
				plenty = next
			} else {
				tooFew = next
			}
			next = (tooFew + plenty) / 2
		}
		lastWasNeeded = plenty == len(others)
		needed = union(needed, s.withCauses(others[plenty-1:plenty], others[:plenty]))
		others = without(others[:plenty], needed)
	}
	return needed, nil
}

// dropSingly leaves out each step in turn, until none can go. A link may not matter
// to the failure, and one step may only have been needed because of another.
func (s search) dropSingly(steps []int) ([]int, error) {
	for {
		before := len(steps)
		for i := before - 2; i >= 0; i-- {
			fewer := slices.Concat(steps[:i], steps[i+1:])
			enough, err := s.recurs(fewer)
			if err != nil {
				return nil, err
			}
			if enough {
				steps = fewer
			}
		}
		if len(steps) == before {
			return steps, nil
		}
	}
}

// withCauses adds to some steps those among others that they take values from, however indirectly.
func (s search) withCauses(steps, among []int) []int {
	found := map[int]bool{}
	waiting := slices.Clone(steps)
	for len(waiting) > 0 {
		step := waiting[0]
		waiting = waiting[1:]
		_, available := slices.BinarySearch(among, step)
		if available && !found[step] {
			found[step] = true
			waiting = append(waiting, s.causes(step)...)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func union(a, b []int) []int {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

func without(steps, unwanted []int) []int {
	return slices.DeleteFunc(slices.Clone(steps), func(step int) bool {
		_, found := slices.BinarySearch(unwanted, step)
		return found
	})
}
