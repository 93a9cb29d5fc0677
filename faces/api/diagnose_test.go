package api

import (
	"net/http"
	"testing"

	"mcpg/testdata/protected"
)

func TestDiagnoseAndSignIn(t *testing.T) {
	server, c := protected.Start(t), start(t)
	c.ok("POST", "/api/v1/targets", `{"name":"shop","url":"`+server.URL+`"}`)
	c.send("POST", "/api/v1/targets/shop/connect", "")
	view := c.ok("GET", "/api/v1/targets/shop", "")
	if !view.Get("sign_in", "needed").Bool() {
		t.Errorf("got %s", view)
	}
	for _, path := range []string{"diagnose", "sign-in"} {
		status, _ := c.send("GET", "/api/ui/targets/shop/"+path, "")
		if status != http.StatusMethodNotAllowed {
			t.Errorf("GET %s: %d", path, status)
		}
	}
	got := c.ok("POST", "/api/ui/targets/shop/diagnose", "")
	if got.Get("auth", "issuer").Str() != server.Issuer || got.Get("checks_error", "code").Str() != "auth_required" {
		t.Errorf("got %s", got)
	}
	protected.Browse(c.ok("POST", "/api/ui/targets/shop/sign-in", `{"scope":"read write"}`).Get("url").Str())
	// A paste is turned away only once the sign-in has ended.
	status, _ := c.send("POST", "/api/ui/targets/shop/sign-in/paste", `{"url":"late"}`)
	if status != http.StatusNotFound {
		t.Errorf("a late paste: %d", status)
	}
	c.ok("POST", "/api/v1/targets/shop/ops/tools.call", `{"name":"write"}`)
}
