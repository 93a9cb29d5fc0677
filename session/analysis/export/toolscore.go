package export

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/target/base/version"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// traceEntry is a step's request or its response, at its place in the log.
type traceEntry struct {
	chosenStep
	at         calls.Ref
	micros     int64
	isResponse bool
}

// writeToolscore writes the trace that `toolscore eval --format mcp` reads: tool
// calls and their responses in the order that they arrived, and nothing else,
// since its reader takes any other method for a tool call.
func writeToolscore(ctx context.Context, run timeline.Run, options Options, out io.Writer) (Secrets, error) {
	steps, err := chooseSteps(ctx, run, options)
	if err != nil {
		return Secrets{}, err
	}
	var audit audit
	head := traceHead(run)
	audit.addOther(head, run)
	messages := OpenList(out, head, "messages", "\n")
	trace := trace{run: run, usedIDs: map[uint64]bool{}, openIDs: map[int]wire.JSON{}}
	for _, entry := range traceEntries(run, steps) {
		var message wire.JSON
		if entry.isResponse {
			message, err = trace.response(entry.chosenStep)
		} else {
			message, err = trace.request(entry.chosenStep)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Secrets{}, err
		}
		audit.session = entry.session
		audit.addStep(entry.number, message)
		if err := messages.Add(message.Compact()); err != nil {
			return Secrets{}, err
		}
	}
	return audit.secrets(), messages.Close("")
}

// traceHead has room for one server's command, so that of a run has none.
func traceHead(run timeline.Run) wire.JSON {
	var spec wire.JSON
	if len(run) == 1 {
		spec = run[0].Log.Header().Target.Spec
	}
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

func traceEntries(run timeline.Run, steps []chosenStep) []traceEntry {
	var entries []traceEntry
	for _, step := range steps {
		log := run[step.session].Log
		call := log.Call(step.call)
		if call.Method != "tools/call" {
			continue
		}
		entries = append(entries, traceEntry{chosenStep: step, at: call.Request, micros: call.StartMicros})
		final := log.Final(step.call)
		if step.exit != nil {
			entries = append(entries, traceEntry{chosenStep: step, at: final.Request, micros: final.StartMicros, isResponse: true})
		} else if final.Response.Frame != 0 && !final.Outcome.Interim() {
			entries = append(entries, traceEntry{chosenStep: step, at: final.Response, micros: final.EndMicros, isResponse: true})
		}
	}
	slices.SortStableFunc(entries, func(a, b traceEntry) int {
		return cmp.Or(a.session-b.session, cmp.Compare(a.at.Frame, b.at.Frame), cmp.Compare(a.at.Item, b.at.Item))
	})
	// Each session keeps its own order, even where its clock was set back.
	for i := 1; i < len(entries); i++ {
		if entries[i].session == entries[i-1].session {
			entries[i].micros = max(entries[i].micros, entries[i-1].micros)
		}
	}
	slices.SortStableFunc(entries, func(a, b traceEntry) int { return cmp.Compare(a.micros, b.micros) })
	return entries
}

// trace makes the messages. Each call keeps its own id, unless another
// connection's call has had it: a trace has one scope of ids.
type trace struct {
	run     timeline.Run
	usedIDs map[uint64]bool
	openIDs map[int]wire.JSON // by step
}

func (t trace) request(step chosenStep) (wire.JSON, error) {
	log := t.run[step.session].Log
	request, err := log.Message(log.Call(step.call).Request)
	id := request.ID
	for t.usedIDs[id.Fingerprint()] {
		id = wire.Quote(id.Text() + "#" + strconv.Itoa(int(step.call)))
	}
	t.usedIDs[id.Fingerprint()] = true
	t.openIDs[step.number] = wire.JSON(strings.Clone(string(id)))
	return request.Raw.With("id", id), err
}

// response returns a step's answer. A trace has only messages, so a failure that was none becomes a JSON-RPC error.
func (t trace) response(step chosenStep) (wire.JSON, error) {
	log := t.run[step.session].Log
	id := t.openIDs[step.number]
	delete(t.openIDs, step.number)
	if step.exit != nil {
		message := "the server " + step.exit.Describe() + " before it answered"
		return wire.NewError(id, &wire.RPCError{Code: wire.CodeInternalError, Message: message, Data: wire.Marshal(step.exit)}), nil
	}
	ending, err := log.Ending(step.call)
	response := wire.NewResult(id, ending.Result).With("error", ending.Error)
	if ending.Error == "" && (ending.Result == "" || ending.Failure != "") {
		response = wire.NewError(id, &wire.RPCError{Code: wire.CodeInternalError, Message: ending.Failure})
	}
	call := log.Call(step.call)
	call.EndMicros = log.Final(step.call).EndMicros
	if call.EndMicros == 0 {
		return response, err
	}
	return response.With("duration", wire.JSON(strconv.FormatFloat(call.Duration().Seconds(), 'f', 6, 64))), err
}
