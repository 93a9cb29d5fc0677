package load

import (
	"cmp"
	"math"
	"slices"
	"time"

	"mcpg/session/service"
)

const (
	// mostFailures is how many different failures are listed. Errors counts them all.
	mostFailures   = 10
	longestMessage = 2000
)

// Report is what a run measured. The times are of all calls, with those that failed.
type Report struct {
	OK          bool    `json:"ok"`
	Tool        string  `json:"tool"`
	Calls       int     `json:"calls"`
	Errors      int     `json:"errors"`
	Concurrency int     `json:"concurrency"`
	Rate        float64 `json:"rate,omitempty"`
	DurationMs  float64 `json:"duration_ms"`
	PerSecond   float64 `json:"per_second"`
	MinMs       float64 `json:"min_ms"`
	MeanMs      float64 `json:"mean_ms"`
	P50Ms       float64 `json:"p50_ms"`
	P95Ms       float64 `json:"p95_ms"`
	P99Ms       float64 `json:"p99_ms"`
	MaxMs       float64 `json:"max_ms"`
	// Histogram runs from the bucket of the fastest call to that of the slowest.
	Histogram []Bucket  `json:"histogram"`
	Failures  []Failure `json:"failures,omitempty"`
	// ServerLost says that the connection ended, and no more calls were sent.
	ServerLost bool `json:"server_lost,omitempty"`
}

// Bucket counts the calls that took up to some time, and longer than those of the bucket before.
type Bucket struct {
	UpToMs float64 `json:"up_to_ms"`
	Calls  int     `json:"calls"`
}

// Failure counts the calls that failed in the same words.
type Failure struct {
	Status  service.Status `json:"status"`
	Message string         `json:"message"`
	Calls   int            `json:"calls"`
}

// tally is the calls that have ended so far.
type tally struct {
	latencies []time.Duration
	errors    int
	failures  []Failure
	shownAt   time.Time
}

func (t *tally) addFailure(status service.Status, message string) {
	t.errors++
	at := slices.IndexFunc(t.failures, func(f Failure) bool { return f.Status == status && f.Message == message })
	// The failure that ends a run comes last, and must not be crowded out by the tool's own errors.
	isNewStatus := !slices.ContainsFunc(t.failures, func(f Failure) bool { return f.Status == status })
	if at >= 0 {
		t.failures[at].Calls++
	} else if len(t.failures) < mostFailures || isNewStatus {
		t.failures = append(t.failures, Failure{Status: status, Message: message, Calls: 1})
	}
}

func (t *tally) report(options Options, elapsed time.Duration) Report {
	count := len(t.latencies)
	report := Report{
		OK: t.errors == 0 && count == options.Calls, Tool: options.Tool, Calls: count, Errors: t.errors,
		Concurrency: options.workers(), Rate: options.Rate, DurationMs: milliseconds(elapsed), Failures: t.failures,
	}
	if count == 0 {
		return report
	}
	slices.SortStableFunc(report.Failures, func(a, b Failure) int { return cmp.Compare(b.Calls, a.Calls) })
	if options.Rate > 0 {
		// The first call is due at once, so without the last one's interval a run would seem faster than its rate.
		elapsed = max(elapsed, time.Duration(float64(count)/options.Rate*float64(time.Second)))
	}
	report.PerSecond = math.Round(float64(count)/max(elapsed, time.Microsecond).Seconds()*1000) / 1000

	slices.Sort(t.latencies)
	var mean float64
	for _, latency := range t.latencies {
		mean += float64(latency) / float64(count)
	}
	report.MeanMs = milliseconds(time.Duration(math.Round(mean)))
	report.MinMs = milliseconds(t.latencies[0])
	report.P50Ms = percentile(t.latencies, 50)
	report.P95Ms = percentile(t.latencies, 95)
	report.P99Ms = percentile(t.latencies, 99)
	report.MaxMs = percentile(t.latencies, 100)
	report.Histogram = histogram(t.latencies)
	return report
}

// percentile returns the least time within which that share of the calls ended.
func percentile(sorted []time.Duration, percent int) float64 {
	rank := (len(sorted)*percent + 99) / 100
	return milliseconds(sorted[rank-1])
}

// histogram uses the bounds 1, 2, 5, 10, 20 and so on, as slow calls are often many times slower than the rest.
func histogram(sorted []time.Duration) []Bucket {
	var buckets []Bucket
	for decade := time.Microsecond; len(sorted) > 0; decade *= 10 {
		for _, bound := range []time.Duration{decade, 2 * decade, 5 * decade} {
			within, _ := slices.BinarySearch(sorted, bound+1)
			if within > 0 || len(buckets) > 0 && len(sorted) > 0 {
				buckets = append(buckets, Bucket{UpToMs: milliseconds(bound), Calls: within})
			}
			sorted = sorted[within:]
		}
	}
	return buckets
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
