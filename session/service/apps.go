package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpg/session"
	"mcpg/session/apps"
	"mcpg/target/wire"
)

// App reads the app that a tool names. pageHost is the HOST:PORT of the page that will show it.
func (t *Target) App(ctx context.Context, tool, pageHost string) (apps.App, error) {
	defer t.Flush()
	definition, err := t.Lookup(ctx, wire.Tools, tool)
	if err != nil {
		return apps.App{}, err
	}
	uri := apps.URIOf(definition.Item)
	if uri == "" {
		return apps.App{}, NotFound("the server lists no app for the tool %q", tool)
	}
	if !strings.HasPrefix(uri, session.AppScheme) {
		return apps.App{}, fmt.Errorf("the tool names %q as its app, and an app's URI must start with %s", wire.Clip(uri, 200), session.AppScheme)
	}
	read := t.masking.apply(Invoke(ctx, t.Session, Request{Op: OpReadResource, Subject: uri}))
	if read.Error != nil {
		return apps.App{}, fmt.Errorf("cannot read %s: %w", uri, read.Err())
	}
	listed, _ := t.listedItem(wire.Resources, uri)
	app, err := apps.Read(uri, read.Result, wire.JSON(listed.Definition), pageHost)
	if t.replays && strings.Contains(app.HTML, "[redacted:") {
		app.Warnings = append(app.Warnings, "Text in this app looked like a credential and was masked in the recording, so the app may not work.")
	}
	return app, err
}

// AppRequest is what an app asks of its server.
type AppRequest struct {
	Method string    `json:"method"`
	Params wire.JSON `json:"params"`
	// Approved says that a person has allowed this tool call.
	Approved bool `json:"approved"`
}

// AppAnswer has a Result or an Error for the app, or else says that nothing was sent.
type AppAnswer struct {
	Result wire.JSON      `json:"result,omitempty"`
	Error  *wire.RPCError `json:"error,omitempty"`
	// NeedsApproval says that the tool is not read-only. The request may be made again once a person allows it.
	NeedsApproval bool        `json:"needs_approval,omitempty"`
	Effect        wire.Effect `json:"effect,omitempty"`
}

// appLists are the lists that an app may ask for.
var appLists = []wire.Surface{wire.Resources, wire.Templates, wire.Prompts}

// AnswerApp carries out an app's request as any other operation of the target. Ending ctx cancels it.
func (t *Target) AnswerApp(ctx context.Context, request AppRequest) AppAnswer {
	op := opOf(request.Method)
	switch op {
	case OpCallTool:
		return t.callForApp(ctx, request)
	case OpReadResource:
		return t.invokeForApp(ctx, op, request.Params)
	}
	surface, isList := wire.SurfaceListedBy(request.Method)
	if !isList || !slices.Contains(appLists, surface) {
		return appError(wire.CodeMethodNotFound, fmt.Errorf("an app cannot send %q", request.Method))
	}
	answer, err := t.Run(ctx, "", op, wire.EmptyObject)
	if err != nil {
		return appError(wire.CodeInternalError, err)
	}
	return AppAnswer{Result: answer.With("sizes", "")}
}

func (t *Target) callForApp(ctx context.Context, request AppRequest) AppAnswer {
	name := request.Params.Get("name").Str()
	definition, err := t.Lookup(ctx, wire.Tools, name)
	if err != nil {
		return appError(wire.CodeInternalError, err)
	}
	if definition.Item == "" {
		return appError(wire.CodeInvalidParams, fmt.Errorf("an app can call only a tool that the server lists, and %q is not one", name))
	}
	if !apps.MayCall(definition.Item) {
		return appError(wire.CodeInvalidParams, fmt.Errorf(`the visibility of the tool %q does not include "app"`, name))
	}
	// A replay changes nothing, whatever the tool.
	effect := wire.EffectOf(definition.Item)
	if effect != wire.ReadOnly && !request.Approved && !t.replays {
		return AppAnswer{NeedsApproval: true, Effect: effect}
	}
	return t.invokeForApp(ctx, OpCallTool, request.Params)
}

func (t *Target) invokeForApp(ctx context.Context, op string, params wire.JSON) AppAnswer {
	if err := checkParams(op, params); err != nil {
		return appError(wire.CodeInvalidParams, err)
	}
	ctx, started := t.beginRun(ctx, "", op, params)
	outcome := t.masking.apply(t.invoke(ctx, started, params))
	if outcome.Error != nil {
		return appError(wire.CodeInternalError, outcome.Err())
	}
	return AppAnswer{Result: outcome.Result}
}

// appError passes on a server's own error as it came, and gives any other the code.
func appError(code int64, err error) AppAnswer {
	if refusal, ok := errors.AsType[*wire.RPCError](err); ok {
		return AppAnswer{Error: refusal}
	}
	return AppAnswer{Error: &wire.RPCError{Code: code, Message: err.Error()}}
}
