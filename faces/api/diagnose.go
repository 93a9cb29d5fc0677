package api

import (
	"net/http"

	"mcpg/session/service"
)

func diagnose(t *service.Target, r *http.Request) (service.Diagnosis, error) {
	return t.Diagnose(r.Context()), nil
}

func lastDiagnosis(t *service.Target, _ *http.Request) (*service.Diagnosis, error) {
	return t.LastDiagnosis(), nil
}

// Visit is an address in a sign-in: the one to open, or the one that the browser ended at.
type Visit struct {
	URL string `json:"url"`
}

func startSignIn(t *service.Target, r *http.Request) (visit Visit, err error) {
	request, err := decode[service.SignInRequest](r)
	if err == nil {
		visit.URL, err = t.StartSignIn(r.Context(), request)
	}
	return visit, err
}

func pasteSignIn(t *service.Target, r *http.Request) (struct{}, error) {
	ended, err := decode[Visit](r)
	if err == nil {
		err = t.PasteSignIn(ended.URL)
	}
	return struct{}{}, err
}

func cancelSignIn(t *service.Target, _ *http.Request) (struct{}, error) {
	t.CancelSignIn()
	return struct{}{}, nil
}
