package verbs

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcpg/faces/api"
	"mcpg/faces/display"
	"mcpg/faces/showcase"
	"mcpg/session"
	"mcpg/session/proxy/guard"
	"mcpg/session/review/access"
	"mcpg/target"
	"mcpg/target/wire"
)

type serveFlags struct {
	*hubFlags
	bind, token     string
	hosts           []string
	open, demo      bool
	library, access string
	tlsCert, tlsKey string
	notify          notifyFlags
	store           storeFlags
}

func (a *app) serveCommand() *cobra.Command {
	f := &serveFlags{}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Work with servers and recordings in a browser",
		Long: `Serve the page and its HTTP API until Ctrl-C, and print their address with a token.
Whoever has the token can start programs as you. More targets can be added on the page;
--bearer, --header, --env and --cwd apply only to those given with --target.

With --library the page also reviews a folder of recordings, or a PostgreSQL database that any
number of serves can share. With --access each user signs in with a token of their own, and only
admins can work with targets.`,
		Example: `  mcpg inspector serve --demo --open
  mcpg inspector serve --target 'stdio:node server.js' --target recording:session.jsonl
  mcpg inspector serve --target config:.vscode/mcp.json
  mcpg inspector serve --library sessions --access users.yaml
  mcpg inspector serve --library postgres://mcpg@db.example.com/mcpg --access users.yaml --retain 90d`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), f) },
	}
	cmd.Flags().BoolVar(&f.open, "open", false, "open the page in the browser")
	cmd.Flags().BoolVar(&f.demo, "demo", false, "add the built-in demo server, and a library of sample agents run against it")
	cmd.Flags().StringVar(&f.library, "library", "", "review the recordings in `DIR`, or in the database at a postgres:// URL")
	f.store.add(cmd)
	cmd.Flags().StringVar(&f.access, "access", "", "take users and roles from `FILE`, in place of one token")
	cmd.Flags().StringVar(&f.tlsCert, "tls-cert", "", "serve HTTPS with the PEM certificate in `FILE`")
	cmd.Flags().StringVar(&f.tlsKey, "tls-key", "", "the certificate's PEM private key `FILE`")
	cmd.Flags().StringVar(&f.bind, "bind", "127.0.0.1:7846", "listen on `ADDR`; port 0 takes any free one")
	addRepeatedFlag(cmd.Flags(), &f.hosts, "allow-host", "also answer to this host `NAME`")
	cmd.Flags().StringVar(&f.token, "session-token", "", "require this `TOKEN` in place of a random one")
	f.notify.add(cmd)
	f.hubFlags = addHubFlags(cmd)
	return cmd
}

func (f *serveFlags) validate() error {
	for _, name := range []string{"library", "access", "tls-cert", "tls-key"} {
		// An unset variable in a script must not turn a guard off.
		flag := f.set.Lookup(name)
		if flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a path", name)
		}
	}
	if err := f.validateStore(); err != nil {
		return err
	}
	switch {
	case strings.ContainsFunc(f.token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("--session-token must be printable ASCII without spaces, to fit in a header")
	case (f.tlsCert == "") != (f.tlsKey == ""):
		return errors.New("--tls-cert and --tls-key go together; give both")
	case f.access == "":
		return nil
	case f.token != "":
		return errors.New("with --access each user has a token of their own, so leave out --session-token")
	}
	users, err := access.File(f.access).Users()
	if err != nil {
		return err
	}
	provider, err := access.File(f.access).OIDC()
	switch {
	case err != nil:
		return err
	case provider == nil && len(users) == 0:
		return fmt.Errorf("%s has no users; add one with mcpg inspector user add", f.access)
	case provider != nil && f.library == "" && !f.demo:
		return errors.New("single sign-on keeps its sessions in the library; add --library")
	}
	return nil
}

// listen returns the listener, and its URL. The names in a certificate become allowed hosts.
func (f *serveFlags) listen() (net.Listener, string, error) {
	publicHost, err := f.notify.publicHost()
	if err != nil {
		return nil, "", err
	}
	if publicHost != "" {
		f.hosts = append(f.hosts, publicHost)
	}
	listener, err := guard.Listen(f.bind)
	if err != nil {
		return nil, "", err
	}
	if f.tlsCert == "" {
		return listener, guard.URL(listener), nil
	}
	pair, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err), listener.Close())
	}
	f.hosts = append(f.hosts, pair.Leaf.DNSNames...)
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{pair}}), strings.Replace(guard.URL(listener), "http", "https", 1), nil
}

func (a *app) serve(ctx context.Context, f *serveFlags) (err error) {
	if err := f.validate(); err != nil {
		return err
	}
	listener, address, err := f.listen()
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // serving closes it too
	// No server that is started from here may inherit the secret.
	signOnSecret := os.Getenv(access.SecretVariable)
	if err := os.Unsetenv(access.SecretVariable); err != nil {
		return err
	}
	if f.demo {
		f.targets = append(f.targets, `{"name":"demo","demo":true}`)
	}
	hub, err := a.openHub(ctx, f.hubFlags, func(options *session.Options) { options.ShowsApps = true })
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, hub.Close()) }()
	options := api.Options{Hub: hub, Access: access.File(f.access), Defaults: target.Spec{CACert: f.caCert, ProtocolVersion: f.version, TimeoutMs: f.timeoutMs, WaitMs: f.wait.Milliseconds()}}
	options.SignOnSecret = signOnSecret
	options.TargetsOff = !f.store.allowTargets

	if f.demo && f.library == "" {
		show, failure := showcase.Start(ctx)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, show.Close()) }()
		f.library = show.Dir
	}
	if f.library != "" {
		var stop func() error
		options.Library, stop, err = a.serveLibrary(ctx, f)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	if f.set.Changed("notify") {
		stop, err := a.startNotifying(ctx, f.notify, options.Library, address)
		if err != nil {
			return err
		}
		defer stop()
	}

	address += "/"
	if f.access == "" {
		options.Token = cmp.Or(f.token, rand.Text())
		address += "?token=" + url.QueryEscape(options.Token)
	}
	if !guard.IsLoopback(listener) && f.tlsCert == "" {
		risk := "whoever has an admin's token can start programs as you"
		if options.TargetsOff {
			risk = "tokens and recordings travel unencrypted, unless a proxy in front adds TLS"
		}
		a.console.warn("other machines can reach this address, over plain HTTP; " + risk)
	}
	a.console.line(address)
	if a.json {
		fmt.Fprintln(a.Out, wire.EmptyObject.With("url", wire.Quote(address)))
	}
	if f.open {
		go a.openBrowser(address)
	}
	return guard.Serve(ctx, listener, f.hosts, api.New(ctx, options))
}

func (a *app) openBrowser(address string) {
	if err := display.OpenURL(address); err != nil {
		a.console.warn("no browser could be started; open the address above in one")
	}
}
