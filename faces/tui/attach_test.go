package tui

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"mcpg/faces/api"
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
	d := driveServe(t, server.URL+"?token=t")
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
	d.see("▷ replay  depot", "Find a parcel")
}
