package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Flow is what went from the results of one server's tool into calls of another server's.
type Flow struct {
	From     string `json:"from"`
	FromTool string `json:"from_tool"`
	To       string `json:"to"`
	ToTool   string `json:"to_tool"`
	// Stopped says that the proxy kept these calls from the server, so the values did not arrive.
	Stopped bool `json:"stopped"`
	Calls   int  `json:"calls"`
	// Step is the first of the calls, and Values are the first few that they carried.
	Step   int      `json:"step"`
	Values []string `json:"values"`
}

type flowKey struct {
	from, fromTool, to, toTool string
	stopped                    bool
}

// flowsOf returns the values that a step took from other servers.
func flowsOf(step *Step) (flows map[flowKey][]string) {
	for _, use := range step.Uses {
		if use.Server == "" {
			continue
		}
		if flows == nil {
			flows = map[flowKey][]string{}
		}
		key := flowKey{use.Server, use.tool, step.Server, step.Tool, step.Stopped()}
		if len(flows[key]) < mostTargets {
			flows[key] = append(flows[key], strings.Clone(wire.Clip(use.Value, longestTarget)))
		}
	}
	return flows
}

// flowTally builds flows from steps that come in any order.
type flowTally map[flowKey]reachTally

func (t flowTally) add(step figures) {
	for key, values := range step.flows {
		t[key] = t[key].with(step.step, values)
	}
}

func (t flowTally) result() (flows []Flow) {
	inOrder := func(a, b flowKey) int {
		return cmp.Or(t[a].firstStep-t[b].firstStep, strings.Compare(a.from, b.from), strings.Compare(a.fromTool, b.fromTool))
	}
	for _, key := range slices.SortedFunc(maps.Keys(t), inOrder) {
		tally := t[key]
		flows = append(flows, Flow{
			From: key.from, FromTool: key.fromTool, To: key.to, ToTool: key.toTool, Stopped: key.stopped,
			Calls: tally.calls, Step: tally.firstStep, Values: tally.names(),
		})
	}
	return flows
}
