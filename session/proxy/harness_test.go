package proxy

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// must is for calls that cannot fail in a sound test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a proxy with what it writes and says.
type rig struct {
	*Proxy
	t       *testing.T
	path    string
	notices chan string
}

func newRig(t *testing.T, spec target.Spec, rules string, adjust func(*Options)) *rig {
	t.Parallel()
	r := &rig{t: t, path: filepath.Join(t.TempDir(), "s.jsonl"), notices: make(chan string, 100)}
	options := Options{Output: r.path, OnNotice: func(text string) { r.notices <- text }}
	if rules != "" {
		options.Policy = must(policy.Parse(rules))
	}
	if adjust != nil {
		adjust(&options)
	}
	r.Proxy = must(New(spec, options))
	return r
}

func (r *rig) heldID() string {
	return regexp.MustCompile(`approval (\w+)`).FindStringSubmatch(<-r.notices)[1]
}

func (r *rig) decide(id string, approve bool) (approval.Approval, error) {
	return approval.Decide(r.t.Context(), filepath.Dir(r.path), approval.Answer{ID: id, Approve: approve, By: "lead", Reason: "checked"})
}

func openLog(t *testing.T, path string) *recording.Log {
	t.Helper()
	log := must(recording.Redaction{}.OpenRecording(path))
	t.Cleanup(func() { _ = log.Close() })
	if err := log.Index(t.Context()); err != nil {
		t.Fatal(err)
	}
	return log
}

// story returns each step as "tool decision outcome reasons".
func story(t *testing.T, path string) string {
	t.Helper()
	var steps []string
	must(timeline.Walk(t.Context(), openLog(t, path), timeline.Options{}, func(step *timeline.Step) error {
		steps = append(steps, strings.Join(append([]string{step.Tool, step.Decision, step.Outcome}, step.Reasons...), " "))
		return nil
	}))
	return strings.Join(steps, "; ")
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func expectIn[T ~string](t *testing.T, got T, part string) {
	t.Helper()
	if !strings.Contains(string(got), part) {
		t.Errorf("%s lacks %q", got, part)
	}
}

func toolCall(id, name, arguments string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
}

// piped is a client of a running stdio proxy.
type piped struct {
	in      io.WriteCloser
	out     *bufio.Reader
	signals chan os.Signal
	code    chan int
}

func (r *rig) relay() *piped {
	in, clientIn, _ := os.Pipe()
	clientOut, out, _ := os.Pipe()
	p := &piped{in: clientIn, out: bufio.NewReader(clientOut), signals: make(chan os.Signal), code: make(chan int, 1)}
	go func() { p.code <- must(r.Relay(Client{In: in, Out: out, Err: io.Discard, Signals: p.signals})) }()
	return p
}

func (p *piped) send(line string) { must(io.WriteString(p.in, line+"\n")) }

func (p *piped) next() wire.JSON { return wire.JSON(strings.TrimSpace(must(p.out.ReadString('\n')))) }

func (p *piped) ask(line string) wire.JSON {
	p.send(line)
	return p.next()
}

func (p *piped) close() int {
	_ = p.in.Close()
	return <-p.code
}

func shell(script string) target.Spec {
	return target.Spec{Command: "sh", Args: []string{"-c", script}}
}
