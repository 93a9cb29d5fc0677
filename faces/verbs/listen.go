package verbs

import (
	"context"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"mcpg/session/proxy/guard"
)

// listenFlags are the flags of a verb that can serve MCP over HTTP.
type listenFlags struct {
	address string
	hosts   []string
}

func (f *listenFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "listen", "", "serve HTTP on `ADDR`: HOST:PORT, or a port on loopback")
	addRepeatedFlag(cmd.Flags(), &f.hosts, "allow-host", "also accept requests addressed to this host `NAME`")
}

// serveMCP says where it listens, and serves until ctx ends.
func (a *app) serveMCP(ctx context.Context, listener net.Listener, f listenFlags, doing, path string, handler http.Handler) error {
	a.console.line(doing + " at " + guard.URL(listener) + path)
	if !guard.IsLoopback(listener) {
		a.console.warn("other machines can reach " + listener.Addr().String() + ", and it asks for no credential of its own")
	}
	return guard.Serve(ctx, listener, f.hosts, handler)
}
