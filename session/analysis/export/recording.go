package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// writeRecording writes the log, or what a filter leaves of it.
func writeRecording(ctx context.Context, run timeline.Run, options Options, out io.Writer) (Secrets, error) {
	if len(run) > 1 {
		return Secrets{}, fmt.Errorf("a recording is of one session, and this run has %d; give -o a new folder to hold one for each, or choose another --format", len(run))
	}
	return recordings(ctx, run, options, func(_ int, write func(io.Writer) error) error { return write(out) })
}

// recordings calls save for each session, to have its copy written.
func recordings(ctx context.Context, run timeline.Run, options Options, save func(session int, write func(io.Writer) error) error) (Secrets, error) {
	var steps []chosenStep
	var err error
	if !options.Filter.Empty() {
		steps, err = chooseSteps(ctx, run, options)
		if err != nil {
			return Secrets{}, err
		}
	}
	var secrets Secrets
	for i, session := range run {
		var part *recording.Part
		if !options.Filter.Empty() {
			own := slices.DeleteFunc(slices.Clone(steps), func(step chosenStep) bool { return step.session != i })
			part, err = choosePart(ctx, session, own, options.Filter)
			if err != nil {
				return Secrets{}, err
			}
		}
		err = save(i, func(out io.Writer) error {
			copied, err := session.Log.CopyPart(ctx, out, part)
			secrets = secrets.and(SecretsOf(copied))
			return err
		})
		if err != nil {
			return Secrets{}, err
		}
	}
	return secrets, nil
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
func choosePart(ctx context.Context, session timeline.Session, steps []chosenStep, terms filter.Filter) (*recording.Part, error) {
	log := session.Log
	origin, err := session.Origin()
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
	if err := c.keepOtherTraffic(ctx, origin, terms); err != nil {
		return nil, err
	}
	c.keepFramesOfKeptCalls()
	return c.part, nil
}

// keepOtherTraffic judges the frames that belong to no step.
func (c *partChooser) keepOtherTraffic(ctx context.Context, origin filter.Origin, terms filter.Filter) error {
	for position := 1; position < len(c.part.Frames); position++ {
		first := c.firstCall(c.log.CallAt(position))
		if first != 0 && (c.keptCalls[first] || c.log.Call(first).IsStep()) {
			continue
		}
		frame := filter.NewFrameSubject(c.log, origin, position)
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
