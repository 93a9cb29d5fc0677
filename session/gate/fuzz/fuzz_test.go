package fuzz

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/session/gate/scenario"
	"mcpg/target"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fragile(t *testing.T, args ...string) target.Spec {
	return target.Spec{Command: testkit.Build(t, "./testdata/fragile"), Args: args}
}

// passes runs a scenario, on its own target unless another is given.
func passes(t *testing.T, path string, on *target.Spec) bool {
	plan := must(must(scenario.Load([]string{path}))[0].Plan(on, scenario.Inputs{}))
	passed := false
	must(0, plan.Run(t.Context(), session.Options{}, func(result scenario.Result) { passed = result.OK }))
	return passed
}

func TestEachFaultIsFoundOnceShrunkAndWrittenAsATest(t *testing.T) {
	for _, want := range []Finding{
		{Tool: "initial", Kind: Crash, Arguments: `{"name":""}`},
		{Tool: "pad", Kind: Crash, Arguments: `{"text":` + wire.Quote(strings.Repeat("a", 41)) + `}`},
		{Tool: "chatty", Kind: Malformed, Arguments: `{"verbose":true}`},
		{Tool: "mean", Kind: OutputSchema, Arguments: `{"values":[]}`},
		{Tool: "page", Kind: InternalError, Arguments: `{"number":701}`},
		{Tool: "lock", Kind: Crash, Arguments: `{"action":"release"}`, Before: []wire.JSON{`{"action":"take"}`}},
	} {
		t.Run(want.Tool, func(t *testing.T) {
			t.Parallel()
			report := must(Run(t.Context(), Options{Target: fragile(t), Tools: []string{want.Tool}, Seed: 1, Calls: 40, Dir: t.TempDir()}))
			if report.OK || len(report.Findings) != 1 {
				t.Fatalf("%+v", report)
			}
			got := report.Findings[0]
			if got.Kind != want.Kind || got.Arguments != want.Arguments || !slices.Equal(got.Before, want.Before) || !got.Recurred || !got.Sound {
				t.Errorf("got %+v, want %+v", got, want)
			}
			if passes(t, got.File, nil) || !passes(t, got.File, new(fragile(t, "fixed"))) {
				t.Errorf("this must fail until the fault is fixed:\n%s", must(os.ReadFile(got.File)))
			}
		})
	}
}

func TestFaultsThatAnSDKAnswersAsRefusalsAreFound(t *testing.T) {
	t.Parallel()
	node := testkit.NodeServer(t, "everything")[0] // which is installed with the SDK
	script := filepath.Join(testkit.Root(), "testdata", "peers", "faulty.mjs")
	fixed := target.Spec{Command: node, Args: []string{script, "fixed"}}
	report := must(Run(t.Context(), Options{Target: target.Spec{Command: node, Args: []string{script}}, Calls: 8, Dir: t.TempDir()}))
	var kinds []Kind
	for _, got := range report.Findings {
		kinds = append(kinds, got.Kind)
		if got.Arguments != `{"items":[]}` || passes(t, got.File, nil) || !passes(t, got.File, &fixed) {
			t.Errorf("this must fail until the fault is fixed:\n%s", must(os.ReadFile(got.File)))
		}
	}
	if !slices.Equal(kinds, []Kind{InternalError, Malformed, OutputSchema}) {
		t.Errorf("%+v", report)
	}
}

func TestSilentCrashesAreToldApartByTheirArguments(t *testing.T) {
	t.Parallel()
	report := must(Run(t.Context(), Options{Target: fragile(t), Tools: []string{"scale"}, Seed: 1, Calls: 30}))
	var found []wire.JSON
	for _, finding := range report.Findings {
		found = append(found, finding.Arguments)
	}
	if !slices.Equal(found, []wire.JSON{`{"by":0}`, `{"by":5001}`}) {
		t.Errorf("%+v", report)
	}
}

func TestAHangIsAFinding(t *testing.T) {
	t.Parallel()
	server := fragile(t)
	server.TimeoutMs = 2000
	report := must(Run(t.Context(), Options{Target: server, Tools: []string{"countdown"}, Calls: 8}))
	if len(report.Findings) != 1 || report.Findings[0].Kind != Hang || report.Findings[0].Arguments != `{"from":-1}` {
		t.Errorf("%+v", report)
	}
}

func TestASoundServerHasNoFindings(t *testing.T) {
	t.Parallel()
	report := must(Run(t.Context(), Options{Target: fragile(t, "fixed"), Calls: 50}))
	if !report.OK || report.Calls != 9*50 || !slices.Equal(report.Skipped, []string{"erase"}) || len(report.Warnings) > 0 {
		t.Errorf("%+v", report)
	}
}

func TestAServerThatAsksAgainHasNoFinding(t *testing.T) {
	t.Parallel()
	tools := []string{"test_input_required_result_elicitation", "test_input_required_result_sampling"}
	report := must(Run(t.Context(), Options{Target: target.Spec{Command: testkit.GoServer(t)}, Tools: tools, Calls: 1, IncludeWrites: true}))
	if !report.OK || report.Tools[0].Unfinished != 1 || report.Tools[1].OK != 1 || len(report.Warnings) != 1 {
		t.Errorf("%+v", report)
	}
}

func TestWritesNeedTheFlag(t *testing.T) {
	t.Parallel()
	options := Options{Target: fragile(t), Tools: []string{"erase"}, Calls: 3}
	report, err := Run(t.Context(), options)
	if err == nil || !strings.Contains(err.Error(), "--include-writes") || report.OK || report.Calls != 0 {
		t.Errorf("%+v, %v", report, err)
	}
	options.IncludeWrites = true
	report = must(Run(t.Context(), options))
	if len(report.Findings) != 1 || report.Findings[0].Count != 3 {
		t.Errorf("%+v", report)
	}
}

func TestFailuresThatRepeatTheirArgumentsAreOne(t *testing.T) {
	failure := func(message string, arguments wire.JSON) symptom {
		return symptom{kind: InternalError, signature: message, arguments: arguments}
	}
	first := failure(`no user "two words" in shard 7`, `{"name":"two words"}`)
	if !first.resembles(failure(`no user "" in shard 12`, `{"name":""}`)) {
		t.Error("one failure counts as two")
	}
	if first.resembles(failure(`no table "a" in shard 7`, `{"name":"a"}`)) {
		t.Error("two failures count as one")
	}
}
