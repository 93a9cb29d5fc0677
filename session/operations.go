package session

import (
	"context"
	"fmt"
	"strings"

	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// Definition is a tool or prompt as far as the server's list tells.
type Definition struct {
	Item wire.JSON // empty if the list lacks it, or could not be had
	// Doubt is set if a complete list lacks it, and suggests what was meant.
	Doubt string
}

// Lookup finds a tool or prompt by name. A list that cannot be had is no
// reason to hold a call back, so it fails only if ctx ends or the server is lost.
func (s *Session) Lookup(ctx context.Context, surface wire.Surface, name string) (Definition, error) {
	items, err := s.listForLookup(ctx, surface, name)
	if fault.Is(err, fault.Unreachable) && s.Held() {
		return Definition{}, err
	}
	if fault.Is(err, fault.Unreachable) && s.Status().State != Idle && !s.options.Browse {
		s.warn("%s failed, so the server is started again: %v", surface.Method, err)
		s.Disconnect()
		return Definition{}, s.Connect(ctx)
	}
	if err != nil {
		if ctx.Err() == nil && !fault.Is(err, fault.NotRecorded) && !fault.Is(err, fault.AuthRequired) && wire.RPCCode(err) != wire.CodeMethodNotFound {
			s.warn("%s failed, so there is no schema to type the arguments by: %v", surface.Method, err)
		}
		return Definition{}, ctx.Err()
	}
	return define(surface, items, name), nil
}

func define(surface wire.Surface, items []wire.JSON, name string) Definition {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Get(surface.Key).Str()
		if names[i] == name {
			return Definition{Item: item}
		}
	}
	doubt := fmt.Sprintf("%q is not among the server's %s", name, surface.Name)
	closest := schema.Closest(name, names)
	if closest != "" {
		return Definition{Doubt: fmt.Sprintf("%s; did you mean %q?", doubt, closest)}
	}
	return Definition{Doubt: doubt + "; see them with the list verb"}
}

// OutputProblems checks a tool's result against the outputSchema that it declares.
func OutputProblems(tool, result wire.JSON) []schema.Problem {
	declared, structured := tool.Get("outputSchema"), result.Get("structuredContent")
	switch {
	case !declared.IsObject() || result.Get("isError").Bool():
		return nil
	case structured == "":
		return []schema.Problem{{Message: "structuredContent is missing"}}
	}
	return schema.Validate(declared, structured)
}

// Invocation is a tool call or a prompt get.
type Invocation struct {
	Name      string
	Arguments wire.JSON
	// Definition is the result of Lookup, if the caller has it already.
	Definition *Definition
	OnProgress func(Progress)
}

// CallTool calls a tool and returns its result, which may have isError set.
func (s *Session) CallTool(ctx context.Context, call Invocation) (wire.JSON, error) {
	if call.Definition == nil {
		definition, err := s.Lookup(ctx, wire.Tools, call.Name)
		if err != nil {
			return "", err
		}
		call.Definition = &definition
	}
	result, err := s.callTool(ctx, call)
	if wire.RPCCode(err) == wire.CodeHeaderMismatch {
		// The tool's header annotations may have changed since it was listed.
		items, listErr := s.List(ctx, wire.Tools)
		if listErr == nil {
			call.Definition = new(define(wire.Tools, items, call.Name))
			result, err = s.callTool(ctx, call)
		}
	}
	return result, call.doubting(s.explain(err))
}

func (s *Session) callTool(ctx context.Context, call Invocation) (wire.JSON, error) {
	c, err := s.ready(ctx)
	if err != nil {
		return "", err
	}
	op := &operation{onProgress: call.OnProgress}
	params := call.params()
	tool := call.Definition.Item
	switch {
	case c.modern() && c.overHTTP():
		op.headers, err = schema.ParamHeaders(tool.Get("inputSchema"), call.Arguments)
		if err != nil {
			return "", fault.New(fault.Protocol, "HTTP clients must not call %s, though the send verb will: %w", call.Name, err)
		}
	case !c.modern() && s.offers("tasks") && tool.Get("execution", "taskSupport").Str() == "required":
		params = params.With("task", wire.EmptyObject)
	}
	return c.perform(ctx, op, "tools/call", params)
}

