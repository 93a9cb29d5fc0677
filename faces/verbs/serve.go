package verbs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"mcpg/faces/api"
	"mcpg/session"
	"mcpg/session/guard"
	"mcpg/target/wire"
)

type serveFlags struct {
	*hubFlags
	bind, token string
	hosts       []string
	open, demo  bool
}

func (a *app) serveCommand() *cobra.Command {
	f := &serveFlags{}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Work with servers and recordings in a browser",
		Long: `Serve the page and its HTTP API until Ctrl-C, and print their address with a token.
Whoever has the token can start programs as you. More targets can be added on the page;
--bearer, --header, --env, --cwd and --ca-cert apply only to those given with --target.`,
		Example: `  mcpg inspector serve --demo --open
  mcpg inspector serve --target 'stdio:node server.js' --target recording:session.jsonl
  mcpg inspector serve --target config:.vscode/mcp.json`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), f) },
	}
	cmd.Flags().BoolVar(&f.open, "open", false, "open the page in the browser")
	cmd.Flags().BoolVar(&f.demo, "demo", false, "add the built-in demo server")
	cmd.Flags().StringVar(&f.bind, "bind", "127.0.0.1:7846", "listen on `ADDR`; port 0 takes any free one")
	cmd.Flags().StringArrayVar(&f.hosts, "allow-host", nil, "also answer to this host `NAME`")
	cmd.Flags().StringVar(&f.token, "session-token", "", "require this `TOKEN` in place of a random one")
	f.hubFlags = addHubFlags(cmd)
	return cmd
}

func (a *app) serve(ctx context.Context, f *serveFlags) (err error) {
	if strings.ContainsFunc(f.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("--session-token must be printable ASCII without spaces, to fit in a header")
	}
	listener, err := guard.Listen(f.bind)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // serving closes it too
	if f.demo {
		f.targets = append(f.targets, `{"name":"demo","demo":true}`)
	}
	hub, err := a.openHub(ctx, f.hubFlags, func(*session.Options) {})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, hub.Close()) }()

	options := api.Options{Hub: hub, Token: cmp.Or(f.token, rand.Text()), ProtocolVersion: f.version, TimeoutMs: f.timeoutMs}
	address := guard.URL(listener) + "/?token=" + url.QueryEscape(options.Token)
	if !guard.IsLoopback(listener) {
		a.console.warn("other machines can reach this address, over plain HTTP; whoever has the token can start programs as you")
	}
	fmt.Fprintln(a.Err, address)
	if a.json {
		fmt.Fprintln(a.Out, wire.EmptyObject.With("url", wire.Quote(address)))
	}
	if f.open {
		go a.openBrowser(address)
	}
	return guard.Serve(ctx, listener, f.hosts, api.New(ctx, options))
}

func (a *app) openBrowser(address string) {
	browser.Stdout, browser.Stderr = nil, nil
	if err := browser.OpenURL(address); err != nil {
		a.console.warn("no browser could be started; open the address above in one")
	}
}
