package tui

import (
	"cmp"
	"context"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func newHistoryScreen(w *workspace) screen {
	return newFeed(w.app, feedKind[service.Entry]{
		name: "History", version: w.logVersion, empty: "Tool calls, resource reads and prompts show here.", fetch: w.target.History,
		identify: func(entry service.Entry) (int, string) { return entry.Call, entry.Outcome },
		heading: func(width int) string {
			return historyColumns(fit("TIME", len(clock(0, width))), "CALL", "LATENCY", "OUTCOME", width)
		},
		line: func(entry service.Entry, width int) string {
			call := display.Line(entry.Subject) + " " + faint.paint(display.Line(entry.Preview))
			return historyColumns(faint.paint(clock(entry.TimeMs, width)), call, latency(entry.DurationMs), outcomeCell(entry.Outcome), width)
		},
		detail: w.exchangeDetail, rowActions: w.historyActions,
	})
}

func historyColumns(time, call, took, outcome string, width int) string {
	if width < narrowList {
		return spread(call, fit(outcome, 10), width)
	}
	return spread(time+" "+call, fitRight(took, 7)+" "+fit(outcome, 10), width)
}

func (w *workspace) exchangeDetail(ctx context.Context, entry service.Entry) (document, error) {
	exchange, err := w.target.Exchange(ctx, entry.Call)
	var d document
	if exchange.Result.Present() {
		d = resultDocument(entry.Op, exchange.Result)
	}
	if exchange.Error != "" {
		d.problems = []string{exchange.Error}
	}
	if exchange.Arguments.Present() && !exchange.Arguments.Equal(wire.EmptyObject) {
		d.readable = joined("\n", "→ "+exchange.Arguments.Indent(), "← "+cmp.Or(d.readable, "(no result)"))
	}
	d.title = display.Line(entry.Op + " " + entry.Subject)
	return d, err
}

func (w *workspace) historyActions(entry service.Entry) []action {
	withExchange := func(use func(service.Exchange)) func() {
		return func() {
			w.spawn(func(ctx context.Context) func() {
				exchange, err := w.target.Exchange(ctx, entry.Call)
				if err != nil {
					return func() { w.fail(err) }
				}
				return func() { use(exchange) }
			})
		}
	}
	return []action{
		on("e", "load in form", withExchange(func(exchange service.Exchange) {
			for _, s := range w.screens {
				if c, ok := s.(*catalog); ok && c.op == exchange.Op {
					c.recall(exchange.Subject, exchange.Arguments)
				}
			}
		})),
		on("c", "copy as a command line", withExchange(func(exchange service.Exchange) {
			w.copyCommand(exchange.Op, service.Params(exchange.Op, exchange.Subject, exchange.Arguments))
		})).quietly(),
	}
}
