package client_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"mcpg/faces/api"
	"mcpg/faces/client"
	"mcpg/target/base/fault"
)

func TestAttachSaysWhyItCannot(t *testing.T) {
	serve := httptest.NewServer(api.New(t.Context(), api.Options{Hub: newHub(t), Token: "t"}))
	defer serve.Close()
	var reached atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer elsewhere.Close()
	redirect := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer redirect.Close()
	hangUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangUp.Close()
	for address, want := range map[string]fault.Code{
		serve.URL:                        fault.Usage,
		serve.URL + "/?token=hunter2":    fault.AuthRequired,
		redirect.URL + "/?token=hunter2": fault.HTTP,
		hangUp.URL + "/?token=hunter2":   fault.Unreachable,
	} {
		_, err := client.Attach(t.Context(), address)
		if !fault.Is(err, want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s without the token", address, err, want)
		}
	}
	if reached.Load() {
		t.Error("a redirect was followed")
	}
}
