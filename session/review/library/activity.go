package library

import (
	"context"
	"slices"
	"time"

	"mcpg/session/review/store"
)

// Activity is sessions over time, in periods of one Unit: minute, hour, day, week, month or year.
type Activity struct {
	Unit    string   `json:"unit"`
	Periods []Period `json:"periods"`
}

// Period counts the sessions that started in it, by verdict.
type Period struct {
	Start  Moment `json:"start"`
	Review int    `json:"review"`
	Watch  int    `json:"watch"`
	Stable int    `json:"stable"`
}

func (r Reader) activity(ctx context.Context, selection store.Selection, zone *time.Location) (Activity, error) {
	unit := "day"
	periods, err := r.store.Activity(ctx, selection, func(firstMs, lastMs int64) (starts []int64) {
		unit, starts = periodsOf(firstMs, time.UnixMilli(lastMs).In(zone))
		return starts
	})
	return Activity{unit, rowsOf(periods, func(p store.Period) Period {
		return Period{momentOf(p.StartMs), p.Review, p.Watch, p.Stable}
	})}, err
}

// periodsOf returns the shortest periods that keep a chart readable, and where each starts, the earliest first.
func periodsOf(firstMs int64, last time.Time) (unit string, starts []int64) {
	const fewest, most = 12, 60
	for _, unit = range []string{"minute", "hour", "day", "week", "month", "year"} {
		starts = nil
		for len(starts) < fewest || len(starts) < most && starts[len(starts)-1] > firstMs {
			starts = append(starts, periodStart(last, unit, len(starts)).UnixMilli())
		}
		if starts[len(starts)-1] <= firstMs {
			break
		}
	}
	slices.Reverse(starts)
	return unit, starts
}

// periodStart returns, in a moment's zone, the start of the period some number before the one that holds it.
func periodStart(moment time.Time, unit string, back int) time.Time {
	year, month, day := moment.Date()
	minute := moment.Truncate(time.Minute)
	switch unit {
	case "minute":
		return minute.Add(-time.Duration(back) * time.Minute)
	case "hour":
		return minute.Add(-time.Duration(60*back+moment.Minute()) * time.Minute)
	case "day":
		day -= back
	case "week":
		day -= 7*back + (int(moment.Weekday())+6)%7
	case "month":
		month, day = month-time.Month(back), 1
	default:
		year, month, day = year-back, time.January, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, moment.Location())
}
