package load

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/testdata/testkit"
)

func connect(t *testing.T, spec target.Spec) *session.Session {
	s, err := session.New(t.Context(), spec, session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

func till(t *testing.T) *session.Session {
	return connect(t, target.Spec{Command: testkit.Build(t, "./testdata/till")})
}

func TestPercentilesAreExact(t *testing.T) {
	var counted tally
	for ms := 200; ms > 0; ms-- {
		counted.latencies = append(counted.latencies, time.Duration(ms)*time.Millisecond)
	}
	got := counted.report(Options{Calls: 200}, 4*time.Second)
	want := Report{
		OK: true, Calls: 200, Concurrency: 1, DurationMs: 4000, PerSecond: 50,
		MinMs: 1, MeanMs: 100.5, P50Ms: 100, P95Ms: 190, P99Ms: 198, MaxMs: 200,
		Histogram: []Bucket{{1, 1}, {2, 1}, {5, 3}, {10, 5}, {20, 10}, {50, 30}, {100, 50}, {200, 100}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestEveryCallIsMadeAndCounted(t *testing.T) {
	report, err := Run(t.Context(), connect(t, target.Spec{Demo: true}), Options{Tool: "search_products", Words: []string{"query=tea"}, Calls: 50, Concurrency: 7})
	if err != nil || !report.OK || report.Calls != 50 || report.Errors != 0 {
		t.Errorf("%+v, %v", report, err)
	}
	report, err = Run(t.Context(), till(t), Options{Tool: "receipt", Calls: 20, Concurrency: 3})
	want := []Failure{{service.StatusToolError, "no such cart", 20}}
	if err != nil || report.OK || report.Errors != 20 || !reflect.DeepEqual(report.Failures, want) {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestARateTimesACallFromWhenItWasDue(t *testing.T) {
	// All are due within a millisecond, and go one at a time, so the last has waited for nearly the whole run.
	report, err := Run(t.Context(), till(t), Options{Tool: "receipt", Calls: 500, Concurrency: 1, Rate: fastestRate})
	if err != nil || report.MeanMs*float64(report.Calls) <= report.DurationMs {
		t.Errorf("the calls' times do not overlap: %+v, %v", report, err)
	}
	report, err = Run(t.Context(), till(t), Options{Tool: "receipt", Calls: 5, Rate: 100})
	if err != nil || report.DurationMs < 40 || report.PerSecond > 100 {
		t.Errorf("the calls came too soon: %+v, %v", report, err)
	}
}

func TestARunEndsWithItsServer(t *testing.T) {
	report, err := Run(t.Context(), till(t), Options{Tool: "checkout", Calls: 100, IncludeWrites: true})
	if err != nil || report.OK || !report.ServerLost || report.Calls != 1 || !strings.Contains(report.Failures[0].Message, "nil cart") {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestWhatCannotBeRunIsAnError(t *testing.T) {
	s := till(t)
	for want, options := range map[string]Options{
		"not marked read-only":   {Tool: "checkout", Calls: 1},
		`did you mean "receipt"`: {Tool: "reciept", Calls: 1},
		"--calls":                {Tool: "receipt"},
		"--concurrency":          {Tool: "receipt", Calls: 1, Concurrency: -1},
		"--rate":                 {Tool: "receipt", Calls: 1, Rate: math.NaN()},
	} {
		_, err := Run(t.Context(), s, options)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
