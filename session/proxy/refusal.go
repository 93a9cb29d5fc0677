package proxy

import (
	"cmp"
	"fmt"
	"strings"

	"mcpg/session/proxy/policy"
	"mcpg/target/wire"
)

// refusal is the answer to a request that will not reach the server.
func refusal(request wire.Message, how string, decision policy.Decision) wire.JSON {
	text := strings.TrimSuffix(fmt.Sprintf("%s policy rule %q: %s", how, decision.Rule, decision.Reason), ": ")
	if request.Method != "tools/call" {
		return wire.NewError(request.ID, &wire.RPCError{Code: wire.CodeInvalidRequest, Message: text})
	}
	content := wire.Array([]wire.JSON{wire.JSON(`{"type":"text"}`).With("text", wire.Quote(text))})
	result := wire.EmptyObject.With("content", content).With("isError", "true")
	if request.Params.Get("_meta", wire.MetaVersion) != "" {
		result = result.With("resultType", `"complete"`)
	}
	return wire.NewResult(request.ID, result)
}

// refuseWhole stops a batch for the sake of one call in it, or a call without
// an id, which could be neither answered nor held.
func refuseWhole(file *recordingFile, frame wire.Frame, messages []wire.Message, decisions []policy.Decision, stopping int) verdict {
	var answers []wire.JSON
	for i, m := range messages {
		decision := decisions[i]
		switch decision.Action {
		case policy.Block:
		case policy.Approve:
			decision.Action = policy.Block
			decision.Reason = "it needs approval, so it must be sent as a request by itself"
		default:
			decision = policy.Decision{Action: policy.Block, Rule: policy.BatchRule, Reason: fmt.Sprintf("rule %q stops another call in its batch", decisions[stopping].Rule)}
		}
		file.Note(decisionNote(decision, &frame, i))
		if m.Kind == wire.Request {
			answers = append(answers, refusal(m, "Blocked by", decision))
		}
	}
	if answers == nil {
		return verdict{refused: true}
	}
	return verdict{refused: true, answer: wire.Array(answers)}
}

// refuseUnreadable stops a frame that the server might parse differently from the proxy.
func refuseUnreadable(file *recordingFile, frame wire.Frame, messages []wire.Message, why error) verdict {
	decision := policy.Decision{Action: policy.Block, Rule: policy.UnreadableRule, Reason: "the message cannot be judged, because " + why.Error()}
	failure := &wire.RPCError{Code: wire.CodeInvalidRequest, Message: "Refused by policy: " + decision.Reason}
	var answers []wire.JSON
	for i := range max(len(messages), 1) {
		file.Note(decisionNote(decision, &frame, i))
		if i < len(messages) && messages[i].Kind == wire.Request {
			answers = append(answers, wire.NewError(messages[i].ID, failure))
		}
	}
	body := wire.JSON(strings.TrimSpace(frame.Body))
	switch {
	case answers == nil:
		return verdict{refused: true, answer: wire.NewError(cmp.Or(body.Get("id"), wire.Null), failure)}
	case body.IsArray():
		return verdict{refused: true, answer: wire.Array(answers)}
	}
	return verdict{refused: true, answer: answers[0]}
}
