package api

import (
	"net/http"

	"mcpg/session/browse"
)

func diagnose(t *browse.Target, r *http.Request) (browse.Diagnosis, error) {
	return t.Diagnose(r.Context()), nil
}

func lastDiagnosis(t *browse.Target, _ *http.Request) (*browse.Diagnosis, error) {
	return t.LastDiagnosis(), nil
}

// Visit is an address in a sign-in: the one to open, or the one that the browser ended at.
type Visit struct {
	URL string `json:"url"`
}

func startSignIn(t *browse.Target, r *http.Request) (visit Visit, err error) {
	request, err := decode[browse.SignInRequest](r)
	if err == nil {
		visit.URL, err = t.StartSignIn(r.Context(), request)
	}
	return visit, err
}

func pasteSignIn(t *browse.Target, r *http.Request) (struct{}, error) {
	ended, err := decode[Visit](r)
	if err == nil {
		err = t.PasteSignIn(ended.URL)
	}
	return struct{}{}, err
}

func cancelSignIn(t *browse.Target, _ *http.Request) (struct{}, error) {
	t.CancelSignIn()
	return struct{}{}, nil
}
