package service

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"mcpg/session"
	"mcpg/target/wire"
)

// Ops names the operations that Run takes. Each is an MCP method with dots for slashes.
var Ops = []string{
	"tools.list", "resources.list", "resources.templates.list", "prompts.list",
	"tools.call", "prompts.get", "resources.read", "completion.complete",
	"resources.subscribe", "resources.unsubscribe",
}

// Running is an operation in flight.
type Running struct {
	ID       string            `json:"id"`
	Op       string            `json:"op"`
	Subject  string            `json:"subject"` // the tool, prompt or URI
	Progress *session.Progress `json:"progress,omitempty"`
}

type running struct {
	Running
	cancel context.CancelFunc
}

// Run performs an operation, and returns what the verb of the same job prints
// with --json. Meanwhile it is among the View's Running, under id if that is
// not empty. The log has all of its frames by the time it returns.
func (t *Target) Run(ctx context.Context, id, op string, params wire.JSON) (wire.JSON, error) {
	defer t.Flush()
	return t.run(ctx, id, op, params)
}

func (t *Target) run(ctx context.Context, id, op string, params wire.JSON) (wire.JSON, error) {
	if !slices.Contains(Ops, op) {
		return "", NotFound("there is no operation %q; choose from %s", op, strings.Join(Ops, ", "))
	}
	if id == "" {
		id = rand.Text()
	}
	method := strings.ReplaceAll(op, ".", "/")
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	run := &running{Running{ID: id, Op: op, Subject: wire.Subject(method, params)}, cancel}
	t.change(func() { t.running = append(t.running, run) })
	defer t.change(func() { t.running = slices.DeleteFunc(t.running, func(other *running) bool { return other == run }) })

	if at := slices.IndexFunc(wire.Surfaces, func(s wire.Surface) bool { return s.Method == method }); at >= 0 {
		items, err := t.List(ctx, wire.Surfaces[at])
		t.noteRefusal(method, err)
		return wire.EmptyObject.With(wire.Surfaces[at].Field, wire.Array(items)), err
	}
	result, err := t.perform(ctx, method, params, func(progress session.Progress) {
		t.change(func() { run.Progress = &progress })
	})
	t.noteRefusal(method+" "+run.Subject, err)
	return wire.EmptyObject.With("result", result), err
}

func (t *Target) perform(ctx context.Context, method string, params wire.JSON, onProgress func(session.Progress)) (wire.JSON, error) {
	subject := wire.Subject(method, params)
	invocation := session.Invocation{Name: subject, Arguments: params.Get("arguments"), OnProgress: onProgress}
	switch stray := strayArgument(params); {
	case method == "completion/complete":
		return t.Complete(ctx, params)
	case subject == "" && strings.HasPrefix(method, "resources/"):
		return "", fmt.Errorf(`%s needs a "uri"`, method)
	case subject == "":
		return "", fmt.Errorf(`%s needs a "name"`, method)
	case stray != "":
		return "", fmt.Errorf(`%s has no field %q; put the arguments under "arguments"`, method, stray)
	case method == "tools/call":
		return t.CallTool(ctx, invocation)
	case method == "prompts/get":
		return t.GetPrompt(ctx, invocation)
	case method == "resources/read":
		return t.Read(ctx, subject, onProgress)
	case method == "resources/subscribe":
		return wire.EmptyObject, t.Subscribe(ctx, subject)
	}
	t.Unsubscribe(subject)
	return wire.EmptyObject, nil
}

// strayArgument names a field that may be meant as the arguments, lest the call be made with none.
func strayArgument(params wire.JSON) string {
	if params.Get("name") == "" || params.Get("uri") != "" || params.Get("arguments") != "" {
		return ""
	}
	for key := range params.Members() {
		if key != "name" && key != "_meta" {
			return key
		}
	}
	return ""
}

// Cancel stops the running operation with an id, if there still is one.
func (t *Target) Cancel(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, run := range t.running {
		if run.ID == id {
			run.cancel()
		}
	}
}
