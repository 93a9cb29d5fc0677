package service_test

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/testdata/protected"
)

// refusedBy returns a target whose connection the server has just refused.
func refusedBy(t *testing.T, spec target.Spec) (*service.Hub, *service.Target) {
	hub, _ := connectedDemo(t)
	added, err := hub.Add(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	if err := added.Connect(t.Context()); !fault.Is(err, fault.AuthRequired) {
		t.Fatalf("connecting gave %v", err)
	}
	return hub, added
}

func viewOnce(hub *service.Hub, of *service.Target, holds func(service.View) bool) service.View {
	for {
		changed := hub.Changed()
		if view := of.View(); holds(view) {
			return view
		}
		<-changed
	}
}

func startSignIn(t *testing.T, to *service.Target) string {
	t.Helper()
	address, err := to.StartSignIn(t.Context(), service.SignInRequest{})
	if err != nil || to.View().SignIn.URL != address {
		t.Fatalf("got %q, %v, and the view has %+v", address, err, to.View().SignIn)
	}
	return address
}

func signedIn(times int) func(service.View) bool {
	return func(view service.View) bool {
		return view.SignIn == service.SignInView{Possible: true, Completed: times} && view.Session.State == session.Ready
	}
}

func TestSignInConnectsAndStepsUp(t *testing.T) {
	server := protected.Start(t)
	hub, shop := refusedBy(t, target.Spec{URL: server.URL})
	if !shop.View().SignIn.Needed {
		t.Error("no sign-in is offered")
	}
	if got := shop.Diagnose(t.Context()); got.ChecksError.Code != fault.AuthRequired || !got.Auth.Protected || server.Count("/register") != 0 {
		t.Errorf("got %+v", got)
	}
	protected.Browse(startSignIn(t, shop))
	viewOnce(hub, shop, signedIn(1))

	_, err := shop.Run(t.Context(), "", "tools.call", `{"name":"write"}`)
	if err == nil || !shop.View().SignIn.Needed {
		t.Errorf("got %v, and %+v", err, shop.View().SignIn)
	}
	protected.Browse(startSignIn(t, shop))
	viewOnce(hub, shop, signedIn(2))
	if result, err := shop.Run(t.Context(), "", "tools.call", `{"name":"write"}`); !strings.Contains(string(result), "may read write") {
		t.Errorf("got %s, %v", result, err)
	}

	got := shop.Diagnose(t.Context())
	if got.ChecksError != nil || got.Checks.Passed == 0 || got.Auth.Login == nil || len(got.Positions) == 0 {
		t.Fatalf("got %+v", got)
	}
	for seq, position := range got.Positions {
		frame, _, err := shop.Frame(position)
		if err != nil || frame.Seq != seq {
			t.Errorf("frame %d is not at %d: %v", seq, position, err)
		}
	}
}

func TestSignInByPasting(t *testing.T) {
	hub, shop := refusedBy(t, target.Spec{URL: protected.Start(t).URL})
	startSignIn(t, shop) // the next takes its place
	elsewhere := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := elsewhere.Get(startSignIn(t, shop))
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.Copy(io.Discard, response.Body)
	if err := errors.Join(err, response.Body.Close(), shop.PasteSignIn("oops"), shop.PasteSignIn(response.Header.Get("Location"))); err != nil {
		t.Fatal(err)
	}
	view := viewOnce(hub, shop, signedIn(1))
	if len(view.Warnings) > 0 || !strings.Contains(view.EarlierWarnings[0].Text, "holds no code") {
		t.Errorf("got %v, and before that %v", view.Warnings, view.EarlierWarnings)
	}
	if err := shop.PasteSignIn("again"); !errors.Is(err, service.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestSignInThatFailsOrIsGivenUp(t *testing.T) {
	server := protected.Start(t, func(s *protected.Server) { s.Answer = func(answer url.Values) { answer.Set("error", "access_denied") } })
	hub, shop := refusedBy(t, target.Spec{URL: server.URL})
	protected.Browse(startSignIn(t, shop))
	failed := viewOnce(hub, shop, func(view service.View) bool { return view.SignIn.URL == "" }).SignIn
	if !failed.Needed || !strings.Contains(failed.Error.Message, "access_denied") {
		t.Errorf("got %+v", failed)
	}
	startSignIn(t, shop)
	shop.CancelSignIn()
	if shop.View().SignIn != (service.SignInView{Possible: true, Needed: true, Reason: shop.View().Session.Error.Message}) {
		t.Errorf("got %+v", shop.View().SignIn)
	}
}

func TestSignInIsNotOfferedWhereItCannotHelp(t *testing.T) {
	hub, shop := refusedBy(t, target.Spec{URL: protected.Start(t).URL, Bearer: "a-wrong-one"})
	if shop.View().SignIn.Needed {
		t.Error("a sign-in is offered, though the bearer would take its place")
	}
	_, err := hub.Targets()[0].StartSignIn(t.Context(), service.SignInRequest{})
	if err == nil || !strings.Contains(err.Error(), "only an HTTP target") {
		t.Errorf("got %v", err)
	}
}
