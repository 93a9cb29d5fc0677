package shrink

import (
	"slices"
	"testing"
)

func numbered(count int) []int {
	steps := make([]int, count)
	for i := range steps {
		steps[i] = i + 1
	}
	return steps
}

func hasAll(steps []int, wanted ...int) bool { return len(without(wanted, steps)) == 0 }

// minimised returns what a search of 200 steps keeps, and how many runs it takes.
func minimised(t *testing.T, causes map[int][]int, fails func([]int) bool) (kept []int, runs int) {
	t.Helper()
	finder := search{
		causes: func(step int) []int { return causes[step] },
		recurs: func(steps []int) (bool, error) {
			runs++
			return fails(steps), nil
		},
	}
	kept, err := finder.minimise(numbered(200))
	if err != nil {
		t.Fatal(err)
	}
	return kept, runs
}

func TestTwoCausesAreFoundAnywhereInFewRuns(t *testing.T) {
	for first := 1; first < 199; first += 3 {
		for second := first + 1; second < 200; second += 5 {
			kept, runs := minimised(t, nil, func(steps []int) bool { return hasAll(steps, first, second) })
			if !slices.Equal(kept, []int{first, second, 200}) || runs > 25 {
				t.Fatalf("for %d and %d, %d runs kept %v", first, second, runs, kept)
			}
		}
	}
}

func TestLinksAreOnlyAGuess(t *testing.T) {
	causes := map[int][]int{200: {150, 20}, 150: {3}}
	kept, runs := minimised(t, causes, func(steps []int) bool { return hasAll(steps, 3, 150) })
	if !slices.Equal(kept, []int{3, 150, 200}) || runs > 6 {
		t.Errorf("%d runs kept %v", runs, kept)
	}
}

func TestAStepThatUndoesAnother(t *testing.T) {
	// 10 and 120 lock, 60 unlocks, and the failure needs the lock and step 5.
	kept, _ := minimised(t, nil, func(steps []int) bool {
		locked := hasAll(steps, 120) || hasAll(steps, 10) && !hasAll(steps, 60)
		return locked && hasAll(steps, 5)
	})
	if len(kept) != 3 {
		t.Errorf("kept %v", kept)
	}
}

func TestACountThatMustBeReached(t *testing.T) {
	kept, runs := minimised(t, nil, func(steps []int) bool { return len(steps) > 50 })
	if len(kept) != 51 || runs > 4*50 {
		t.Errorf("%d runs kept %d steps", runs, len(kept))
	}
}

func TestWhichFailuresAreTheSame(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"cart_0a1b7 has 6 items", "cart_99fe7 has 1 items", true},
		{"at 2026-01-02T10:00:00Z: lost", "at 2026-01-03T11:00:01Z: lost", true},
		{"upstream said HTTP 404", "upstream said HTTP 500", false},
		{"no such cart", "a refund in the cart", false},
	} {
		same := Failure{Kind: ToolError, Message: c.a}.recursAs(Failure{Kind: ToolError, Message: c.b}, nil)
		if same != c.same {
			t.Errorf("%q and %q: got %v", c.a, c.b, same)
		}
	}
}
