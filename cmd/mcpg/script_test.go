package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcpg/target"
	"mcpg/testdata/testkit"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with")

// TestMain lets scripts run this binary as mcpg, so -race covers the real entry point.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"mcpg": main}) }

// TestScripts runs testdata/scripts. quirky and everything-server are on their
// PATH, $TESTDATA is that folder, and they have these commands beyond testscript's own:
//
//	exits CODE PROGRAM ARG…            run a program that must end with CODE
//	replays CODE VERB TARGET ARG…      run a verb live into live.jsonl, then from that file; both must agree
//	interrupt CODE REGEXP PROGRAM ARG… run a program, and send Ctrl-C once its stderr matches
//	listen VAR quirky|sdk|none ARG…    serve over HTTP until the script ends; $VAR is the URL
//	address VAR                        $VAR is a free address on loopback
//	peer VAR everything|filesystem     $VAR is the target of a reference server on Node
//	await REGEXP FILE                  wait until a file matches
//	gone FILE                          the process whose id is in FILE must end
func TestScripts(t *testing.T) {
	testdata := filepath.Join(testkit.Root(), "testdata")
	testkit.GoServer(t)
	servers := filepath.Dir(testkit.Quirky(t))
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(testdata, "scripts"), UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			ours, rest, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			env.Setenv("PATH", strings.Join([]string{ours, servers, rest}, string(os.PathListSeparator)))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TESTDATA", testdata)
			env.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": plain(exits), "replays": plain(replays), "interrupt": plain(interrupt),
			"listen": plain(listen), "peer": plain(peer), "await": plain(await), "gone": plain(gone), "address": plain(address),
		},
	})
}

type testKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

func plain(command func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, args)
	}
}

func checkExit(ts *testscript.TestScript, want string, err error) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}

func exits(ts *testscript.TestScript, args []string) {
	checkExit(ts, args[0], ts.Exec(args[1], args[2:]...))
}

func replays(ts *testscript.TestScript, args []string) {
	verb := []string{args[0], "mcpg", "inspector", args[1]}
	exits(ts, slices.Concat(verb, args[2:], []string{"--record", "live.jsonl"}))
	live := ts.ReadFile("stdout")
	exits(ts, slices.Concat(verb, []string{"recording:live.jsonl"}, args[3:]))
	if replayed := ts.ReadFile("stdout"); replayed != live {
		ts.Fatalf("the replay differs from the live run")
	}
}

func interrupt(ts *testscript.TestScript, args []string) {
	// The shell looks the program up on the script's PATH, and then becomes it.
	cmd := exec.Command("sh", append([]string{"-c", `exec "$@" >interrupted.out 2>interrupted.err`, "sh"}, args[2:]...)...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "GORACE", "TMPDIR"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	ts.Check(os.WriteFile(ts.MkAbs("interrupted.err"), nil, 0o600))
	ts.Check(cmd.Start())
	ts.Defer(func() { _ = cmd.Process.Kill() })
	await(ts, []string{args[1], "interrupted.err"})
	ts.Check(cmd.Process.Signal(os.Interrupt))
	err := cmd.Wait()
	fmt.Fprint(ts.Stdout(), ts.ReadFile("interrupted.out"))
	fmt.Fprint(ts.Stderr(), ts.ReadFile("interrupted.err"))
	checkExit(ts, args[0], err)
}

func listen(ts *testscript.TestScript, args []string) {
	switch t := testOf(ts); args[1] {
	case "quirky":
		ts.Setenv(args[0], testkit.QuirkyHTTP(t, args[2:]...))
	case "sdk":
		ts.Setenv(args[0], testkit.GoServerHTTP(t, args[2:]...))
	case "none":
		ts.Setenv(args[0], "http://"+testkit.FreeAddress(t)+"/mcp")
	default:
		ts.Fatalf("there is no server %q", args[1])
	}
}

func address(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], testkit.FreeAddress(testOf(ts)))
}

func peer(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], "stdio:"+target.ShellJoin(append(testkit.NodeServer(testOf(ts), args[1]), args[2:]...)))
}

func await(ts *testscript.TestScript, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	testkit.Eventually(testOf(ts), args[1]+" matches "+args[0], func() bool {
		text, err := os.ReadFile(ts.MkAbs(args[1]))
		return err == nil && pattern.Match(text)
	})
}

func gone(ts *testscript.TestScript, args []string) {
	pid := strings.TrimSpace(ts.ReadFile(args[0]))
	ps := testkit.Need(testOf(ts), "ps")
	testkit.Eventually(testOf(ts), "process "+pid+" has ended", func() bool {
		// ps fails if there is no such process. A zombie only waits for init to collect it.
		state, err := exec.Command(ps, "-o", "stat=", "-p", pid).Output()
		return err != nil || strings.Contains(string(state), "Z")
	})
}
