package policy

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"mcpg/target/wire"
)

// Names that stand for a rule's where none decided.
const (
	DefaultRule    = "default"
	UnreadableRule = "unreadable"
	BatchRule      = "batch"
)

// Decision is what a policy says of one call.
type Decision struct {
	Action Action
	Rule   string
	Reason string
}

// Call is a tool call to be judged.
type Call struct {
	Client    string // rates are counted for each client
	Tool      string
	Arguments wire.JSON
	Time      time.Time
	// Server is empty if its name is not known.
	Server string
	// History is the run's, for carries and after. Session and Place say where in it the call itself is.
	History *History
	Session *Session
	Place   Place
}

func (c *Call) history() *History {
	if c.History == nil {
		return &History{seed: maphash.MakeSeed(), doubt: "the run's sessions are not known"}
	}
	return c.History
}

// Judge applies a policy to the calls of one proxy or recording, in order. It
// is not safe for concurrent use.
type Judge struct {
	policy  *Policy
	effects map[string]wire.Effect // from the last tool list
	recent  map[rateKey][]time.Time
	// These hold what has been read of the arguments of the call being decided.
	values valuesByPath
	texts  []argumentText
}

type rateKey struct {
	rule   int
	client string
}

// NewJudge returns a judge that has seen no tool list.
func (p *Policy) NewJudge() *Judge {
	return &Judge{policy: p, effects: map[string]wire.Effect{}, recent: map[rateKey][]time.Time{}, values: valuesByPath{}}
}

// SawTools takes note of a page of tools/list. A first page replaces what was known.
func (j *Judge) SawTools(result wire.JSON, firstPage bool) {
	if firstPage {
		clear(j.effects)
	}
	for tool := range result.Get("tools").Elements() {
		j.effects[strings.Clone(tool.Get("name").Str())] = wire.EffectOf(tool)
	}
}

// Decide returns the decision of the first rule that matches.
func (j *Judge) Decide(call Call) Decision {
	defer j.forgetArguments()
	var decision Decision
	for i := range j.policy.rules {
		r := &j.policy.rules[i]
		// A rate counts every call that fits its rule, whichever rule decides.
		if decision.Rule != "" && r.rate == nil {
			continue
		}
		decided := decision.Rule != ""
		why, ok := j.matches(i, &call, decided)
		if ok && !decided {
			reasons := slices.DeleteFunc(append([]string{r.reason}, why...), isEmpty)
			decision = Decision{r.action, r.name, strings.Join(slices.Compact(reasons), "; ")}
		}
	}
	switch {
	case decision.Action == Hide:
		return Decision{Block, decision.Rule, cmp.Or(decision.Reason, "the tool is hidden")}
	case decision.Rule != "":
		return decision
	case j.policy.fallback == Block:
		return Decision{Block, DefaultRule, "no rule allows this call"}
	}
	return Decision{Action: Allow, Rule: DefaultRule}
}

func (j *Judge) forgetArguments() {
	clear(j.values)
	j.texts = nil
}

func isEmpty(text string) bool { return text == "" }

// matches reports whether a rule fits a call, and why. An allow rule must fit exactly,
// while any other fits whatever a lenient server might take the call for.
func (j *Judge) matches(index int, call *Call, decided bool) (why []string, ok bool) {
	r := &j.policy.rules[index]
	exactly := r.action == Allow
	if !r.tools.fit(call.Tool, exactly) || !r.servers.mayFit(call.Server, exactly) {
		return nil, false
	}
	if r.servers != nil && call.Server == "" {
		why = append(why, "in doubt, the rule applies: the server has not given its name, and the recorder has no --server")
	}
	for _, test := range r.arguments {
		values := j.values.at(test.path, call.Arguments)
		if exactly && !test.allows(values) || !exactly && !test.catches(values) {
			return nil, false
		}
	}
	if r.destructive != nil {
		destructive, because := j.destructive(call.Tool)
		if destructive != *r.destructive {
			return nil, false
		}
		why = append(why, because)
	}
	if r.after != nil {
		because, holds := call.history().after(r.after, call)
		if !holds {
			return nil, false
		}
		why = append(why, because)
	}
	if r.carries != nil {
		history := call.history()
		if j.texts == nil {
			j.texts = history.textsOf(call.Arguments)
		}
		because, holds := history.carries(r.carries, call, j.texts)
		if !holds {
			return nil, false
		}
		why = append(why, because)
	}
	if r.rate != nil {
		key := rateKey{index, call.Client}
		times := append(j.recent[key], call.Time)
		times = times[max(0, len(times)-r.rate.calls-1):]
		over := len(times) > r.rate.calls && call.Time.Sub(times[0]) < r.rate.per
		// The calls that a rate blocks do not count, or a client that keeps trying would never get through.
		if !over || decided || r.action != Block {
			j.recent[key] = times
		}
		if !over {
			return nil, false
		}
		why = append(why, fmt.Sprintf("more than %d calls in %v", r.rate.calls, r.rate.per))
	}
	return why, true
}

func (j *Judge) destructive(tool string) (_ bool, because string) {
	effect, listed := j.effects[tool]
	if !listed {
		return true, "the tool was never listed, so it counts as destructive"
	}
	return isDestructive(effect)
}

func isDestructive(effect wire.Effect) (_ bool, because string) {
	switch effect {
	case wire.Unstated:
		return true, "the tool has no annotations that say otherwise, so it counts as destructive"
	case wire.Destructive:
		return true, "the tool's annotations make it destructive"
	}
	return false, ""
}
