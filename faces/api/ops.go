package api

import (
	"context"
	"net/http"
	"time"

	"mcpg/session/service"
	"mcpg/target/wire"
)

// runOp takes ?run=ID, the name under which the operation's progress is shown.
func runOp(t *service.Target, r *http.Request) (wire.JSON, error) {
	params, err := readObject(r)
	if err != nil {
		return "", err
	}
	return t.Run(r.Context(), r.URL.Query().Get("run"), r.PathValue("op"), params)
}

func startRun(t *service.Target, r *http.Request) (string, error) {
	params, err := readObject(r)
	if err != nil {
		return "", err
	}
	return t.Start(r.Context(), r.PathValue("op"), params), nil
}

// awaitRun answers null for a run that goes on. It waits only briefly, as a
// browser has few connections to spare.
func awaitRun(t *service.Target, r *http.Request) (*service.Outcome, error) {
	ctx, cancel := context.WithTimeout(r.Context(), 500*time.Millisecond)
	defer cancel()
	return t.Await(ctx, r.PathValue("run"))
}

func cancelRun(t *service.Target, r *http.Request) (struct{}, error) {
	t.Cancel(r.PathValue("run"))
	return struct{}{}, nil
}

func catalog(t *service.Target, r *http.Request) ([]service.Shelf, error) {
	return t.Shelves(r.Context(), r.URL.Query().Has("fresh"), r.URL.Query()["only"]...), nil
}

func compose(t *service.Target, r *http.Request) (service.Composed, error) {
	draft, err := decode[service.Draft](r)
	if err != nil {
		return service.Composed{}, err
	}
	return t.Compose(draft), nil
}

func command(t *service.Target, r *http.Request) (string, error) {
	params, err := readObject(r)
	return t.Command(r.PathValue("op"), params), err
}

// Questions is the questions that wait for an answer.
type Questions struct {
	Pending []service.Pending `json:"pending"`
}

func listPending(t *service.Target, _ *http.Request) (Questions, error) {
	return Questions{t.Pending()}, nil
}

// answering returns the handler that gives a request's body to a question.
func answering[Answer service.Reply | service.Choice](give func(*service.Target, int, Answer) error) func(*service.Target, *http.Request) (Questions, error) {
	return func(t *service.Target, r *http.Request) (Questions, error) {
		n, err := number(r, "n")
		if err != nil {
			return Questions{}, err
		}
		answer, err := decode[Answer](r)
		if err == nil {
			err = give(t, n, answer)
		}
		return Questions{t.Pending()}, err
	}
}
