package tui

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"mcpg/testdata/protected"
)

func TestDiagnoseLeadsToTheOffendingFrame(t *testing.T) {
	bothWays(t, []string{depot}, func(d *driver) {
		d.press("0 enter")
		d.see("fail  valid-messages")
		d.press("p")
		d.see("─ Wire", "Violation", "depot 1.4 is starting")
	})
}

// refused adds a protected server, and waits for its 401.
func (d *driver) refused(edits ...func(*protected.Server)) {
	d.press("a " + protected.Start(d.t, edits...).URL + " enter")
	d.see("Press enter to sign in here")
}

// signInURL reads the URL off the screen, as a person's mouse would.
func (d *driver) signInURL() string {
	d.see("Open this in a browser")
	return strings.ReplaceAll(strings.Split(d.screen(), "\n\n")[1], "\n", "")
}

func TestSignInIsOfferedOnARefusal(t *testing.T) {
	bothWays(t, nil, func(d *driver) {
		d.refused()
		d.press("enter")
		protected.Browse(d.signInURL())
		d.see("● ready", "whoami")

		d.press("/ write enter enter enter")
		d.see("I signs in")
		d.press("I")
		protected.Browse(d.signInURL())
		d.see("Signed in")
		d.press(".")
		d.see("may read write")
		d.press("0 enter")
		d.resize(200, 60)
		d.see("The server takes OAuth tokens", "accepts the saved login")
	})
}

func TestSignInFromAnotherMachine(t *testing.T) {
	bothWays(t, nil, func(d *driver) {
		d.refused()
		d.press("0 enter")
		d.see("fail  checks", "pass    challenge")
		d.press("s")
		elsewhere := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		response := must(elsewhere.Get(d.signInURL()))(d.t)
		succeed(d.t, response.Body.Close())
		d.press("enter oops enter")
		d.see("holds no code")
		d.feed(tea.PasteMsg{Content: response.Header.Get("Location") + "\n"})
		d.press("enter")
		d.see("● ready", "Press enter to check")
	})
}

func TestSignInThatIsDeniedOrGivenUp(t *testing.T) {
	bothWays(t, nil, func(d *driver) {
		d.refused(func(s *protected.Server) { s.Answer = func(answer url.Values) { answer.Set("error", "access_denied") } })
		d.press("I")
		protected.Browse(d.signInURL())
		d.see("access_denied")
		d.press("C " + protected.ClientID + " enter")
		d.until("the client's own URL", func() bool { return strings.Contains(d.app.current.view.SignIn.URL, "client_id=ci&") })
		d.press("esc")
		d.see("Press enter to sign in here")
		d.press("0")
		d.see("Press enter to check")
	})
}
