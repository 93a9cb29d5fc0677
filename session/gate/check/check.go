// Package check judges a server against the rules of the specification. The
// rules are functions of a log's frames. A live server is first listed and
// probed, which only adds to the log, and never calls a tool.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Options adjust a check. The zero value checks everything.
type Options struct {
	// Skip has the ids of rules to leave out.
	Skip []string
	// FailOn is the mildest outcome that fails the check: Warn, or by default Fail.
	FailOn Outcome
}

// Fails reports whether a rule's outcome fails the check.
func (o Options) Fails(outcome Outcome) bool {
	return outcome == Fail || outcome == Warn && o.FailOn == Warn
}

// Passes reports whether no rule of a report fails the check.
func (o Options) Passes(report Report) bool {
	return !slices.ContainsFunc(report.Checks, func(c Check) bool { return o.Fails(c.Outcome) })
}

// Validate reports an id that names no rule, and an outcome that cannot be failed on.
func (o Options) Validate() error {
	if !slices.Contains([]Outcome{"", Fail, Warn}, o.FailOn) {
		return fmt.Errorf("--fail-on takes fail or warn, not %q", o.FailOn)
	}
	ids := IDs()
	for _, id := range o.Skip {
		if slices.Contains(ids, id) {
			continue
		}
		meant := schema.Closest(id, ids)
		if meant != "" {
			return fmt.Errorf("there is no rule %q; did you mean %q?", id, meant)
		}
		return fmt.Errorf("there is no rule %q; a report lists their ids", id)
	}
	return nil
}

// Run checks the target of a connected session that was opened with Browse. Of
// a live target it judges the present connection and fresh probes, and of a
// recording, or of a connection that others share, the whole log. A broken rule is no error.
func Run(ctx context.Context, s *session.Session, options Options) (Report, error) {
	if s.Held() {
		_, _ = s.ListOffered(ctx) // the log has what went wrong, for the rules to judge
	}
	log, err := s.WholeLog(ctx)
	if err != nil {
		return Report{}, err
	}
	j := newJudge(cmp.Or(log.Handshake().Version, wire.LatestLegacy))
	relevant := func(int, wire.Frame) bool { return true }
	if s.Live() && !s.Held() {
		label, err := s.ConnLabel()
		if err != nil {
			return Report{}, err
		}
		before := log.Len()
		relevant = func(position int, frame wire.Frame) bool {
			return frame.Origin == wire.OriginProbe && position > before || frame.Conn == label
		}
		j.negotiated = s.Status().Info.ProtocolVersion
		if err := examine(ctx, s, j); err != nil {
			return Report{}, err
		}
		log, err = s.WholeLog(ctx)
		if err != nil {
			return Report{}, err
		}
	}
	if err := j.learnTools(log); err != nil {
		return Report{}, err
	}
	for position, last := 1, log.Len(); position <= last; position++ {
		frame, err := log.Frame(position)
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return Report{}, err
		}
		if relevant(position, frame) {
			j.see(frame)
		}
	}
	report := j.finish(options.Skip)
	if !j.ledger[validMessages].held && report.Failed == 0 {
		return Report{}, fault.New(fault.NotRecorded, "the recording holds no message from the server, so there is nothing to check")
	}
	return report, nil
}

// learnTools reads ahead for the first tool lists, which may follow the calls that they describe.
func (j *judge) learnTools(log *recording.Log) error {
	const mostPages = 200
	var pages []calls.Ref
	log.Calls(func(table *calls.Table) {
		for id := calls.ID(1); int(id) <= table.Len() && len(pages) < mostPages; id++ {
			call := table.Call(id)
			if call.Method == wire.Tools.Method && call.Outcome == calls.OK {
				pages = append(pages, call.Response)
			}
		}
	})
	for _, ref := range slices.Backward(pages) {
		page, err := log.Message(ref)
		if err != nil {
			return err
		}
		for tool := range page.Result.Get("tools").Elements() {
			j.tools[tool.Get("name").Str()] = tool
		}
	}
	return nil
}
