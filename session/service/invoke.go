package service

import (
	"context"
	"fmt"
	"time"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// The operations that Invoke takes.
const (
	OpCallTool     = "tools.call"
	OpGetPrompt    = "prompts.get"
	OpReadResource = "resources.read"
)

// Request is a tool call, prompt get or resource read.
type Request struct {
	Op        string
	Subject   string // the tool, prompt or URI
	Arguments wire.JSON
	// Words are KEY=VALUE or KEY:=JSON. They are typed by the schema, and laid over Arguments.
	Words []string
	// Files holds the files that Words of the form KEY@FILE or KEY:=@FILE name.
	Files schema.Files
	// Definition saves a caller that makes many calls the search through the server's list. See Session.Lookup.
	Definition *session.Definition
	// WithoutWarnings saves a caller that makes many calls the check of the arguments. See ArgumentWarnings.
	WithoutWarnings bool
	// WithStderr asks for the Outcome's Stderr, which takes a moment longer after a failure.
	WithStderr bool

	// OnWarning is given each of the Outcome's Warnings before the call is sent. Both hooks may be nil.
	OnWarning  func(schema.Problem)
	OnProgress func(session.Progress)
}

// Invoke types a request's arguments, sends it, waits for its final answer, and judges that. Every failure
// is in the Outcome. It needs only a session, and starts no goroutine and keeps nothing of its own.
func Invoke(ctx context.Context, s *session.Session, request Request) Outcome {
	outcome := Outcome{Op: request.Op, Subject: request.Subject, TimeMs: time.Now().UnixMilli()}
	stderrMark := s.MarkStderr()
	call, warnings, err := Prepare(ctx, s, request)
	if err != nil {
		outcome.setError(err)
		return outcome
	}
	outcome.Arguments = call.Arguments
	outcome.Warnings = warnings
	if request.OnWarning != nil {
		for _, warning := range warnings {
			request.OnWarning(warning)
		}
	}

	outcome.await(ctx, func(ctx context.Context) (wire.JSON, error) { return send(ctx, s, request.Op, call) })
	if outcome.Error == nil {
		outcome.Doubt = call.Definition.Doubt
		outcome.checkResult(call.Definition.Item)
	}
	// The error of a server that died or timed out quotes its stderr already.
	if request.WithStderr && (outcome.Status == StatusToolError || outcome.Status == StatusProtocolError) {
		outcome.Stderr = s.StderrSince(stderrMark, call.Arguments)
	}
	return outcome
}

// InvokeRaw is Invoke for any other request, of which nothing is typed or checked.
func InvokeRaw(ctx context.Context, request func(context.Context) (wire.JSON, error)) Outcome {
	outcome := Outcome{TimeMs: time.Now().UnixMilli()}
	outcome.await(ctx, request)
	return outcome
}

// await makes a request, and takes in its result or error, its duration and a replay's caveats.
func (o *Outcome) await(ctx context.Context, request func(context.Context) (wire.JSON, error)) {
	var caveats []replay.Caveat
	ctx = replay.WithCaveatListener(ctx, func(caveat replay.Caveat) { caveats = append(caveats, caveat) })
	sentAt := time.Now()
	result, err := request(ctx)
	o.DurationMs = new(milliseconds(time.Since(sentAt)))
	if err != nil {
		// A failure is shown by its message alone, so that must say if it may be another request's.
		for _, caveat := range maskCaveats(caveats) {
			err = fmt.Errorf("%w; %s", err, caveat.Message)
		}
		o.setError(err)
		return
	}
	o.Caveats = caveats
	o.Result = result
	o.Bytes = len(result)
	o.Status = StatusOK
	if result.Get("isError").Bool() {
		o.Status = StatusToolError
	}
}

// Prepare is the part of Invoke that comes before the request: it finds the definition of a tool or prompt, and
// types and checks the arguments by it. A caller that sends one call many times needs it only once.
func Prepare(ctx context.Context, s *session.Session, request Request) (session.Invocation, []schema.Problem, error) {
	call := session.Invocation{
		Name: request.Subject, Arguments: request.Arguments, Definition: request.Definition, OnProgress: request.OnProgress,
	}
	surface, ok := surfaceOf(request.Op)
	if !ok {
		return call, nil, notACall(request.Op)
	}
	if surface == wire.Resources {
		call.Definition = &session.Definition{} // any URI can be read, and takes no arguments
		return call, nil, nil
	}
	if call.Definition == nil {
		definition, err := s.Lookup(ctx, surface, request.Subject)
		if err != nil {
			return call, nil, err
		}
		call.Definition = &definition
	}
	if !call.Arguments.Present() {
		call.Arguments = wire.EmptyObject
	}
	inputSchema := schema.InputSchema(surface, call.Definition.Item)
	if len(request.Words) > 0 {
		typed, err := schema.ArgumentsWithFiles(inputSchema, call.Arguments, request.Words, request.Files)
		if err != nil {
			return call, nil, err
		}
		call.Arguments = typed
	}
	if request.WithoutWarnings {
		return call, nil, nil
	}
	return call, ArgumentWarnings(inputSchema, call.Arguments), nil
}

func send(ctx context.Context, s *session.Session, op string, call session.Invocation) (wire.JSON, error) {
	switch op {
	case OpCallTool:
		return s.CallTool(ctx, call)
	case OpGetPrompt:
		return s.GetPrompt(ctx, call)
	default:
		return s.Read(ctx, call.Name, call.OnProgress)
	}
}

// ArgumentWarnings returns the keys that a schema does not know, and then the ways in which the arguments break it.
func ArgumentWarnings(inputSchema, arguments wire.JSON) []schema.Problem {
	return append(schema.UnknownKeys(inputSchema, arguments), schema.Validate(inputSchema, arguments)...)
}

// surfaceOf returns the list in which an operation's subject is found. It is false for any that Invoke does not take.
func surfaceOf(op string) (wire.Surface, bool) {
	switch op {
	case OpCallTool:
		return wire.Tools, true
	case OpGetPrompt:
		return wire.Prompts, true
	case OpReadResource:
		return wire.Resources, true
	default:
		return wire.Surface{}, false
	}
}

func notACall(op string) error {
	return fmt.Errorf("%q is not a call; choose from %s, %s and %s", op, OpCallTool, OpGetPrompt, OpReadResource)
}
