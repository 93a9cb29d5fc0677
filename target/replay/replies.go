package replay

import (
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

const listenMethod = "subscriptions/listen"

// replies reads a recorded call's messages and addresses them to a new request.
func (p *Player) replies(chosen choice, request wire.Message) ([]Reply, error) {
	translator, err := p.translatorFor(chosen.recordedCall, request)
	if err != nil {
		return nil, err
	}
	// The recorded handle is of use only to a caller of the same era, and polling it would skip the questions.
	wantsHandle := p.options.AsServer && request.Params.Get("task") != "" && !translator.crossesEras() &&
		(!p.options.Ask || len(chosen.questions) == 0)
	last, notifications := chosen.follow(wantsHandle)
	staysOpen := request.Method == listenMethod && last.Response.Frame == 0
	givesHandle := wantsHandle && last.Outcome == calls.TaskStarted
	if !staysOpen && (last.Response.Frame == 0 || last.Outcome.Interim() && !givesHandle) {
		return nil, chosen.source.unanswered(request, last)
	}

	start := time.UnixMicro(chosen.call().StartMicros)
	if p.options.Ask && len(chosen.questions) > 0 {
		start = chosen.questions[len(chosen.questions)-1].answeredAt
	}
	var before, after []Reply
	for _, ref := range notifications {
		frame, err := chosen.source.log.Frame(int(ref.Frame))
		if err != nil {
			return nil, err
		}
		notification := frame.Messages()[ref.Item]
		if !translator.delivers(notification) {
			continue
		}
		reply := Reply{readdress(notification, request), frame.Time.Sub(start)}
		if staysOpen || ref.Frame <= last.Response.Frame {
			before = append(before, reply)
		} else {
			after = append(after, reply)
		}
	}
	if staysOpen {
		return before, nil
	}
	response, err := chosen.response(last, request, translator)
	if err != nil {
		return nil, err
	}
	before = append(before, Reply{response, time.UnixMicro(last.EndMicros).Sub(start)})
	return append(before, after...), nil
}

// follow goes through a call's retries and task. It returns the call that has
// the response, and the notifications that came on the way.
func (r recordedCall) follow(stopAtTask bool) (last calls.Call, notifications []calls.Ref) {
	r.source.log.Calls(func(table *calls.Table) {
		for id := r.id; id != 0; id = last.Next {
			last = table.Call(id)
			notifications = append(notifications, table.Notifications(id)...)
			if stopAtTask && last.Outcome == calls.TaskStarted {
				return
			}
		}
	})
	return last, notifications
}

func (r recordedCall) response(last calls.Call, request wire.Message, translator translator) (wire.JSON, error) {
	frame, err := r.source.log.Frame(int(last.Response.Frame))
	if err != nil {
		return "", err
	}
	if last.Outcome == calls.TransportError {
		return "", frame.Err()
	}
	recorded := frame.Messages()[last.Response.Item]
	if recorded.Kind == wire.Malformed {
		return "", frame.Unreadable(recorded, request.Method)
	}
	result, failure := recorded.Result, recorded.Error
	if request.Method != "tasks/get" {
		result, failure = calls.Settlement(last, recorded)
	}
	if failure != "" {
		failure = translator.failure(failure)
	} else {
		result = translator.result(result)
	}
	meta := result.Get("_meta")
	if meta.Get(wire.MetaSubscriptionID) != "" {
		result = result.With("_meta", meta.With(wire.MetaSubscriptionID, request.ID))
	}
	return recorded.Raw.With("id", request.ID).With("result", result).With("error", failure), nil
}

// readdress gives a notification the request's progress token or subscription id.
func readdress(notification, request wire.Message) wire.JSON {
	params := notification.Params
	meta := params.Get("_meta")
	switch {
	case notification.Method == "notifications/progress":
		params = params.With("progressToken", request.Params.Get("_meta", "progressToken"))
	case meta.Get(wire.MetaSubscriptionID) != "":
		params = params.With("_meta", meta.With(wire.MetaSubscriptionID, request.ID))
	}
	return notification.Raw.With("params", params)
}
