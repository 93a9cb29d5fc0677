package foreign

import (
	"cmp"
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
	// looseErrors counts the client errors that are about no response.
	looseErrors int
	firstLoose  string
}

func newInspector(c *capture) *inspector {
	c.Tool = "MCP Inspector"
	return &inspector{capture: c}
}

func (i *inspector) add(entry wire.JSON) error {
	message := entry.Get("message")
	if !message.Present() {
		return errors.New(`it has no "message"`)
	}
	at := timeOf(entry.Get("timestamp"))
	if err := i.release(i.dueBy(at)); err != nil {
		return err
	}

	sent := sentByClient(entry)
	frame := frameOf(message, sent, at)
	rejection := clientErrorOf(entry)
	response := entry.Get("response")
	switch {
	case response.Present():
		answer := frameOf(response, !sent, timeAfter(at, entry.Get("duration"), time.Millisecond))
		answer.Rejected = rejection
		i.responses = slices.Insert(i.responses, i.dueBy(answer.Time), answer)
	case message.Get("method") == "":
		frame.Rejected = rejection
	case rejection != "":
		i.looseErrors++
		i.firstLoose = cmp.Or(i.firstLoose, wire.Clip(rejection, 200))
	}
	if err := i.Frame(frame); err != nil {
		return err
	}
	if at.Equal(unknownTime()) {
		return i.release(len(i.responses)) // without times, a response follows its request
	}
	return nil
}

// clientErrorOf returns why the Inspector refused a response, such as one that breaks the schema.
func clientErrorOf(entry wire.JSON) string {
	reason := entry.Get("clientError")
	if !reason.Present() {
		return ""
	}
	return cmp.Or(reason.Get("message").Str(), reason.Text())
}

// sentByClient reads an entry's origin. Older exports have none, and then the method tells.
func sentByClient(entry wire.JSON) bool {
	origin := entry.Get("origin").Str()
	if origin != "" {
		return origin == "client"
	}
	switch entry.Get("message", "method").Str() {
	case "sampling/createMessage", "elicitation/create", "roots/list":
		return false
	case "notifications/initialized", "notifications/cancelled", "notifications/roots/list_changed":
		return true
	default:
		return entry.Get("direction").Str() == "request"
	}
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
	clear(i.responses[:count])
	i.responses = i.responses[count:]
	return nil
}

func (i *inspector) finish() error {
	if i.looseErrors > 0 {
		i.warn("has a clientError but no response on %d of its entries, the first being: %s", i.looseErrors, i.firstLoose)
	}
	return i.release(len(i.responses))
}
