package tui

import (
	"context"
	"slices"

	"mcpg/session/service"
)

// tick is the start of a row of History, which takes no room until a call is marked.
func (w *workspace) tick(call int) string {
	if len(w.chosenCalls) == 0 {
		return ""
	}
	if slices.Contains(w.chosenCalls, call) {
		return notable.paint("● ")
	}
	return "  "
}

func (w *workspace) toggleChosen(call int) {
	at, isChosen := slices.BinarySearch(w.chosenCalls, call)
	if isChosen {
		w.chosenCalls = slices.Delete(w.chosenCalls, at, at+1)
		return
	}
	w.chosenCalls = slices.Insert(w.chosenCalls, at, call)
}

// chosenOr returns the marked calls, or else the one under the cursor.
func (w *workspace) chosenOr(entry service.Entry) []int {
	if len(w.chosenCalls) == 0 {
		return []int{entry.Call}
	}
	return slices.Clone(w.chosenCalls)
}

// chosenActions are the keys that mark calls, and that act on those marked.
func (w *workspace) chosenActions(entry service.Entry) []action {
	return []action{
		on("m", "mark", func() { w.toggleChosen(entry.Call) }),
		on("a", "send again", func() { w.resend(w.chosenOr(entry)) }),
		on("t", "save as test", func() { w.export(service.ExportRequest{Calls: w.chosenOr(entry)}) }),
		on("M", "clear marks", func() { w.chosenCalls = nil }).when(len(w.chosenCalls) > 0),
	}
}

func (w *workspace) resend(calls []int) {
	w.spawn(func(ctx context.Context) func() {
		resent, err := w.target.Resend(ctx, service.Resending{Calls: calls})
		return func() {
			switch {
			case err != nil:
				w.fail(err)
			case resent.Stopped:
				w.warn(resent.Summary)
			default:
				w.tell(resent.Summary)
			}
		}
	})
}
