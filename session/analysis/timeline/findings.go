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
	s.Reasons, s.Why = append(s.Reasons, finding), append(s.Why, why)
	if s.Decision == policy.Allowed {
		s.Decision, s.Enforced = policy.Flagged, false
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

func (r *repeats) add(client string, call calls.Call) int {
	for ; len(r.window) > 0 && call.StartMicros-r.window[0].micros > loopWindow.Microseconds(); r.window = r.window[1:] {
		if r.counts[r.window[0].repeatKey]--; r.counts[r.window[0].repeatKey] == 0 {
			delete(r.counts, r.window[0].repeatKey)
		}
	}
	key := repeatKey{client, call.Key}
	r.window = append(r.window, repeat{key, call.StartMicros})
	r.counts[key]++
	return r.counts[key]
}

// examine raises the findings that need no look inside the result's text.
func (w *walker) examine(step *Step, call calls.Call) error {
	if step.TimeMs != 0 {
		if count := w.repeats.add(step.Client, call); count >= loopCalls {
			step.flag(FindingLoop, fmt.Sprintf("the same call was made %d times within %v", count, loopWindow))
		}
	}
	var places []string
	for _, part := range []struct {
		name    string
		payload wire.JSON
	}{{"arguments", step.Arguments}, {"result", step.Result}, {"error", step.Error}} {
		if markers := redact.Markers(string(part.payload)); len(markers) > 0 {
			places = append(places, strings.TrimSuffix(part.name+" ("+markers[0].Kind+")", " ()"))
		}
	}
	if places != nil {
		step.flag(FindingCredential, "a credential was masked in its "+strings.Join(places, " and its "))
	}
	if step.Outcome == calls.Unanswered.String() && !w.live {
		step.flag(FindingUnanswered, "the log ends without its answer, so whether it ran is unknown")
	}
	if step.Method != "tools/call" || step.Tool == "" {
		return nil
	}
	if tool := w.catalog.tools[step.Tool]; tool != nil && tool.changed != "" {
		step.flag(FindingRedefined, redefinition(tool.changed))
	}
	if tool := w.catalog.tools[step.Tool]; tool != nil && tool.hidden != "" {
		step.flag(FindingHiddenText, tool.hidden)
	}
	unlisted, err := w.unlisted(step.Tool, call.Request.Frame)
	if unlisted {
		step.flag(FindingUnlisted, "the server's complete tool list did not have this tool")
	}
	return err
}

// readResult looks through a result's text, for hidden characters and for the values that later steps use.
func (w *walker) readResult(step *Step, frame int32) {
	at := origin{frame: frame, step: int32(step.Step)}
	for _, payload := range []wire.JSON{step.Result, step.Error} {
		Leaves(payload, func(path Path, leaf wire.JSON) {
			text := leaf.Text()
			if hidden := hiddenText(text); hidden != "" {
				step.flag(FindingHiddenText, "the result's "+path.String()+" holds "+hidden)
			}
			w.provenance.search(text, at, path)
		})
	}
}
