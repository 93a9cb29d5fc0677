package api

import (
	"context"
	"net/http"

	"mcpg/session/service"
)

// resend carries on if its caller leaves, as a page that is reloaded does. Cancelling the running call ends it.
func resend(t *service.Target, r *http.Request) (service.Resent, error) {
	request, err := decode[service.Resending](r)
	if err != nil {
		return service.Resent{}, err
	}
	return t.Resend(context.WithoutCancel(r.Context()), request)
}
