package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/target/wire"
)

var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func invalidParams(message string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
}

// conform does what the specification recommends and the SDK leaves out: it
// refuses an unknown log level, and gives the older era its code for a missing resource.
func conform(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		level, asked := levelOf(method, request)
		if asked && !slices.Contains(logLevels, level) {
			return nil, invalidParams(fmt.Sprintf("there is no log level %q", level))
		}
		result, err := next(ctx, method, request)
		read, ok := request.(*mcp.ReadResourceRequest)
		if ok && !wire.IsModern(read.ProtocolVersion()) {
			refusal, ok := errors.AsType[*jsonrpc.Error](err)
			if ok && refusal.Code == jsonrpc.CodeInvalidParams {
				const resourceNotFound = -32002
				return nil, &jsonrpc.Error{Code: resourceNotFound, Message: refusal.Message, Data: refusal.Data}
			}
		}
		return result, err
	}
}

func levelOf(method string, request mcp.Request) (level string, asked bool) {
	params := wire.Marshal(request.GetParams())
	named := params.Get("_meta", wire.MetaLogLevel)
	if method == "logging/setLevel" {
		named = params.Get("level")
	}
	return named.Text(), named.Present()
}
