package showcase

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpg/session/analysis/timeline"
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
	days := map[string]bool{}
	for _, r := range must(reader.Runs(t.Context(), library.Query{})).Runs {
		got[r.Agent] = fmt.Sprint(r.Verdict, " ", slices.Sorted(slices.Values(r.Servers)), " ", r.Steps)
		days[r.StartedAt.Time().Format(time.DateOnly)] = true
	}
	if len(days) < 6 {
		t.Errorf("the runs are on only these days: %v", days)
	}
	for _, s := range must(reader.Sessions(t.Context(), library.Query{Filter: "server:shop"})).Sessions {
		got[s.Agent] += fmt.Sprint(" ", s.Integrity, " ", s.Visibility)
	}
	board := must(reader.Approvals(t.Context(), library.Query{}))
	for _, a := range board.Approvals {
		got[a.Agent] += " " + string(a.Status)
	}
	for _, call := range board.NotObserved {
		got[call.Agent] += " " + call.Tool
	}
	for _, server := range must(reader.Posture(t.Context(), library.Query{Filter: "server:shop"})).Servers {
		got[server.Transport] = fmt.Sprint(server.Credentials, server.Unauthorized > 0, server.CredentialsInPayloads)
	}
	err := reader.RunSteps(t.Context(), "inbox-triage-7", "decision:blocked", func(step *timeline.Step) error {
		got["leak"] += fmt.Sprint(step.Step, step.Reasons, step.Enforced, " from ", step.Uses[1].Server, step.Uses[1].Step)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	want := map[string]string{
		"catalog-assistant": "stable [crm shop] 4 whole public",
		"stock-auditor":     "stable [mail shop] 3 whole private whole private", // its first token is refused
		"refund-desk":       "watch [crm mail shop] 6 whole shared approved add_note",
		"order-poller":      "watch [mail shop] 7 whole private",
		"nightly-sync":      "watch [crm shop] 4 whole private cancel_order cancel_order",
		"backlog-cleaner":   "review [crm shop] 4 whole private denied",
		"inbox-triage":      "review [crm mail shop] 8 whole private add_note",
		"support-agent":     "review [crm shop] 4 incomplete private open",
		"dispatch-notices":  "stable [crm mail shop] 3" + strings.Repeat(" whole private", 4),
		"leak":              "8 [keep-billing-in] true from crm7",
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
