package showcase

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"testing"

	"mcpg/session/review/access"
	"mcpg/session/review/library"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryViewHasSomethingToShow(t *testing.T) {
	show := must(Start(t.Context()))
	lib := must(library.Open(show.Dir, library.Options{}))
	if err := lib.Refresh(t.Context()); err != nil {
		t.Error(err)
	}
	reader, got := lib.As(access.Local()), map[string]string{}
	for _, s := range must(reader.Sessions(t.Context(), library.Query{})).Sessions {
		got[s.Agent] = fmt.Sprint(s.Verdict, " ", s.Integrity, " ", s.Visibility, " ", s.StepCount)
	}
	board := must(reader.Approvals(t.Context(), library.Query{}))
	for _, a := range board.Approvals {
		got[a.Agent] += " " + string(a.Status)
	}
	for _, call := range board.NotObserved {
		got[call.Agent] += " not-observed"
	}
	for _, server := range must(reader.Posture(t.Context(), library.Query{})).Servers {
		got[server.Transport] = fmt.Sprint(server.Credentials, server.Unauthorized > 0, server.CredentialsInPayloads)
	}
	want := map[string]string{
		"catalog-assistant": "stable whole public 3",
		"stock-auditor":     "stable whole private 2",
		"refund-desk":       "watch whole shared 3 approved",
		"order-poller":      "watch whole private 6",
		"nightly-sync":      "watch whole private 3 not-observed not-observed",
		"backlog-cleaner":   "review whole private 3 denied",
		"support-agent":     "review incomplete private 3 open",
		"stdio":             "[none] false 1",
		"http":              "[bearer] true 0",
	}
	if !maps.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
	if err := errors.Join(lib.Close(), show.Close()); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(show.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the library is left behind: %v", err)
	}
}
