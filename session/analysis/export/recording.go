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

// writeRecording writes the log, or what a filter leaves of it.
func writeRecording(ctx context.Context, log *recording.Log, options Options, out io.Writer) (Secrets, error) {
	var part *recording.Part
	if !options.Filter.Empty() {
		var err error
		part, err = choosePart(ctx, log, options)
		if err != nil {
			return Secrets{}, err
		}
	}
	copied, err := log.CopyPart(ctx, out, part)
	return SecretsOf(copied), err
}

// replayNeeds reports whether a method is of the handshake or the lists.
func replayNeeds(method string) bool {
	return slices.Contains([]string{
		"initialize", "notifications/initialized", "server/discover",
		"tools/list", "resources/list", "resources/templates/list", "prompts/list",
	}, method)
}

// partChooser works out which messages a filter keeps.
type partChooser struct {
	log  *recording.Log
	part *recording.Part
	// keptCalls is indexed by the first call of a chain of retries, polls and questions.
	keptCalls []bool
}

// choosePart keeps the steps that match, with their retries, questions, notifications and
// the last stderr of a server that died; other traffic that matches; and the handshake and lists.
func choosePart(ctx context.Context, log *recording.Log, options Options) (*recording.Part, error) {
	steps, err := chooseSteps(ctx, log, options)
	if err != nil {
		return nil, err
	}
	c := partChooser{
		log:       log,
		part:      &recording.Part{Frames: make([]bool, log.Len()+1), Without: map[int][]int{}},
		keptCalls: make([]bool, log.CallCount()+1),
	}
	for _, step := range steps {
		c.keptCalls[step.call] = true
		if step.exit != nil {
			for _, position := range step.exit.Positions {
				c.part.Frames[position] = true
			}
		}
	}
	if err := c.keepOtherTraffic(ctx, options.Filter); err != nil {
		return nil, err
	}
	c.keepFramesOfKeptCalls()
	return c.part, nil
}

// keepOtherTraffic judges the frames that belong to no step.
func (c *partChooser) keepOtherTraffic(ctx context.Context, terms filter.Filter) error {
	for position := 1; position < len(c.part.Frames); position++ {
		first := c.firstCall(c.log.CallAt(position))
		if first != 0 && (c.keptCalls[first] || c.log.Call(first).IsStep()) {
			continue
		}
		frame := filter.NewFrameSubject(c.log, position)
		if slices.ContainsFunc(frame.Values(filter.Method), replayNeeds) || terms.Match(frame) {
			c.part.Frames[position] = true
			c.keptCalls[first] = first != 0
		}
		if err := cmp.Or(frame.Err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// keepFramesOfKeptCalls keeps a batch if any of its calls is kept, without the messages of the others.
func (c *partChooser) keepFramesOfKeptCalls() {
	for position := 1; position < len(c.part.Frames); position++ {
		if c.keptCalls[c.firstCall(c.log.CallAt(position))] {
			c.part.Frames[position] = true
		}
	}
	var dropped []calls.Ref
	for id := calls.ID(1); int(id) < len(c.keptCalls); id++ {
		kept := c.keptCalls[c.firstCall(id)] || replayNeeds(c.log.Call(id).Method)
		for _, message := range c.messagesOf(id) {
			if kept {
				c.part.Frames[message.Frame] = true
			} else {
				dropped = append(dropped, message)
			}
		}
	}
	for _, message := range dropped {
		position := int(message.Frame)
		if c.part.Frames[position] {
			c.part.Without[position] = append(c.part.Without[position], int(message.Item))
		}
	}
	for position, items := range c.part.Without {
		slices.Sort(items)
		c.part.Without[position] = slices.Compact(items)
	}
}

func (c *partChooser) messagesOf(id calls.ID) []calls.Ref {
	call := c.log.Call(id)
	messages := []calls.Ref{call.Request, call.Response}
	c.log.Calls(func(table *calls.Table) { messages = append(messages, table.Notifications(id)...) })
	return slices.DeleteFunc(messages, func(message calls.Ref) bool {
		return message.Frame == 0 || int(message.Frame) >= len(c.part.Frames)
	})
}

// firstCall follows retries, polls and questions back to the call that they serve.
func (c *partChooser) firstCall(id calls.ID) calls.ID {
	for id != 0 {
		parent := c.log.Call(id).Parent
		if parent == 0 {
			break
		}
		id = parent
	}
	return id
}
