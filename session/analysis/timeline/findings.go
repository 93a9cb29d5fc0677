package timeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpg/redact"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// The findings, as they appear among a step's reasons.
const (
	FindingLoop       = "rapid-loop"
	FindingCredential = "credential"
	FindingRedefined  = "definition-changed"
	FindingUnlisted   = "unlisted-tool"
	FindingHiddenText = "hidden-unicode"
	FindingUnanswered = "unanswered"
)

// This many equal calls within this long are a loop.
const (
	loopCalls  = 5
	loopWindow = 10 * time.Second
)

// flag adds a finding to a step. A call that a policy let pass is then flagged by a later reading.
func (s *Step) flag(finding, why string) {
	if slices.Contains(s.Reasons, finding) {
		return
	}
	s.Reasons = append(s.Reasons, finding)
	s.Why = append(s.Why, why)
	if s.Decision == policy.Allowed {
		s.Decision = policy.Flagged
		s.Enforced = false
	}
}

// repeats counts equal calls in a sliding window.
type repeats struct {
	window []repeat
	counts map[repeatKey]int
}

type repeatKey struct {
	client string
	key    uint64
}

type repeat struct {
	repeatKey
	micros int64
}

// add takes in a call, and returns how many in the window are equal to it.
func (r *repeats) add(client string, call calls.Call) int {
	for len(r.window) > 0 && call.StartMicros-r.window[0].micros > loopWindow.Microseconds() {
		oldest := r.window[0].repeatKey
		r.window = r.window[1:]
		r.counts[oldest]--
		if r.counts[oldest] == 0 {
			delete(r.counts, oldest)
		}
	}
	key := repeatKey{client, call.Key}
	r.window = append(r.window, repeat{key, call.StartMicros})
	r.counts[key]++
	return r.counts[key]
}

// raiseFindings flags a step whose decision is set. hiddenInResult describes any hidden characters there.
func (s *Step) raiseFindings(known history, hiddenInResult string, logIsFinished bool) {
	if hiddenInResult != "" {
		s.flag(FindingHiddenText, hiddenInResult)
	}
	if known.repeats >= loopCalls {
		s.flag(FindingLoop, fmt.Sprintf("the same call was made %d times within %v", known.repeats, loopWindow))
	}
	s.flagCredentials()
	if s.ServerExit != nil {
		s.flag(FindingUnanswered, "the server "+s.ServerExit.Describe()+" with this call open, so whether it ran is unknown")
	} else if s.Outcome == calls.Unanswered.String() && logIsFinished {
		s.flag(FindingUnanswered, "the log ends without its answer, so whether it ran is unknown")
	}
	if s.Tool == "" {
		return
	}
	if known.tool != nil && known.tool.changed != "" {
		s.flag(FindingRedefined, redefinition(known.tool.changed))
	}
	if known.tool != nil && known.tool.hidden != "" {
		s.flag(FindingHiddenText, known.tool.hidden)
	}
	if known.unlisted {
		s.flag(FindingUnlisted, "the server's complete tool list did not have this tool")
	}
}

func (s *Step) flagCredentials() {
	var places []string
	look := func(place string, payload wire.JSON) {
		markers := slices.DeleteFunc(redact.Markers(string(payload)), isSetting)
		switch {
		case len(markers) == 0:
		case markers[0].Kind == "":
			places = append(places, place)
		default:
			places = append(places, place+" ("+markers[0].Kind+")")
		}
	}
	look("arguments", s.Arguments)
	look("result", s.Result)
	look("error", s.Error)
	if places != nil {
		s.flag(FindingCredential, "a credential was masked in its "+strings.Join(places, " and its "))
	}
}

// isSetting recognises a value that was masked only for standing in the server's URL, which a result may quote.
func isSetting(marker redact.Marker) bool { return marker.Kind == redact.KindSetting }
