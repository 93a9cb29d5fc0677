package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Miss is a request that the recording holds no answer to.
type Miss struct {
	Method  string `json:"method"`
	Subject string `json:"name,omitempty"`
	// Nearest is the params of the most similar recorded request, if there is one.
	Nearest wire.JSON `json:"nearest,omitempty"`

	detail string
}

func (m *Miss) Error() string {
	return strings.TrimSpace(m.Method+" "+m.Subject) + " " + m.detail
}

func newMiss(request wire.Message) *Miss {
	return &Miss{Method: request.Method, Subject: wire.Subject(request.Method, request.Params)}
}

func (m *Miss) saying(format string, args ...any) error {
	m.detail = fmt.Sprintf(format, args...)
	return fault.New(fault.NotRecorded, "%w", m)
}

func unanswered(request wire.Message, last calls.Call) error {
	why := "the recording ends before its answer"
	switch last.Outcome {
	case calls.Cancelled:
		why = "it was cancelled or timed out before its answer"
	case calls.InputRequired:
		why = "the server's question was never answered"
	case calls.TaskStarted:
		why = "its task's result was never fetched"
	default:
	}
	return newMiss(request).saying("was recorded, but %s", why)
}

// miss says what the recording has that is closest to a request.
func (t *Tape) miss(request wire.Message) error {
	const mostCompared, mostNamed = 200, 12
	miss := newMiss(request)
	var similar []calls.Ref
	var subjects []string
	t.log.Calls(func(table *calls.Table) {
		seen := map[uint64]bool{}
		for id := calls.ID(1); int(id) <= table.Len() && len(similar) < mostCompared; id++ {
			switch call := table.Call(id); {
			case !opening(call) || call.Method != request.Method || seen[call.Key]:
			case call.Subject == miss.Subject:
				seen[call.Key], similar = true, append(similar, call.Request)
			case len(subjects) < mostNamed && !slices.Contains(subjects, call.Subject):
				subjects = append(subjects, call.Subject)
			}
		}
	})
	if len(similar) == 0 && len(subjects) == 0 {
		return miss.saying("is not in the recording")
	}
	if len(similar) == 0 {
		return miss.saying("is not in the recording, which has %s for: %s", request.Method, strings.Join(subjects, ", "))
	}

	asked, best := calls.Essence(request.Params), 0
	for _, ref := range similar {
		recorded, err := t.log.Message(ref)
		if err != nil {
			return err
		}
		params := calls.Essence(recorded.Params)
		if score := likeness(params, asked); miss.Nearest == "" || score > best {
			miss.Nearest, best = params, score
		}
	}
	if miss.Method != "tools/call" && miss.Method != "prompts/get" {
		return miss.saying("is not in the recording with these parameters; the nearest recorded are %s", preview(miss.Nearest))
	}
	return miss.saying("is not in the recording with these arguments; the nearest recorded are %s (--match name ignores arguments)",
		preview(cmp.Or(miss.Nearest.Get("arguments"), wire.EmptyObject)))
}

func preview(value wire.JSON) string { return wire.Clip(string(value.Compact()), 600) }

// likeness scores how much two values share: equal members count most, then
// common starts of strings, and members that only one has count against.
func likeness(a, b wire.JSON) int {
	const equal = 100
	if !a.IsObject() || !b.IsObject() {
		if Fits(a, b) {
			return equal
		}
		x, y, shared := a.Text(), b.Text(), 0
		for shared < min(len(x), len(y)) && x[shared] == y[shared] {
			shared++
		}
		return equal * shared / (max(len(x), len(y)) + 1)
	}
	score := 0
	for key, value := range a.Members() {
		if other := b.Get(key); other != "" {
			score += 1 + likeness(value, other)
		} else {
			score--
		}
	}
	return score
}
