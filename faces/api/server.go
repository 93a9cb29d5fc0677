// Package api is the HTTP face: the routes, the websocket and the page. Host and
// Origin are for the guard that serve adds to check, in front of it.
package api

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/push"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/web"
)

// Options say what is served, and to whom.
type Options struct {
	Hub *service.Hub
	// Library, if set, is served under /review. Someone else watches its store.
	Library *library.Library
	// Access names the users. Without it, whoever has Token is an admin.
	Access access.File
	Token  string
	// SignOnSecret is the client secret for the provider that the access file names, if there is one.
	SignOnSecret string
	// TargetsOff refuses every route of a target.
	TargetsOff bool
	// Defaults are the general settings of an added target that does not have its own.
	Defaults target.Spec
}

type server struct {
	Options
	// life outlasts a request, for a connection that one only starts.
	life     context.Context
	receiver *push.Receiver // nil without a library
	signOn   *access.SignOn // nil without a library and an access file
}

// contentPolicy lets the page load its own files, show media that it holds and frame an app's sandbox, and nothing else.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob: data:; " +
	"media-src blob: data:; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// New returns the handler of the API and the page.
func New(ctx context.Context, options Options) http.Handler {
	s := &server{Options: options, life: ctx}
	if s.Library != nil {
		s.receiver = push.NewReceiver(s.Library)
	}
	if s.Library != nil && s.Access != "" {
		s.signOn = &access.SignOn{File: s.Access, Sessions: s.Library, Secret: s.SignOnSecret}
	}
	mux := http.NewServeMux()
	s.handleSignOn(mux)
	methods := map[string][]string{}
	for _, route := range append(s.routes(), s.pushRoutes()...) {
		mux.Handle(route.method+" "+route.pattern, s.guarded(route.role, s.handlerOf(route)))
		methods[route.pattern] = append(methods[route.pattern], route.method)
	}
	for pattern, allowed := range methods {
		mux.Handle(pattern, s.guarded(access.Viewer, wrongMethod(strings.Join(allowed, ", "))))
	}
	mux.Handle("/api/", s.guarded(access.Viewer, func(_ http.ResponseWriter, r *http.Request) error {
		return service.NotFound("there is no route %s", r.URL.Path)
	}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.HandleFunc("GET /app-sandbox", serveSandbox)
	mux.HandleFunc("GET /{$}", servePage)
	mux.HandleFunc("GET /{file}", servePage)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func servePage(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, web.Files, path.Join("dist", r.PathValue("file")))
}

func wrongMethod(allowed string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Allow", allowed)
		return &statusError{http.StatusMethodNotAllowed, "method_not_allowed", r.URL.Path + " takes " + allowed}
	}
}
