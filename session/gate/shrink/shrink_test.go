package shrink

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/session/gate/rerun"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shopping records 30 steps that end in the till's crash. It needs steps 1, 7 and 19, and no link leads to 7 or 19.
func shopping(t *testing.T) (*recording.Log, Options) {
	till := target.Spec{Command: testkit.Build(t, "./testdata/till")}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	s := must(session.New(t.Context(), till, session.Options{Record: path}))
	must(0, s.Connect(t.Context()))
	made := must(s.CallTool(t.Context(), session.Invocation{Name: "new_cart"}))
	cart := wire.EmptyObject.With("cart", wire.Quote(strings.TrimPrefix(textOf(made), "Made ")))
	for step := 2; step < 30; step++ {
		call := session.Invocation{Name: "add", Arguments: cart.With("price", "5")}
		switch step {
		case 7:
			call = session.Invocation{Name: "set_currency", Arguments: `{"to":"JPY"}`}
		case 12:
			call = session.Invocation{Name: "receipt", Arguments: `{"cart":"none"}`}
		case 19:
			call.Arguments = cart.With("price", "-5")
		}
		must(s.CallTool(t.Context(), call))
	}
	_, err := s.CallTool(t.Context(), session.Invocation{Name: "checkout", Arguments: cart})
	if err == nil {
		t.Fatal("the till did not crash")
	}
	must(0, s.Close())
	log := must(recording.Redaction{}.OpenRecording(path))
	t.Cleanup(func() { _ = log.Close() })
	return log, Options{Target: till, Sending: rerun.Sending{IncludeWrites: true}}
}

func keptBy(report Report) []int {
	var steps []int
	for _, kept := range report.Kept {
		steps = append(steps, kept.Step)
	}
	return steps
}

// Without its cart, checkout crashes too, with the same exit code and for another reason.
func TestACrashKeepsItsCauses(t *testing.T) {
	log, options := shopping(t)
	var out bytes.Buffer
	report := must(Run(t.Context(), log, options, &out))
	if !report.OK || report.Flaky || report.Before != 30 || !slices.Equal(keptBy(report), []int{1, 7, 19, 30}) || report.Warnings != nil {
		t.Fatalf("got %+v", report)
	}
	path := filepath.Join(t.TempDir(), "small.jsonl")
	must(0, os.WriteFile(path, out.Bytes(), 0o600))
	failure := must(lastFailureIn(t.Context(), path))
	if failure.Kind != Crash || !strings.HasPrefix(failure.Message, "panic: no exchange rate") || failure == report.Failure {
		t.Errorf("the new recording ends with %+v, and the old with %+v", failure, report.Failure)
	}
}

func TestAFailureThatComesOnlySometimes(t *testing.T) {
	log, options := shopping(t)
	options.Target.Args = []string{"flaky=" + filepath.Join(t.TempDir(), "count")}
	report := must(Run(t.Context(), log, options, &bytes.Buffer{}))
	if !report.Flaky || report.Recurred*2 != report.Runs || !slices.Equal(keptBy(report), []int{1, 7, 19, 30}) {
		t.Errorf("got %+v", report)
	}
}

func TestAFailureThatDoesNotRecur(t *testing.T) {
	log, options := shopping(t)
	options.Target.Args = []string{"fixed"}
	var out bytes.Buffer
	report := must(Run(t.Context(), log, options, &out))
	if report.OK || report.Runs != firstRuns || out.Len() > 0 {
		t.Errorf("got %+v, and %d bytes", report, out.Len())
	}
}

func TestChoosingTheStep(t *testing.T) {
	log, options := shopping(t)
	options.Sending.IncludeWrites = false
	for step, want := range map[int]string{0: "--include-writes", 2: "did not fail", 31: "no step 31"} {
		options.Step = step
		_, err := Run(t.Context(), log, options, &bytes.Buffer{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("step %d: got %v", step, err)
		}
	}
	options.Step = 12
	report := must(Run(t.Context(), log, options, &bytes.Buffer{}))
	if report.Failure.Kind != ToolError || !slices.Equal(keptBy(report), []int{12}) {
		t.Errorf("got %+v", report)
	}
}
