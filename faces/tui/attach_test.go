package tui

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"mcpg/faces/api"
	"mcpg/target/base/fault"
)

func TestAttachReconnectsToARestartedServe(t *testing.T) {
	type life struct {
		ctx     context.Context
		handler http.Handler
	}
	var current atomic.Pointer[life]
	start := func(target string) context.CancelFunc {
		ctx, stop := context.WithCancel(t.Context())
		current.Store(&life{ctx, api.New(ctx, api.Options{Hub: newHub(t, target), Token: "t"})})
		return stop
	}
	stop := start("demo")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if serve := current.Load(); serve.ctx.Err() != nil {
			http.Error(w, "down", http.StatusBadGateway)
		} else {
			serve.handler.ServeHTTP(w, r.WithContext(serve.ctx))
		}
	}))
	t.Cleanup(server.Close)
	d := drive(t, must(Attach(t.Context(), server.URL+"?token=t"))(t))
	d.see("search_products")
	d.press("/ search enter enter kettle enter")
	d.see("✓ ok")
	stop()
	d.see("reconnecting", "search_products")
	stop = start("demo")
	d.see("● ready", "kettle")
	d.press("enter ^u grinder enter")
	d.see("Hand grinder")
	stop()
	d.see("reconnecting")
	defer start(depot)()
	d.see("● ready  depot", "Find a parcel")
}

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
		if _, err := Attach(t.Context(), address); !fault.Is(err, want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s without the token", address, err, want)
		}
	}
	if reached.Load() {
		t.Error("a redirect was followed")
	}
}
