package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/session"
	"mcpg/session/filter"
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
	Action Action `json:"action"`
	Rule   string `json:"rule"`
	Reason string `json:"reason,omitempty"`
}

// Call is a tool call to be judged.
type Call struct {
	Client    string // rates are counted for each client
	Tool      string
	Arguments wire.JSON
	Time      time.Time
}

// Judge applies a policy to the calls of one proxy or recording, in order. It
// is not safe for concurrent use.
type Judge struct {
	policy  *Policy
	effects map[string]session.Effect // from the last tool list
	recent  map[rateKey][]time.Time
}

type rateKey struct {
	rule   int
	client string
}

// NewJudge returns a judge that has seen no tool list.
func (p *Policy) NewJudge() *Judge {
	return &Judge{policy: p, effects: map[string]session.Effect{}, recent: map[rateKey][]time.Time{}}
}

// SawTools takes note of a page of tools/list. A first page replaces what was known.
func (j *Judge) SawTools(result wire.JSON, firstPage bool) {
	if firstPage {
		clear(j.effects)
	}
	for tool := range result.Get("tools").Elements() {
		j.effects[strings.Clone(tool.Get("name").Str())] = session.EffectOf(tool)
	}
}

// Decide returns the decision of the first rule that matches.
func (j *Judge) Decide(call Call) Decision {
	var decision Decision
	for i := range j.policy.rules {
		r := &j.policy.rules[i]
		// A rate counts every call that fits its rule, whichever rule decides.
		if decision.Rule != "" && r.rate == nil {
			continue
		}
		if why, ok := j.matches(i, call, decision.Rule != ""); ok && decision.Rule == "" {
			decision = Decision{r.action, r.name, strings.Join(slices.DeleteFunc(append([]string{r.reason}, why...), isEmpty), "; ")}
		}
	}
	switch {
	case decision.Rule != "":
		return decision
	case j.policy.fallback == Block:
		return Decision{Block, DefaultRule, "no rule allows this call"}
	}
	return Decision{Action: Allow, Rule: DefaultRule}
}

func isEmpty(text string) bool { return text == "" }

// matches reads a doubtful call against it: an allow rule must fit exactly,
// while any other fits whatever a lenient server might take the call for.
func (j *Judge) matches(index int, call Call, decided bool) (why []string, ok bool) {
	r := &j.policy.rules[index]
	exactly := r.action == Allow
	if r.tools != nil && !slices.ContainsFunc(r.tools, func(glob string) bool {
		return filter.Glob(glob, call.Tool) || !exactly && filter.Glob(strings.ToLower(glob), strings.ToLower(strings.TrimSpace(call.Tool)))
	}) {
		return nil, false
	}
	for _, test := range r.arguments {
		if !test.holds(call.Arguments, exactly) {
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
	switch {
	case !listed:
		return true, "the tool was never listed, so it counts as destructive"
	case effect == session.Unstated:
		return true, "the tool has no annotations that say otherwise, so it counts as destructive"
	case effect == session.Destructive:
		return true, "the tool's annotations make it destructive"
	}
	return false, ""
}

// holds tries the pattern on what the path leads to. If that is several values,
// all must fit for an allow rule, and any for the others.
func (t argumentTest) holds(arguments wire.JSON, exactly bool) bool {
	var found, fitting, exact int
	follow(arguments, t.path, true, func(value wire.JSON, sameCase bool) {
		if found++; sameCase {
			exact++
		}
		if t.pattern.foundIn(plain(value)) {
			fitting++
		}
	})
	if exactly {
		return exact > 0 && fitting == found
	}
	return fitting > 0
}

// follow visits each value that a dotted path could mean: a key may hold dots
// itself or differ in letter case, and * stands for any key or index.
func follow(value wire.JSON, path string, sameCase bool, visit func(value wire.JSON, sameCase bool)) {
	step := func(key string, child wire.JSON) {
		for end := 0; end <= len(path); end++ {
			if end < len(path) && path[end] != '.' {
				continue
			}
			switch head := path[:end]; {
			case head != "*" && !strings.EqualFold(head, key):
			case end == len(path):
				visit(child, sameCase && (head == key || head == "*"))
			default:
				follow(child, path[end+1:], sameCase && (head == key || head == "*"), visit)
			}
		}
	}
	for key, child := range value.Members() {
		step(key, child)
	}
	index := 0
	for child := range value.Elements() {
		step(strconv.Itoa(index), child)
		index++
	}
}

// plain returns a string's value, or any other value's JSON text with no
// needless space or escapes, so that spelling cannot hide it from a pattern.
func plain(value wire.JSON) string {
	if value.IsString() {
		return value.Str()
	}
	return string(respell(value))
}

func respell(value wire.JSON) wire.JSON {
	var parts []string
	switch {
	case value.IsString():
		return wire.Quote(value.Str())
	case value.IsArray():
		for element := range value.Elements() {
			parts = append(parts, string(respell(element)))
		}
		return wire.JSON("[" + strings.Join(parts, ",") + "]")
	case value.IsObject():
		for key, member := range value.Members() {
			parts = append(parts, string(wire.Quote(key)+":"+respell(member)))
		}
		return wire.JSON("{" + strings.Join(parts, ",") + "}")
	case value.IsNumber() && strings.ContainsAny(string(value), "eE"):
		return wire.JSON(strconv.FormatFloat(value.Float(), 'f', -1, 64))
	}
	return value
}
