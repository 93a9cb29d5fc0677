package export

import (
	"cmp"
	"context"
	"io"
	"slices"

	"mcpg/session/analysis/filter"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// copyRecording writes the log, or what a filter leaves of it.
func copyRecording(ctx context.Context, log *recording.Log, options Options, out io.Writer) (err error) {
	var part *recording.Part
	if !options.Filter.Empty() {
		if part, err = narrow(ctx, log, options); err != nil {
			return err
		}
	}
	_, err = log.CopyPart(ctx, out, part)
	return err
}

// introduces reports whether a method is of the handshake or the lists, which every replay needs.
func introduces(method string) bool {
	return slices.Contains([]string{
		"initialize", "notifications/initialized", "server/discover",
		"tools/list", "resources/list", "resources/templates/list", "prompts/list",
	}, method)
}

// narrow chooses the steps that match, with their retries, questions and
// notifications; other traffic that matches; and the handshake and lists.
func narrow(ctx context.Context, log *recording.Log, options Options) (*recording.Part, error) {
	chosen, err := chosenSteps(ctx, log, options)
	if err != nil {
		return nil, err
	}
	part := &recording.Part{Frames: make([]bool, log.Len()+1), Without: map[calls.Ref]bool{}}
	kept := make([]bool, log.CallCount()+1) // by the first call of a chain
	for _, id := range chosen {
		kept[id] = true
	}
	for position := 1; position < len(part.Frames); position++ {
		first := firstCall(log, log.CallAt(position))
		if first != 0 && (kept[first] || log.Call(first).IsStep()) {
			continue
		}
		subject := filter.NewFrameSubject(log, position)
		if slices.ContainsFunc(subject.Values(filter.Method), introduces) || options.Filter.Match(subject) {
			part.Frames[position], kept[first] = true, first != 0
		}
		if err := cmp.Or(subject.Err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	for position := 1; position < len(part.Frames); position++ {
		part.Frames[position] = part.Frames[position] || kept[firstCall(log, log.CallAt(position))]
	}
	// A batch belongs to several calls: it stays if any does, without the others.
	eachMessage := func(keep bool, visit func(calls.Ref)) {
		for id := calls.ID(1); int(id) < len(kept); id++ {
			if call := log.Call(id); (kept[firstCall(log, id)] || introduces(call.Method)) == keep {
				refs := []calls.Ref{call.Request, call.Response}
				log.Calls(func(table *calls.Table) { refs = append(refs, table.Notifications(id)...) })
				for _, ref := range refs {
					if ref.Frame != 0 && int(ref.Frame) < len(part.Frames) {
						visit(ref)
					}
				}
			}
		}
	}
	eachMessage(true, func(ref calls.Ref) { part.Frames[ref.Frame] = true })
	eachMessage(false, func(ref calls.Ref) {
		if part.Frames[ref.Frame] {
			part.Without[ref] = true
		}
	})
	return part, nil
}

// firstCall follows retries, polls and questions back to the call that they serve.
func firstCall(log *recording.Log, id calls.ID) calls.ID {
	for id != 0 && log.Call(id).Parent != 0 {
		id = log.Call(id).Parent
	}
	return id
}