func (call Invocation) params() wire.JSON {
	if !call.Arguments.Present() {
		call.Arguments = wire.EmptyObject
	}
	return wire.EmptyObject.With("name", wire.Quote(call.Name)).With("arguments", call.Arguments)
}

// doubting adds to a refusal that the name may be the cause.
func (call Invocation) doubting(err error) error {
	if call.Definition != nil && call.Definition.Doubt != "" && (fault.Is(err, fault.JSONRPC) || fault.Is(err, fault.NotRecorded)) {
		return fmt.Errorf("%w; %s", err, call.Definition.Doubt)
	}
	return err
}

// GetPrompt fills in a prompt.
func (s *Session) GetPrompt(ctx context.Context, get Invocation) (wire.JSON, error) {
	result, err := s.perform(ctx, "prompts/get", get.params(), get.OnProgress)
	return result, get.doubting(err)
}

// Read reads a resource.
func (s *Session) Read(ctx context.Context, uri string, onProgress func(Progress)) (wire.JSON, error) {
	return s.perform(ctx, "resources/read", wire.EmptyObject.With("uri", wire.Quote(uri)), onProgress)
}

func (s *Session) perform(ctx context.Context, method string, params wire.JSON, onProgress func(Progress)) (wire.JSON, error) {
	c, err := s.ready(ctx)
	if err != nil {
		return "", err
	}
	result, err := c.perform(ctx, &operation{onProgress: onProgress}, method, params)
	return result, s.explain(err)
}

// CompletionParams builds the params that ask for completions of an argument.
// ref is prompt:NAME or resource:TEMPLATE; others holds the arguments already chosen, if any.
func CompletionParams(ref, argument, value string, others wire.JSON) (wire.JSON, error) {
	var reference wire.JSON
	kind, name, _ := strings.Cut(ref, ":")
	switch {
	case kind == "prompt" && name != "":
		reference = wire.JSON(`{"type":"ref/prompt"}`).With("name", wire.Quote(name))
	case kind == "resource" && name != "":
		reference = wire.JSON(`{"type":"ref/resource"}`).With("uri", wire.Quote(name))
	default:
		return "", fmt.Errorf("%q names nothing to complete; write prompt:NAME or resource:TEMPLATE", ref)
	}
	params := wire.EmptyObject.With("ref", reference).
		With("argument", wire.EmptyObject.With("name", wire.Quote(argument)).With("value", wire.Quote(value)))
	if others.IsObject() && !others.Equal(wire.EmptyObject) {
		params = params.With("context", wire.EmptyObject.With("arguments", others))
	}
	return params, nil
}

// Complete asks for completions; see CompletionParams.
func (s *Session) Complete(ctx context.Context, params wire.JSON) (wire.JSON, error) {
	return s.Send(ctx, "completion/complete", params, nil)
}

// Send sends any request and returns its first result, final or not. A method
// under notifications/ is sent as a notification, and gives an empty result.
func (s *Session) Send(ctx context.Context, method string, params wire.JSON, onProgress func(Progress)) (wire.JSON, error) {
	c, err := s.ready(ctx)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(method, "notifications/") {
		return wire.EmptyObject, s.explain(c.notify(ctx, method, c.session.Envelop(c.info().ProtocolVersion, params)))
	}
	op := &operation{onProgress: onProgress}
	if method == "tools/call" && params.IsObject() && params.Get("_meta", "progressToken") == "" {
		defer c.begin(op)()
		params = params.With("_meta", params.Get("_meta").With("progressToken", op.token))
	}
	result, err := withinMaxTime(ctx, c, method, func(ctx context.Context) (wire.JSON, error) { return c.request(ctx, op, method, params) })
	return result, s.explain(err)
}
