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

// traceEntry is a step's request or its response, at its place in the log.
type traceEntry struct {
	chosenStep
	at         calls.Ref
	isResponse bool
}

// writeToolscore writes the trace that `toolscore eval --format mcp` reads: tool
// calls and their responses in the order that they arrived, and nothing else,
// since its reader takes any other method for a tool call.
func writeToolscore(ctx context.Context, log *recording.Log, options Options, out io.Writer) (Secrets, error) {
	steps, err := chooseSteps(ctx, log, options)
	if err != nil {
		return Secrets{}, err
	}
	var audit audit
	head := traceHead(log.Header())
	audit.addOther(head)
	messages := OpenList(out, head, "messages", "\n")
	trace := trace{log: log, usedIDs: map[uint64]bool{}, openIDs: map[calls.ID]wire.JSON{}}
	for _, entry := range traceEntries(log, steps) {
		var message wire.JSON
		if entry.isResponse {
			message, err = trace.response(entry.chosenStep)
		} else {
			message, err = trace.request(entry.call)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Secrets{}, err
		}
		audit.addStep(entry.number, message)
		if err := messages.Add(message.Compact()); err != nil {
			return Secrets{}, err
		}
	}
	return audit.secrets(), messages.Close("")
}

func traceHead(header recording.Header) wire.JSON {
	spec := header.Target.Spec
	var command []wire.JSON
	program := cmp.Or(spec.Get("command"), spec.Get("url"))
	if program != "" {
		command = append(command, program)
	}
	command = slices.AppendSeq(command, spec.Get("args").Elements())
	return wire.EmptyObject.
		With("format", `"mcp"`).
		With("recorded_by", wire.Quote("mcpg inspector "+version.Name())).
		With("server_command", wire.Array(command))
}

func traceEntries(log *recording.Log, steps []chosenStep) []traceEntry {
	var entries []traceEntry
	for _, step := range steps {
		call := log.Call(step.call)
		if call.Method != "tools/call" {
			continue
		}
		entries = append(entries, traceEntry{chosenStep: step, at: call.Request})
		final := log.Final(step.call)
		if step.exit != nil {
			entries = append(entries, traceEntry{chosenStep: step, at: final.Request, isResponse: true})
		} else if final.Response.Frame != 0 && !final.Outcome.Interim() {
			entries = append(entries, traceEntry{chosenStep: step, at: final.Response, isResponse: true})
		}
	}
	slices.SortStableFunc(entries, func(a, b traceEntry) int {
		return cmp.Or(cmp.Compare(a.at.Frame, b.at.Frame), cmp.Compare(a.at.Item, b.at.Item))
	})
	return entries
}

// trace makes the messages. Each call keeps its own id, unless another
// connection's call has had it: a trace has one scope of ids.
type trace struct {
	log     *recording.Log
	usedIDs map[uint64]bool
	openIDs map[calls.ID]wire.JSON
}

func (t trace) request(call calls.ID) (wire.JSON, error) {
	request, err := t.log.Message(t.log.Call(call).Request)
	id := request.ID
	for t.usedIDs[id.Fingerprint()] {
		id = wire.Quote(id.Text() + "#" + strconv.Itoa(int(call)))
	}
	t.usedIDs[id.Fingerprint()] = true
	t.openIDs[call] = wire.JSON(strings.Clone(string(id)))
	return request.Raw.With("id", id), err
}

// response returns a step's answer. A trace has only messages, so a failure that was none becomes a JSON-RPC error.
func (t trace) response(step chosenStep) (wire.JSON, error) {
	id := t.openIDs[step.call]
	delete(t.openIDs, step.call)
	if step.exit != nil {
		message := "the server " + step.exit.Describe() + " before it answered"
		return wire.NewError(id, &wire.RPCError{Code: wire.CodeInternalError, Message: message, Data: wire.Marshal(step.exit)}), nil
	}
	ending, err := t.log.Ending(step.call)
	response := wire.NewResult(id, ending.Result).With("error", ending.Error)
	if ending.Error == "" && (ending.Result == "" || ending.Failure != "") {
		response = wire.NewError(id, &wire.RPCError{Code: wire.CodeInternalError, Message: ending.Failure})
	}
	call := t.log.Call(step.call)
	call.EndMicros = t.log.Final(step.call).EndMicros
	if call.EndMicros == 0 {
		return response, err
	}
	return response.With("duration", wire.JSON(strconv.FormatFloat(call.Duration().Seconds(), 'f', 6, 64))), err
}
