package timeline

import (
	"cmp"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// ruling is what a policy did about one request, at the time. Either part may be nil.
type ruling struct {
	decision *policy.Decision
	approval *approval.Approval
}

// rulings gathers a log's notes on decisions and approvals.
type rulings struct {
	byPlace map[policy.Place]ruling
	// distinct lets equal decisions share their memory.
	distinct map[policy.Decision]*policy.Decision
}

func newRulings() rulings {
	return rulings{byPlace: map[policy.Place]ruling{}, distinct: map[policy.Decision]*policy.Decision{}}
}

func (r rulings) at(place policy.Place) ruling { return r.byPlace[place] }

func (r rulings) forget(place policy.Place) { delete(r.byPlace, place) }

// add takes in a note, and returns the request that it is about. It ignores those of other kinds, and those that it cannot read.
func (r rulings) add(note wire.JSON) (_ policy.Place, ok bool) {
	switch note.Get("note").Str() {
	case policy.NoteKind:
		decision := policy.ParseNote(note)
		if r.distinct[decision] == nil {
			r.distinct[decision] = &decision
		}
		place := policy.PlaceOf(note)
		r.byPlace[place] = ruling{r.distinct[decision], r.byPlace[place].approval}
		return place, true
	case approval.NoteKind:
		held, ok := approval.Parse(note)
		if ok {
			r.byPlace[held.Place] = ruling{r.byPlace[held.Place].decision, &held}
			return held.Place, true
		}
	case "end":
		for place, ruled := range r.byPlace {
			if ruled.approval != nil && ruled.approval.Status == approval.Open {
				ended := *ruled.approval
				ended.EndWithLog(true)
				r.byPlace[place] = ruling{ruled.decision, &ended}
			}
		}
	}
	return policy.Place{}, false
}

// standing returns the approval as it stands. One that is open has expired if its recorder is gone.
func (r ruling) standing(recorderRuns bool) *approval.Approval {
	if r.approval == nil || r.approval.Status != approval.Open || recorderRuns {
		return r.approval
	}
	expired := *r.approval
	expired.EndWithLog(false)
	return &expired
}

// applyRuling gives a step the decision that was enforced.
func (s *Step) applyRuling(ruled ruling, recorderRuns bool) {
	s.Approval = ruled.standing(recorderRuns)
	s.Enforced = ruled.decision != nil
	s.decide(ruled.decision)
}

// applyTrial gives a step the decision of a policy on trial, which is nil for what no rule judges.
func (s *Step) applyTrial(ruled ruling, decision *policy.Decision, recorderRuns bool) {
	s.Approval = ruled.standing(recorderRuns)
	s.decide(decision)
}

func (s *Step) decide(decision *policy.Decision) {
	if decision == nil {
		s.Decision = policy.Allowed
		return
	}
	s.Decision = decision.Verdict()
	if decision.Action == policy.Allow && decision.Rule == policy.DefaultRule {
		return
	}
	why := cmp.Or(decision.Reason, "the rule says "+string(decision.Action))
	held := s.Approval
	switch {
	case decision.Action != policy.Approve:
	case held == nil || !s.Enforced:
		why += "; it would be held for approval"
	default:
		why += "; " + held.Describe()
		if held.Refused() {
			s.Decision = policy.Blocked
			s.Outcome = calls.Blocked.String()
		}
	}
	s.Reasons = append(s.Reasons, decision.Rule)
	s.Why = append(s.Why, why)
}
