package export

import (
	"regexp"
	"testing"
	"time"
)

func TestOnlyTheTimeOfTheCallMayVary(t *testing.T) {
	called := time.Date(2026, 12, 30, 4, 28, 23, 488e6, time.UTC)
	during := period{from: called.Add(-time.Minute), to: called}
	patternOf := func(text string) *regexp.Regexp {
		return regexp.MustCompile("^" + textPattern(text, withoutOverlaps(during.clockSpans(text))) + "$")
	}
	later := called.AddDate(0, 5, 3).Add(7*time.Hour + 11*time.Second)
	for _, layout := range []string{
		time.RFC3339Nano, time.RFC1123, time.DateTime, time.DateOnly, "Mon Jan 02 2006 15:04:05 GMT", "1/2/2006, 3:04:05 PM",
		"page-2006-01-02T15-04-05-000Z.yml", "log_20060102-150405.txt", "on Monday, January 2, 2006.", "02.01.2006",
	} {
		for _, zone := range []*time.Location{time.UTC, time.FixedZone("UTC", -8*3600), time.FixedZone("UTC", 5*3600+45*60)} {
			pattern := patternOf(called.In(zone).Format(layout))
			if !pattern.MatchString(later.In(zone).Format(layout)) {
				t.Errorf("%s does not fit %s", pattern, later.Format(layout))
			}
		}
	}
	for _, fixed := range []string{"1815-12-10", "2026-03-01T10:00:00Z", "opens at 09:00:00", "Dec 3, 2026", "1500000000", "x1798604903", "12026-12-30"} {
		spans := during.clockSpans(fixed)
		if len(spans) > 0 {
			t.Errorf("%s is taken for the time of the call: %v", fixed, spans)
		}
	}
}
