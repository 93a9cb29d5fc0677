package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpg/session"
	"mcpg/target/wire"
)

// The operations that only Run takes, beside the lists.
const (
	OpComplete    = "completion.complete"
	OpSubscribe   = "resources.subscribe"
	OpUnsubscribe = "resources.unsubscribe"
)

// Ops names the operations that Run takes.
var Ops = []string{
	"tools.list", "resources.list", "resources.templates.list", "prompts.list",
	OpCallTool, OpGetPrompt, OpReadResource, OpComplete, OpSubscribe, OpUnsubscribe,
}

// MethodOf returns an operation's MCP method, which has slashes for its dots.
func MethodOf(op string) string { return strings.ReplaceAll(op, ".", "/") }

// Run performs an operation, and returns what the verb of the same job prints
// with --json. Meanwhile it is among the View's Running, under id if that is
// not empty. Ending ctx cancels it. The log has all of its frames by the time it returns.
func (t *Target) Run(ctx context.Context, id, op string, params wire.JSON) (wire.JSON, error) {
	if !slices.Contains(Ops, op) {
		return "", NotFound("there is no operation %q; choose from %s", op, strings.Join(Ops, ", "))
	}
	if err := checkParams(op, params); err != nil {
		return "", err
	}
	ctx, started := t.beginRun(ctx, id, op, params)
	if _, isCall := surfaceOf(op); isCall {
		outcome := t.invoke(ctx, started, params)
		return outcome.Answer(), outcome.Err()
	}
	defer t.endRun(started)
	answer, err := t.perform(ctx, op, params)
	t.noteRefusal(strings.TrimSpace(op+" "+started.Subject), err)
	return answer, err
}

// perform carries out an operation that is not a call.
func (t *Target) perform(ctx context.Context, op string, params wire.JSON) (wire.JSON, error) {
	if surface, ok := wire.SurfaceListedBy(MethodOf(op)); ok {
		items, err := t.List(ctx, surface)
		return ListsAnswer(session.Listing{Surface: surface, Items: items}), err
	}
	result := wire.EmptyObject
	var err error
	switch op {
	case OpComplete:
		result, err = t.Complete(ctx, params)
	case OpSubscribe:
		err = t.subscribe(ctx, params.Get("uri").Str())
	case OpUnsubscribe:
		t.unsubscribe(params.Get("uri").Str())
	}
	return wire.EmptyObject.With("result", result), err
}

// checkParams refuses params that lack their subject, or that would send a call without the arguments meant for it.
func checkParams(op string, params wire.JSON) error {
	method := MethodOf(op)
	_, isList := wire.SurfaceListedBy(method)
	if isList || op == OpComplete {
		return nil
	}
	if wire.Subject(method, params) == "" {
		if strings.HasPrefix(method, "resources/") {
			return fmt.Errorf(`%s needs a "uri"`, method)
		}
		return fmt.Errorf(`%s needs a "name"`, method)
	}
	if params.Get("uri") != "" || params.Get("arguments") != "" {
		return nil
	}
	for key := range params.Members() {
		if key != "name" && key != "_meta" {
			return fmt.Errorf(`%s has no field %q; put the arguments under "arguments"`, method, key)
		}
	}
	return nil
}

// opOf is the reverse of MethodOf.
func opOf(method string) string { return strings.ReplaceAll(method, "/", ".") }
