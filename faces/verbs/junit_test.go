package verbs

import (
	"strings"
	"testing"
)

func TestAJUnitCaseHasATimeOnlyIfItWasMeasured(t *testing.T) {
	report := junit("s", []junitCase{{Name: "untimed"}, {Name: "timed", Seconds: new(seconds(0.0015))}})
	for _, want := range []string{`name="untimed" classname="s">`, `name="timed" classname="s" time="0.002">`} {
		if !strings.Contains(report, want) {
			t.Errorf("%s is not in\n%s", want, report)
		}
	}
}
