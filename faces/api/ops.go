package api

import (
	"context"
	"errors"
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
	return t.Start(r.Context(), r.PathValue("op"), params)
}

// awaitRun answers null for a call that is still running. It waits only briefly, as a
// browser has few connections to spare.
func awaitRun(t *service.Target, r *http.Request) (*service.Outcome, error) {
	ctx, cancel := context.WithTimeout(r.Context(), 500*time.Millisecond)
	defer cancel()
	outcome, err := t.Await(ctx, r.PathValue("run"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return &outcome, err
}

func cancelRun(t *service.Target, r *http.Request) (struct{}, error) {
	t.Cancel(r.PathValue("run"))
	return struct{}{}, nil
}

// catalog takes ?fresh, and ?only=SURFACE any number of times.
func catalog(t *service.Target, r *http.Request) ([]service.ItemList, error) {
	values := r.URL.Query()
	return t.Catalog(r.Context(), service.CatalogQuery{Surfaces: values["only"], Fresh: values.Has("fresh")}), nil
}

// searchCatalog takes ?q=WORDS and each ?surface=NAME to search. It answers with the keys that match, best first.
func searchCatalog(t *service.Target, r *http.Request) ([]string, error) {
	values := r.URL.Query()
	keys := []string{}
	for _, item := range service.SearchItems(t.ListedItems(values["surface"]...), values.Get("q")) {
		keys = append(keys, item.Key)
	}
	return keys, nil
}

func compose(t *service.Target, r *http.Request) (service.Composed, error) {
	draft, err := decode[service.Draft](r)
	if err != nil {
		return service.Composed{}, err
	}
	return t.Compose(draft), nil
}

func fileName(r *http.Request) (string, error) {
	download, err := decode[service.Download](r)
	return download.FileName(), err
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
	return Questions{t.ClaimPending()}, nil
}

func listRoots(t *service.Target, _ *http.Request) (service.RootList, error) {
	return t.RootList(), nil
}

func changeRoots(t *service.Target, r *http.Request) (service.RootList, error) {
	list, err := decode[service.RootList](r)
	if err == nil {
		err = t.ChangeRoots(r.Context(), list)
	}
	return t.RootList(), err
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
