package session

import (
	"context"

	"mcpg/target/wire"
)

type tokenHookKey struct{}

// WithTokenHook returns a context under which a tool call, resource read or prompt get passes its
// progress token to hook before it is sent. The token is unique in the session, so it identifies the call in the log.
func WithTokenHook(ctx context.Context, hook func(token wire.JSON)) context.Context {
	return context.WithValue(ctx, tokenHookKey{}, hook)
}

func reportToken(ctx context.Context, token wire.JSON) {
	if hook, ok := ctx.Value(tokenHookKey{}).(func(wire.JSON)); ok {
		hook(token)
	}
}
