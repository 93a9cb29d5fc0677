package tui

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func newWireScreen(w *workspace) *feed[service.Row] {
	f := newFeed(w.app, feedKind[service.Row]{
		name: "Wire", version: w.logVersion, empty: "No frames yet.", fetch: w.target.Wire, identify: identifyFrame, detail: w.frameDetail,
		heading: func(width int) string {
			return wireColumns(w.seqCell("#"), fit("TIME", len(clock(0, width))), " ", "MESSAGE", "LATENCY", "OUTCOME", "", width)
		},
		line: w.wireLine,
	})
	f.rowActions = func(row service.Row) []action {
		other := "response"
		if row.Partner < row.Position {
			other = "request"
		}
		return []action{on("p", other, func() { f.jump(row.Partner) }).when(row.Partner != 0)}
	}
	return f
}

func identifyFrame(row service.Row) (int, string) { return row.Position, row.Outcome }

func (w *workspace) seqCell(text string) string {
	return fitRight(text, len(strconv.FormatInt(w.view.Log.LastSeq, 10)))
}

// narrowList is the width below which times give way to what was sent.
const narrowList = 54

// wireColumns gives the preview a column of its own only where there is room.
func wireColumns(seq, time, arrow, what, took, outcome, preview string, width int) string {
	left := seq + " " + time + " " + arrow + " "
	right := " " + fitRight(took, 7) + " " + fit(outcome, 10)
	if width < narrowList {
		left, right = seq+" "+arrow+" ", " "+fit(outcome, 10)
	}
	room := width - widthOf(left) - widthOf(right)
	if room < 65 {
		return left + fit(joined(" ", what, preview), room) + right
	}
	column := min(room/2, 44)
	return left + fit(what, column) + right + " " + preview
}

func arrow(direction wire.Direction) string {
	if direction == wire.Sent {
		return accent.paint("→")
	}
	return good.paint("←")
}

func frameName(row service.Row) string {
	method := strings.TrimPrefix(row.Method, "notifications/")
	return display.Line(cmp.Or(joined(" ", method, row.Subject), row.Kind))
}

func (w *workspace) wireLine(row service.Row, width int) string {
	var outcome, took string
	switch {
	case row.Problem != "":
		outcome = bad.paint("violation")
	case row.Status >= 400:
		outcome = bad.paint("HTTP " + strconv.Itoa(row.Status))
	case row.Kind != "request" || row.Partner == 0: // else its response says it
		outcome = outcomeCell(row.Outcome)
		took = latency(row.LatencyMs)
	}
	return wireColumns(faint.paint(w.seqCell(strconv.FormatInt(row.Seq, 10))), faint.paint(clock(row.TimeMs, width)), arrow(row.Direction),
		frameName(row), took, outcome, faint.paint(display.Line(row.Preview)), width)
}

func (w *workspace) frameDetail(ctx context.Context, row service.Row) (document, error) {
	frame, err := w.target.Frame(ctx, row.Position)
	if err != nil {
		return document{}, err
	}
	d := document{readable: frame.Body, raw: frame.Body}
	d.title = joined(" · ", fmt.Sprintf("#%d %s %s", row.Seq, display.Line(string(row.Direction)), row.Kind),
		display.Line(string(row.Channel)), display.Size(row.Bytes), latency(row.LatencyMs), display.Line(frame.Client))
	body, err := wire.ParseJSON(frame.Body)
	if err == nil {
		d.readable = body.Indent()
	}
	info := frame.HTTP
	if info != nil {
		head := []string{joined(" ", info.Method, info.URL, info.Error)}
		if info.Status != 0 {
			head[0] = joined(" ", "HTTP "+strconv.Itoa(info.Status), head[0])
		}
		for _, name := range slices.Sorted(maps.Keys(info.Headers)) {
			head = append(head, name+": "+info.Headers[name])
		}
		d.readable = joined("\n\n", d.readable, joined("\n", head...))
	}
	if row.Problem != "" {
		d.problems = append(d.problems, "Violation: "+row.Problem)
	}
	if frame.Truncated {
		d.problems = append(d.problems, "This is only the start of a frame over the size limit.")
	}
	return d, nil
}
