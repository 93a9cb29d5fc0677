package api

import (
	"net/http"

	"mcpg/session/review/library"
	"mcpg/session/service"
)

// These routes of a library's session depend on an earlier request, which another replica may have taken.

func maskSession(reader library.Reader, r *http.Request) (service.View, error) {
	if _, err := sessionRow(reader, r); err != nil {
		return service.View{}, err
	}
	patterns, err := patternsOf(r)
	if err != nil {
		return service.View{}, err
	}
	return reader.Mask(r.Context(), r.PathValue("session"), patterns)
}

func startReplay(reader library.Reader, r *http.Request) (string, error) {
	params, err := readObject(r)
	if err != nil {
		return "", err
	}
	return reader.StartReplay(r.Context(), r.PathValue("session"), r.PathValue("op"), params)
}

func awaitReplay(reader library.Reader, r *http.Request) (service.Outcome, error) {
	return reader.AwaitReplay(r.Context(), r.PathValue("session"), r.PathValue("run"))
}
