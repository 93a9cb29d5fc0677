package export

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

// The forms in which a server writes what its clock says.
const (
	timestampPattern = `\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?`
	fileStampPattern = `\d{4}-?\d\d-?\d\d[T_-]\d\d-?\d\d-?\d\d(?:[.-]\d{3})?Z?`
	timeOfDayPattern = `\d\d?:\d\d:\d\d(?:\.\d+)?(?:\pZ?[AP]M)?`
	epochPattern     = `\d{10}(?:\d{3}){0,3}(?:\.\d+)?`
)

var clockTimes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + strings.Join([]string{timestampPattern, fileStampPattern, timeOfDayPattern, epochPattern}, ")|(") + `)`)
})

// dateLayouts has the longer of two that overlap first.
var dateLayouts = []string{
	"Monday, January 2, 2006", "Mon Jan 02 2006", "Mon, 02 Jan 2006", "Mon Jan _2", "January 2, 2006", "Jan 2, 2006", "2 January 2006",
	time.DateOnly, "2006/01/02", "1/2/2006", "01/02/2006", "02/01/2006", "02.01.2006",
}

// period is the time in which a server can have read its clock for an answer: from the first step to the end of that one.
type period struct{ from, to time.Time }

// clockSpans finds the dates and times in a text that lie in the period, in some time zone.
func (p period) clockSpans(text string) []span {
	var spans []span
	for _, at := range clockTimes().FindAllStringSubmatchIndex(text, -1) {
		found := text[at[0]:at[1]]
		var pattern string
		var isNow bool
		switch {
		case at[2] >= 0:
			pattern, isNow = timestampPattern, p.isNear(dayOf(found))
		case at[4] >= 0:
			pattern, isNow = fileStampPattern, p.isNear(dayOf(found))
		case at[6] >= 0:
			pattern, isNow = timeOfDayPattern, p.hasTimeOfDay(found)
		default:
			seconds, _ := strconv.ParseInt(found[:10], 10, 64) // they are digits
			pattern, isNow = epochPattern, p.isNear(time.Unix(seconds, 0))
		}
		if isNow && standsAlone(text, at[0], at[1]) {
			spans = append(spans, span{start: at[0], end: at[1], pattern: pattern})
		}
	}
	return append(spans, p.dateSpans(text)...)
}

// dayOf returns noon on the day that a timestamp starts with. For no real day, it is far from any period.
func dayOf(timestamp string) time.Time {
	day, _ := time.Parse("20060102", strings.ReplaceAll(timestamp, "-", "")[:8])
	return day.Add(12 * time.Hour)
}

// isNear leaves room for time zones, and for the moment at which something new expires.
func (p period) isNear(moment time.Time) bool {
	const margin = 48 * time.Hour
	return moment.After(p.from.Add(-margin)) && moment.Before(p.to.Add(margin))
}

// hasTimeOfDay looks only at the place in a quarter of an hour, as time zones differ by those.
func (p period) hasTimeOfDay(found string) bool {
	const quarter, skew = 15 * 60, 10
	parts := strings.Split(found, ":")
	minute, _ := strconv.ParseInt(parts[1], 10, 64) // they are digits
	second, _ := strconv.ParseInt(parts[2][:2], 10, 64)
	start := p.from.Unix() - skew
	sinceStart := (minute*60 + second - start%quarter + quarter) % quarter
	return sinceStart <= p.to.Unix()+skew-start
}

func (p period) dateSpans(text string) []span {
	var spans []span
	for _, day := range []time.Time{p.to.Add(-12 * time.Hour), p.to, p.to.Add(14 * time.Hour), p.from} {
		if !strings.Contains(text, strconv.Itoa(day.Year())) {
			continue
		}
		for _, layout := range dateLayouts {
			date := day.Format(layout)
			for start := range occurrences(text, date) {
				if standsAlone(text, start, start+len(date)) {
					spans = append(spans, span{start: start, end: start + len(date), pattern: patternOfLayout(layout)})
				}
			}
		}
	}
	return spans
}

// occurrences yields each place at which a text holds a part.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], part)
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + len(part)
		}
	}
}

func patternOfLayout(layout string) string {
	return strings.NewReplacer(
		"Monday", `\w+`, "Mon", `\w+`, "January", `\w+`, "Jan", `\w+`, "2006", `\d{4}`,
		"01", `\d\d?`, "02", `\d\d?`, "_2", ` ?\d\d?`, "1", `\d\d?`, "2", `\d\d?`, ".", `\.`,
	).Replace(layout)
}

// standsAlone reports whether a stretch of a text is no part of a longer word or number.
func standsAlone(text string, start, end int) bool {
	neighbours := text[max(0, start-1):start] + text[end:min(len(text), end+1)]
	return !strings.ContainsFunc(neighbours, func(r rune) bool { return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) })
}
