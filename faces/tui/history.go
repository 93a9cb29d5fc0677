package tui

import (
	"context"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func newHistoryScreen(w *workspace) screen {
	return newFeed(w.app, feedKind[service.Entry]{
		name: "History", version: w.historyVersion, empty: "Tool calls, resource reads and prompts show here.", fetch: w.target.History,
		identify: func(entry service.Entry) (int, string) { return entry.Call, string(entry.Status) },
		heading: func(width int) string {
			blank := w.tick(0)
			return blank + historyColumns(fit("TIME", len(clock(0, width))), "CALL", "LATENCY", "OUTCOME", width-widthOf(blank))
		},
		line: func(entry service.Entry, width int) string {
			call := display.Line(entry.Subject) + " " + faint.paint(display.Line(entry.Preview))
			tick := w.tick(entry.Call)
			return tick + historyColumns(faint.paint(clock(entry.TimeMs, width)), call, latency(entry.DurationMs), outcomeCell(string(entry.Status)), width-widthOf(tick))
		},
		detail: w.historyDetail, rowActions: w.historyActions,
	})
}

func historyColumns(time, call, took, outcome string, width int) string {
	if width < narrowList {
		return spread(call, fit(outcome, 10), width)
	}
	return spread(time+" "+call, fitRight(took, 7)+" "+fit(outcome, 10), width)
}

func (w *workspace) historyDetail(ctx context.Context, entry service.Entry) (document, error) {
	outcome, err := w.target.Recall(ctx, entry.Call)
	if err != nil {
		return document{}, err
	}
	d := outcomeDocument(outcome)
	if outcome.Arguments.Present() && !outcome.Arguments.Equal(wire.EmptyObject) {
		d.readable = joined("\n", "→ "+outcome.Arguments.Indent(), "← "+d.readable)
	}
	d.title = display.Line(entry.Op + " " + entry.Subject)
	return d, nil
}

func (w *workspace) historyActions(entry service.Entry) []action {
	// withOutcome returns an action that fetches the entry's call, and passes it to use.
	withOutcome := func(use func(service.Outcome)) func() {
		return func() {
			w.spawn(func(ctx context.Context) func() {
				outcome, err := w.target.Recall(ctx, entry.Call)
				if err != nil {
					return func() { w.fail(err) }
				}
				return func() { use(outcome) }
			})
		}
	}
	return append([]action{
		on("x", "cancel", func() { w.cancelCall(entry.Run) }).when(entry.Run != ""),
		on("e", "load in form", withOutcome(w.loadInForm)),
		on("c", "copy as a command line", withOutcome(func(outcome service.Outcome) {
			w.copyCommand(outcome.Op, service.Params(outcome.Op, outcome.Subject, outcome.Arguments))
		})).helpOnly(),
	}, w.chosenActions(entry)...)
}

func (w *workspace) loadInForm(outcome service.Outcome) {
	for _, s := range w.screens {
		c, ok := s.(*catalog)
		if ok && c.op == outcome.Op {
			c.recall(outcome)
		}
	}
}
