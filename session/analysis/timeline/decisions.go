package timeline

import (
	"cmp"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// rulings are the decisions that a policy made when a log was recorded.
type rulings struct {
	distinct  []policy.Decision
	decisions map[policy.Place]int32 // into distinct
	approvals map[policy.Place]*approval.Approval
}

func readRulings(log *recording.Log) (rulings, error) {
	r := rulings{decisions: map[policy.Place]int32{}, approvals: map[policy.Place]*approval.Approval{}}
	ids := map[policy.Decision]int32{}
	for note, err := range log.NotesOf(policy.NoteKind) {
		if err != nil {
			return r, err
		}
		decision := policy.ParseNote(note)
		id, known := ids[decision]
		if !known {
			id = int32(len(r.distinct))
			ids[decision], r.distinct = id, append(r.distinct, decision)
		}
		r.decisions[policy.PlaceOf(note)] = id
	}
	approvals, err := approval.Read(log)
	for i := range approvals {
		r.approvals[approvals[i].Place] = &approvals[i]
	}
	return r, err
}

// decide gives a step the decision that was enforced, or that of the policy on trial.
func (w *walker) decide(step *Step, call calls.Call) {
	place := policy.Place{Frame: step.Frames[0], Item: int(call.Request.Item)}
	if call.Next != 0 {
		// A request that is sent again is judged again, and the last decision is what counted.
		for try := range tries(w.log, call.Next) {
			if try.Resent {
				place = policy.Place{Frame: w.log.Seq(int(try.Request.Frame)), Item: int(try.Request.Item)}
			}
		}
	}
	step.Decision, step.Approval = policy.Allowed, w.rulings.approvals[place]
	var decision policy.Decision
	if id, ok := w.rulings.decisions[place]; ok && w.judge == nil {
		decision, step.Enforced = w.rulings.distinct[id], true
	} else if w.judge != nil && step.Method == "tools/call" {
		decision = w.judge.Decide(policy.Call{Client: step.Client, Tool: step.Tool, Arguments: step.Arguments, Time: time.UnixMicro(call.StartMicros)})
	} else {
		return
	}
	if step.Decision = decision.Verdict(); decision.Action == policy.Allow && decision.Rule == policy.DefaultRule {
		return
	}
	why := cmp.Or(decision.Reason, "the rule says "+string(decision.Action))
	switch held := step.Approval; {
	case decision.Action != policy.Approve:
	case held == nil || !step.Enforced:
		why += "; it would be held for approval"
	default:
		why += "; " + held.Describe()
		if held.Status == approval.Denied || held.Status == approval.Expired && !held.Withdrawn {
			step.Decision, step.Outcome = policy.Blocked, calls.Blocked.String()
		}
	}
	step.Reasons, step.Why = append(step.Reasons, decision.Rule), append(step.Why, why)
}
