package policy

import (
	"slices"

	"mcpg/target/wire"
)

// HidesTools reports whether a rule has the action hide.
func (p *Policy) HidesTools() bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.action == Hide })
}

// HidesLater reports whether a rule may hide a tool of a server that it showed at first. The name may be empty.
func (p *Policy) HidesLater(server string) bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool {
		return r.action == Hide && r.after != nil && r.servers.mayFit(server, false)
	})
}

// Hides reports whether a tool, as a list defines it, is to be left out of that list. call says
// where and when the list is given. The tool stays if a rule before the one that hides it lets it be called.
func (j *Judge) Hides(tool wire.JSON, call Call) bool {
	call.Tool = tool.Get("name").Str()
	destructive, _ := isDestructive(wire.EffectOf(tool))
	for i := range j.policy.rules {
		r := &j.policy.rules[i]
		exactly := r.action == Allow
		if !r.tools.fit(call.Tool, exactly) || !r.servers.mayFit(call.Server, exactly) {
			continue
		}
		if r.destructive != nil && *r.destructive != destructive {
			continue
		}
		if r.action == Hide {
			if r.after == nil {
				return true
			}
			_, holds := call.history().after(r.after, &call)
			if holds {
				return true
			}
			continue
		}
		fitsEveryCall := !r.dependsOnCall() && r.after == nil
		if r.action != Block && fitsEveryCall || r.action == Allow && r.tools != nil {
			return false
		}
	}
	return false
}

// dependsOnCall reports whether a rule has a condition that a list of tools cannot settle.
func (r *rule) dependsOnCall() bool { return r.arguments != nil || r.rate != nil || r.carries != nil }
