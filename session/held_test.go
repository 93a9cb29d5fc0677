package session_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mcpg/session"
	"mcpg/session/holder"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/shared"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// TestMain lets this binary be the process that holds a connection.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "hold" {
		os.Exit(m.Run())
	}
	if holder.Run(context.Background(), os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
}

// hold opens a connection until the test ends, and returns its target.
func hold(t *testing.T, spec target.Spec, options session.Options) target.Spec {
	t.Helper()
	t.Setenv(shared.StateVariable, t.TempDir())
	if _, err := holder.Start(t.Context(), holder.Settings{Name: "c", Spec: spec, Options: options}, "hold"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := shared.Stop(context.Background(), "c"); err != nil {
			t.Error(err)
		}
	})
	return target.Spec{Connection: "c"}
}

func attach(t *testing.T, spec target.Spec, options session.Options) *session.Session {
	t.Helper()
	s, err := session.New(t.Context(), spec, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

func said(t *testing.T, s *session.Session, call session.Invocation) string {
	result, err := s.CallTool(t.Context(), call)
	if err != nil {
		t.Errorf("%s: %v", call.Name, err)
	}
	for block := range result.Get("content").Elements() {
		return block.Get("text").Str()
	}
	return ""
}

// inBothEras runs a test on a stdio and an HTTP server of each era.
func inBothEras(t *testing.T, test func(*testing.T, target.Spec)) {
	for _, version := range []string{wire.LatestLegacy, wire.Modern} {
		t.Run("stdio "+version, func(t *testing.T) {
			test(t, target.Spec{Command: testkit.Quirky(t), Args: []string{"modern"}, ProtocolVersion: version})
		})
		t.Run("HTTP "+version, func(t *testing.T) {
			test(t, target.Spec{URL: testkit.QuirkyHTTP(t, "modern", "stream"), ProtocolVersion: version})
		})
	}
}

func TestAConnectionKeepsTheTargetContract(t *testing.T) {
	inBothEras(t, func(t *testing.T, spec target.Spec) {
		path := filepath.Join(t.TempDir(), "s.jsonl")
		// Each count comes from a caller of its own, so it shows state that outlasts one.
		check := func(held target.Spec) {
			session.CheckContract(t, held, spec.ProtocolVersion)
			for _, want := range []string{"1", "2"} {
				got := said(t, attach(t, held, session.Options{}), session.Invocation{Name: "count"})
				if got != want {
					t.Errorf("the count is %q, want %s", got, want)
				}
			}
		}
		t.Run("live", func(t *testing.T) { check(hold(t, spec, session.Options{Record: path})) })
		t.Run("its recording", func(t *testing.T) { check(hold(t, target.Spec{Path: path}, session.Options{})) })
	})
}

func TestCallersAtOnceGetTheirOwnProgressAndQuestions(t *testing.T) {
	inBothEras(t, func(t *testing.T, spec target.Spec) {
		held := hold(t, spec, session.Options{})
		var calling sync.WaitGroup
		for n := 1; n <= 3; n++ {
			name := fmt.Sprint("caller", n)
			s := attach(t, held, session.Options{Stubs: session.Stubs{Elicitation: wire.EmptyObject.With("name", wire.Quote(name))}})
			calling.Go(func() {
				var totals []float64
				noteTotal := func(progress session.Progress) { totals = append(totals, progress.Total) }
				said(t, s, session.Invocation{Name: "slow", Arguments: wire.JSON(fmt.Sprintf(`{"n":%d}`, n)), OnProgress: noteTotal})
				if len(totals) != n || totals[0] != float64(n) {
					t.Errorf("%s heard of the totals %v", name, totals)
				}
				answer := said(t, s, session.Invocation{Name: "elicit"})
				if !strings.Contains(answer, name) {
					t.Errorf("the question of %s was answered with %s", name, answer)
				}
			})
		}
		calling.Wait()
	})
}

func TestConnectsStubsAnswerWhenNobodyIsThere(t *testing.T) {
	inBothEras(t, func(t *testing.T, spec target.Spec) {
		stubs := session.Stubs{Sampling: new("from connect"), Roots: []session.Root{{URI: "file:///work"}}}
		held := hold(t, spec, session.Options{Stubs: stubs})
		person := func(context.Context, wire.Question) (wire.JSON, error) {
			return session.SamplingResult("from a person"), nil
		}
		for _, c := range []struct {
			options    session.Options
			tool, want string
		}{
			{session.Options{}, "sample", "from connect"},
			{session.Options{}, "roots", "file:///work"},
			{session.Options{Ask: person}, "sample", "from a person"},
			{session.Options{Stubs: session.Stubs{Sampling: new("my own")}}, "sample", "my own"},
		} {
			got := said(t, attach(t, held, c.options), session.Invocation{Name: c.tool})
			if !strings.Contains(got, c.want) {
				t.Errorf("%s got %s, want %s", c.tool, got, c.want)
			}
		}
	})
}

func TestAFaceSeesEveryCallerAndOutlastsARestart(t *testing.T) {
	code := filepath.Join(t.TempDir(), "server.js")
	save := func() {
		if err := os.WriteFile(code, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save()
	held := hold(t, target.Spec{Command: testkit.Quirky(t)}, session.Options{Watch: []string{code}})
	face := attach(t, held, session.Options{Browse: true})
	before := face.Log().CallCount()
	said(t, attach(t, held, session.Options{}), session.Invocation{Name: "count"})
	log := face.Log()
	if log.CallCount() == before || log.Call(log.CallCount()).Subject != "count" {
		t.Errorf("the face's log does not end with the other caller's call")
	}

	save()
	testkit.Eventually(t, "the face has attached again", func() bool { return face.Status().Connection > 1 })
	if got := said(t, face, session.Invocation{Name: "count"}); got != "1" {
		t.Errorf("the count after a restart is %s", got)
	}

	if _, err := face.CallTool(t.Context(), session.Invocation{Name: "die"}); err == nil {
		t.Fatal("the server did not die")
	}
	testkit.Eventually(t, "the face has lost its server", func() bool { return face.Status().State == session.Failed })
	save()
	testkit.Eventually(t, "the face has attached after the repair", func() bool { return face.Status().State == session.Ready })
}

func TestAHolderOfAnotherReleaseIsNamed(t *testing.T) {
	t.Setenv(shared.StateVariable, t.TempDir())
	_, listener, err := shared.Listen("old")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			_, _ = bufio.NewReader(conn).ReadString('\n')
			fmt.Fprintln(conn, `{"type":"status","status":{"release":"v0.0.1","name":"old","later":true}}`)
		}
	}()
	s, err := session.New(t.Context(), target.Spec{Connection: "old"}, session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	err = s.Connect(t.Context())
	if !fault.Is(err, fault.Usage) || !strings.Contains(err.Error(), "held by mcpg v0.0.1") {
		t.Errorf("the error is %v", err)
	}
}
