package api

import (
	"fmt"
	"net/http"

	"mcpg/session/apps"
	"mcpg/session/service"
	"mcpg/web"
)

// readApp takes ?tool=NAME.
func readApp(t *service.Target, r *http.Request) (apps.App, error) {
	return t.App(r.Context(), r.URL.Query().Get("tool"), r.Host)
}

func answerApp(t *service.Target, r *http.Request) (service.AppAnswer, error) {
	request, err := decode[service.AppRequest](r)
	if err != nil {
		return service.AppAnswer{}, err
	}
	return t.AnswerApp(r.Context(), request), nil
}

// serveSandbox serves the empty document that the page puts an app into. It takes ?connect=, ?resource=,
// ?frame= and ?baseUri= for each allowed domain. It holds nothing and wants no token, so none is ever near an app.
// Its policy gives it an origin of its own, which needs no second port, name or certificate.
func serveSandbox(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	allowed := map[apps.Use][]string{}
	for _, use := range apps.Uses {
		allowed[use] = query[string(use)]
	}
	policy, err := apps.NewPolicy(allowed, r.Host)
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Security-Policy", policy.Content)
	w.Header().Set("Connection-Allowlist", policy.Connections)
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, "<!doctype html><title>App</title><script type=module>%s</script>", web.Sandbox)
}
