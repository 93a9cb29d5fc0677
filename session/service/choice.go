package service

import (
	"fmt"
	"slices"

	"mcpg/session"
	"mcpg/target/wire"
)

// Choice is what a person says to a question, in the same terms for every kind.
type Choice struct {
	Action string `json:"action"` // accept, decline or cancel
	// Content goes with accept: an elicitation's fields, {"text"} for sampling,
	// or {"roots":[{"uri","name"}]}, where a path stands for its URI.
	Content wire.JSON `json:"content,omitempty"`
}

// Choose answers a question with the message that a choice stands for.
func (t *Target) Choose(id int, choice Choice) error {
	waiting := t.Pending()
	at := slices.IndexFunc(waiting, func(p Pending) bool { return p.ID == id })
	if at < 0 {
		return noQuestion(id)
	}
	reply, err := choice.replyTo(waiting[at].Method)
	if err != nil {
		return err
	}
	return t.Answer(id, reply)
}

func (c Choice) replyTo(method string) (Reply, error) {
	const userRejected = -1
	switch {
	case !slices.Contains([]string{"accept", "decline", "cancel"}, c.Action):
		return Reply{}, fmt.Errorf("the action must be accept, decline or cancel, not %q", c.Action)
	case method == wire.Elicitation:
		return Reply{Result: session.ElicitationResult(c.Action, c.Content)}, nil
	case c.Action != "accept":
		return Reply{Error: &wire.RPCError{Code: userRejected, Message: "The user declined"}}, nil
	case method == wire.Sampling:
		return Reply{Result: session.SamplingResult(c.Content.Get("text").Text())}, nil
	}
	var roots []session.Root
	for entry := range c.Content.Get("roots").Elements() {
		root, err := session.RootAt(entry.Get("name").Str(), entry.Get("uri").Str())
		if err != nil {
			return Reply{}, err
		}
		roots = append(roots, root)
	}
	return Reply{Result: session.RootsResult(roots)}, nil
}
