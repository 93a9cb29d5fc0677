package export

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"mcpg/target/base/version"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// toolscore writes the trace that `toolscore eval --format mcp` reads: tool
// calls and their responses in the order that they arrived, and nothing else,
// since its reader takes any other method for a tool call.
func toolscore(ctx context.Context, log *recording.Log, options Options, out io.Writer) error {
	chosen, err := chosenSteps(ctx, log, options)
	if err != nil {
		return err
	}
	type arrival struct {
		at       calls.Ref
		call     calls.ID
		response bool
	}
	var arrivals []arrival
	for _, id := range chosen {
		call, final := log.Call(id), log.Final(id)
		if call.Method != "tools/call" {
			continue
		}
		arrivals = append(arrivals, arrival{call.Request, id, false})
		if final.Response.Frame != 0 && !final.Outcome.Interim() {
			arrivals = append(arrivals, arrival{final.Response, id, true})
		}
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		return cmp.Or(cmp.Compare(a.at.Frame, b.at.Frame), cmp.Compare(a.at.Item, b.at.Item))
	})

	spec := log.Header().Target.Spec
	command := slices.AppendSeq([]wire.JSON{cmp.Or(spec.Get("command"), spec.Get("url"))}, spec.Get("args").Elements())
	document := wire.EmptyObject.With("format", `"mcp"`).With("recorded_by", wire.Quote("mcpg inspector "+version.Name())).
		With("server_command", wire.Array(slices.DeleteFunc(command, func(word wire.JSON) bool { return word == "" })))
	messages := OpenList(out, document, "messages", "\n")
	ids := traceIDs{used: map[uint64]bool{}, open: map[calls.ID]wire.JSON{}}
	for _, next := range arrivals {
		var message wire.JSON
		if next.response {
			message, err = ids.response(log, next.call)
		} else {
			message, err = ids.request(log, next.call)
		}
		if err := cmp.Or(err, ctx.Err(), messages.Add(message.Compact())); err != nil {
			return err
		}
	}
	return messages.Close("")
}

// traceIDs keeps each call's own id, unless another connection's call has had
// it: a trace has one scope of ids.
type traceIDs struct {
	used map[uint64]bool
	open map[calls.ID]wire.JSON
}

func (t traceIDs) request(log *recording.Log, call calls.ID) (wire.JSON, error) {
	request, err := log.Message(log.Call(call).Request)
	id := request.ID
	for t.used[id.Fingerprint()] {
		id = wire.Quote(id.Text() + "#" + strconv.Itoa(int(call)))
	}
	t.used[id.Fingerprint()], t.open[call] = true, wire.JSON(strings.Clone(string(id)))
	return request.Raw.With("id", id), err
}

func (t traceIDs) response(log *recording.Log, id calls.ID) (wire.JSON, error) {
	ending, err := log.Ending(id)
	response := wire.NewResult(t.open[id], ending.Result).With("error", ending.Error)
	if ending.Result == "" && ending.Error == "" {
		response = wire.NewError(t.open[id], &wire.RPCError{Code: wire.CodeInternalError, Message: ending.Failure})
	}
	delete(t.open, id)
	call := log.Call(id)
	if call.EndMicros = log.Final(id).EndMicros; call.EndMicros == 0 {
		return response, err
	}
	return response.With("duration", wire.JSON(strconv.FormatFloat(call.Duration().Seconds(), 'f', 6, 64))), err
}
