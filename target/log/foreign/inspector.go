package foreign

import (
	"errors"
	"slices"
	"sort"
	"time"

	"mcpg/target/wire"
)

// inspector reads MCP Inspector's messages. A request's entry holds its
// response, which waits here until its place in time has come.
type inspector struct {
	*capture
	responses []wire.Frame // earliest first
}

func newInspector(c *capture) *inspector {
	c.Tool = "MCP Inspector"
	return &inspector{capture: c}
}

func (i *inspector) add(entry wire.JSON) error {
	message, origin, at := entry.Get("message"), entry.Get("origin").Str(), timeOf(entry.Get("timestamp"))
	if !message.Present() {
		return errors.New(`it has no "message"`)
	}
	due := i.dueBy(at)
	if err := i.release(due); err != nil {
		return err
	}
	sent := origin == "client" || origin == "" && entry.Get("direction").Str() == "request"
	if response := entry.Get("response"); response.Present() {
		frame := frameOf(response, !sent, after(at, entry.Get("duration"), time.Millisecond))
		i.responses = slices.Insert(i.responses, i.dueBy(frame.Time), frame)
	}
	if err := i.Frame(frameOf(message, sent, at)); err != nil || !at.Equal(unknownTime()) {
		return err
	}
	return i.finish()
}

// dueBy counts the waiting responses that came no later than a time.
func (i *inspector) dueBy(at time.Time) int {
	return sort.Search(len(i.responses), func(n int) bool { return i.responses[n].Time.After(at) })
}

func (i *inspector) release(count int) error {
	for _, frame := range i.responses[:count] {
		if err := i.Frame(frame); err != nil {
			return err
		}
	}
	i.responses = slices.Delete(i.responses, 0, count)
	return nil
}

func (i *inspector) finish() error { return i.release(len(i.responses)) }
