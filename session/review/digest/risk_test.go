package digest

import (
	"fmt"
	"testing"
)

func TestRiskIsCappedAndAHighOneNeedsReview(t *testing.T) {
	for want, counts := range map[string]Tallies{
		"review 100": {Blocked: 9, Leaking: 9, NotObserved: 9},
		"review 60":  {Leaking: 2, NotObserved: 3},
		"watch 25":   {EditedFiles: 1},
		"watch 40":   {SuspectTools: 3},
		"stable 25":  {UnfinishedFiles: 1, Errors: 6, Changing: 7, Cited: 1},
		"stable 0":   {},
	} {
		risk := counts.Risk()
		if got := fmt.Sprint(risk.Verdict, " ", risk.RiskScore); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
