package verbs

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target/oauth"
	"mcpg/target/wire"
)

const (
	clientIDVariable     = "MCPG_INSPECTOR_CLIENT_ID"
	clientSecretVariable = "MCPG_INSPECTOR_CLIENT_SECRET"
	clientKeyVariable    = "MCPG_INSPECTOR_CLIENT_KEY"
)

func (a *app) loginCommand() *cobra.Command {
	var request oauth.Request
	var scopes []string
	var resource string
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "login TARGET",
		Short: "Sign in to a server with OAuth",
		Long: `Sign in with a browser, or as a machine with --client-credentials, and save the tokens.
From then on every verb uses and refreshes them, unless given a bearer or an Authorization header.
Without --client-id or --client-metadata-url, the last login's client is used, or one is registered.
--assume-pkce, --resource and --expect-issuer are for issuers that depart from the specification, and are kept with the login.`,
		Example: `  mcpg inspector login https://example.com/mcp
  mcpg inspector login https://example.com/mcp --client-id my-app --redirect-uri http://localhost:8976/callback
  ` + clientSecretVariable + `=… mcpg inspector login https://example.com/mcp --client-credentials --client-id ci`,
		Args: takes(1, 1),
	}
	set := cmd.Flags()
	set.BoolVar(&noBrowser, "no-browser", false, "only print the URL to open; the address that it leads back to can be pasted")
	addRepeatedFlag(set, &scopes, "scope", "ask for exactly these `SCOPES`, in place of those that the server names")
	set.BoolVar(&request.ClientCredentials, "client-credentials", false, "sign in as the client itself, with no person")
	set.StringVar(&request.ClientID, "client-id", "", "the `ID` of a client registered beforehand (default $"+clientIDVariable+")")
	set.StringVar(&request.ClientSecret, "client-secret", "", "its `SECRET`; ps shows flags, so prefer $"+clientSecretVariable)
	set.StringVar(&request.KeyFile, "client-key", "", "its private key, as a PEM `FILE` (default: the PEM in $"+clientKeyVariable+")")
	set.StringVar(&request.KeyID, "client-key-id", "", "the `KID` that the issuer knows that key by")
	set.StringVar(&request.MetadataURL, "client-metadata-url", "", "the `URL` of a client metadata document")
	set.StringVar(&request.RedirectURI, "redirect-uri", "", "the loopback `URL` that the client is registered with (default: a free port)")
	set.BoolVar(&request.AssumePKCE, "assume-pkce", false, "sign in with S256 though the issuer's metadata lists no PKCE method")
	set.StringVar(&resource, "resource", "", "ask for tokens for this `URI`, in place of the server's own; '' names none")
	set.StringVar(&request.ExpectIssuer, "expect-issuer", "", "accept metadata that names this `URL` as its issuer, in place of the one looked up")
	return a.connected(cmd, oneShot{
		quiet: true, unconnected: true, aboutLogin: true,
		prepare: func(_ []string, options *session.Options) error {
			options.SignIn = nil
			request.Scopes = strings.Fields(strings.Join(scopes, " "))
			request.ClientID = cmp.Or(request.ClientID, os.Getenv(clientIDVariable))
			if request.ClientID != "" && request.ClientSecret == "" && request.KeyFile == "" {
				request.ClientSecret = strings.TrimSpace(os.Getenv(clientSecretVariable))
				request.Key = os.Getenv(clientKeyVariable)
			}
			if set.Changed("resource") {
				request.Resource = &resource
			}
			return request.Validate()
		},
		work: func(ctx context.Context, s *session.Session, _ []string) error {
			request.Visit = a.openSignIn
			if noBrowser {
				pasted := make(chan string)
				request.Pasted = pasted
				request.Visit = func(address string) { a.pasteSignIn(ctx, address, pasted) }
			}
			return a.login(ctx, s, request)
		},
	})
}

func (a *app) login(ctx context.Context, s *session.Session, request oauth.Request) error {
	summary, err := s.Login(ctx, request)
	if err != nil {
		return err
	}
	if err := s.Connect(ctx); err != nil {
		return fmt.Errorf("%s issued a token, which is saved, but %w", summary.Issuer, err)
	}
	return a.print(wire.EmptyObject.With("login", wire.Marshal(summary)), func(out screen) string {
		return "Signed in to " + display.Line(s.Description().URL) + "\n" + describeLogin(out, summary)
	})
}

func (a *app) showSignIn(address string) {
	a.console.line("To sign in, open:\n\n  " + display.Line(address) + "\n")
}

func (a *app) openSignIn(address string) {
	a.showSignIn(address)
	if err := display.OpenURL(address); err != nil {
		a.console.note("No browser could be started. If yours is on another machine, use login --no-browser.")
	}
}

func (a *app) pasteSignIn(ctx context.Context, address string, pasted chan<- string) {
	a.showSignIn(address)
	a.console.note("If the browser is on another machine, it ends at a page that cannot load: paste that page's address here.")
	lines := bufio.NewScanner(a.In)
	for lines.Scan() {
		select {
		case pasted <- lines.Text():
		case <-ctx.Done():
			return
		}
	}
}

func describeLogin(out screen, login oauth.Summary) string {
	expiry := "not stated"
	if !login.ExpiresAt.IsZero() {
		expiry = login.ExpiresAt.Local().Format(time.DateTime)
	}
	if login.Refreshable {
		expiry += "; renewed automatically"
	}
	text := out.paint(bold, "Issuer   ") + display.Line(login.Issuer) + "\n" +
		out.paint(bold, "Client   ") + display.Line(login.ClientID) + "\n" +
		out.paint(bold, "Scopes   ") + display.Line(cmp.Or(strings.Join(login.Scopes, " "), "the issuer's default")) + "\n" +
		out.paint(bold, "Expires  ") + expiry
	if login.Choices != (oauth.Choices{}) {
		text += "\n" + out.paint(bold, "Choices  ") + display.Line(login.Choices.Flags())
	}
	return text
}
