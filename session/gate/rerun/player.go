package rerun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mcpg/redact"
	"mcpg/session"
	"mcpg/session/analysis/timeline"
	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Sending says which recorded calls may be sent again.
type Sending struct {
	// IncludeWrites also sends calls of tools that are not read-only.
	IncludeWrites bool
	// IncludeUnanswered also sends calls that the recording has no answer to.
	IncludeUnanswered bool
	Secrets           Secrets
}

// Player sends a script's steps to one server. It carries new values from result
// to request, and answers the server's questions as they were answered then.
type Player struct {
	script  *Script
	sending Sending
	// fresh holds what each value that is handed on is in this run.
	fresh map[string]string
	// renewed turns recorded values into those of this run, and restored turns them back.
	renewed, restored renames

	mu        sync.Mutex
	questions []timeline.Question // of the call under way, not yet asked again
}

// Answer is what came of playing a step.
type Answer struct {
	// Skipped says why the step was not sent, if it was not.
	Skipped string
	// NeverRan is set for a skipped step that did nothing when it was recorded either.
	NeverRan bool
	// A step that was sent has a result, a JSON-RPC error, or the reason why it got neither.
	Result, Error wire.JSON
	Lost          error
	// Notes tell of values that were, or could not be, renewed, and of a replay's caveats.
	Notes []string
}

// NewPlayer returns a player that has sent nothing yet.
func NewPlayer(script *Script, sending Sending) *Player {
	return &Player{script: script, sending: sending, fresh: map[string]string{}}
}

// Configure readies the options of the session that Play will be given. Stubs come before recorded answers.
func (p *Player) Configure(options *session.Options) {
	options.Ask = p.answer
	options.Redaction.Secrets = slices.AppendSeq(slices.Clone(options.Redaction.Secrets), maps.Values(p.sending.Secrets))
	if len(options.Stubs.Roots) == 0 {
		options.Stubs.Roots = p.script.roots
	}
}

func (p *Player) answer(_ context.Context, asked wire.Question) (wire.JSON, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.questions, func(then timeline.Question) bool {
		return then.Method == asked.Method && then.Params.With("_meta", "").Equal(asked.Params.With("_meta", ""))
	})
	if at < 0 {
		at = slices.IndexFunc(p.questions, func(then timeline.Question) bool { return then.Method == asked.Method })
	}
	if at < 0 {
		return "", session.ErrNobodyToAsk
	}
	answer := p.questions[at].Answer
	p.questions = slices.Delete(p.questions, at, at+1)
	if answer == "" {
		return "", &wire.RPCError{Code: wire.CodeInternalError, Message: "the recorded client gave no answer to this"}
	}
	return answer, nil
}

// Play sends a step, if it may be sent. The error is one that ends the run.
func (p *Player) Play(ctx context.Context, s *session.Session, step *timeline.Step) (Answer, error) {
	reason, err := p.whyItNeverRan(step)
	if reason != "" || err != nil {
		return Answer{Skipped: reason, NeverRan: true}, err
	}
	reason, err = p.whatItLacks(step)
	if reason != "" || err != nil {
		return Answer{Skipped: reason}, err
	}
	// A call may have ended the server, which should not fail those after it.
	if err := s.Connect(ctx); err != nil {
		return Answer{}, err
	}
	allowed, err := p.Allows(ctx, s, step)
	if !allowed {
		return Answer{Skipped: "the tool is not marked read-only; --include-writes sends it"}, err
	}

	answer := Answer{Notes: p.notesOnValues(s, step)}
	// Against another recording, an answer may come with a caveat.
	noteCaveat := func(caveat replay.Caveat) { answer.Notes = append(answer.Notes, caveat.Message) }
	result, err := p.send(replay.WithCaveatListener(ctx, noteCaveat), s, step)
	refusal, refused := errors.AsType[*wire.RPCError](err)
	switch {
	case ctx.Err() != nil, fault.Is(err, fault.AuthRequired):
		return answer, cmp.Or(ctx.Err(), err)
	case refused:
		answer.Error = wire.Marshal(refusal)
	case err != nil:
		answer.Lost = err
		if fault.Is(err, fault.Unreachable) {
			s.Disconnect()
		}
	default:
		answer.Result = result
		p.carry(step, result)
		p.concealGivenBy(s, step)
	}
	return answer, nil
}

func (p *Player) whyItNeverRan(step *timeline.Step) (string, error) {
	if step.Stopped() {
		return "a policy blocked or denied it", nil
	}
	response := p.script.log.Final(step.Call).Response.Frame
	if response == 0 || step.Result != "" {
		return "", nil
	}
	frame, err := p.script.log.Frame(int(response))
	if err != nil || !frame.Provisional() {
		return "", err
	}
	return fmt.Sprintf("it was refused with HTTP %d when recorded, and not tried again", frame.HTTP.Status), nil
}

// whatItLacks says what the recording is missing for a step to be sent, or returns "".
func (p *Player) whatItLacks(step *timeline.Step) (string, error) {
	for _, m := range markersIn(requestText(step)) {
		if p.valueOf(m) != "" {
			continue
		}
		reason := "the answer to one of its questions was redacted"
		if strings.Contains(step.Tool+string(step.Arguments), m.text) {
			reason = "an argument was redacted"
		}
		if m.name != "" {
			reason += "; --secret " + m.name + "=VALUE gives its value"
		}
		return reason, nil
	}
	if hasAnswer(step) {
		return "", nil
	}
	request, err := p.script.log.Frame(int(p.script.log.Call(step.Call).Request.Frame))
	if err != nil || request.Truncated {
		return "the recording has only the start of its request", err
	}
	if !p.sending.IncludeUnanswered {
		return "the recording has no whole answer to compare with (" + step.Outcome + "); --include-unanswered sends it", nil
	}
	return "", nil
}

func hasAnswer(step *timeline.Step) bool {
	ended := step.Outcome != calls.TransportError.String() && step.Outcome != calls.Cancelled.String()
	return step.Whole && ended && (step.Result != "" || step.Error != "")
}

// Allows reports whether a step is read-only, or writes are included. It goes by what the
// server says now. Of a tool that has gone it asks the recording, so that the loss shows.
func (p *Player) Allows(ctx context.Context, s *session.Session, step *timeline.Step) (bool, error) {
	if step.Method != "tools/call" || p.sending.IncludeWrites {
		return true, nil
	}
	if !slices.Contains(s.Offered(), wire.Tools) {
		return step.Effect == wire.ReadOnly, nil
	}
	tools, err := s.Known(ctx, wire.Tools)
	if err != nil {
		return false, fmt.Errorf("cannot tell which tools are read-only: %w", err)
	}
	for _, tool := range tools {
		if tool.Get("name").Str() == step.Tool {
			return wire.EffectOf(tool) == wire.ReadOnly, nil
		}
	}
	return step.Effect == wire.ReadOnly, nil
}

func (p *Player) notesOnValues(s *session.Session, step *timeline.Step) []string {
	var notes []string
	for _, taken := range p.script.takes[step.Step] {
		value, renewed := p.fresh[taken.Value]
		switch {
		case redact.IsMasked(taken.Value):
		case !renewed:
			notes = append(notes, fmt.Sprintf("%s keeps its recorded value, as step %d gave no new one", taken.To, taken.Step))
		case value != taken.Value:
			notes = append(notes, fmt.Sprintf("%s is %s, from step %d", taken.To, s.Redact(wire.Quote(value)), taken.Step))
		}
	}
	return notes
}

// Renews reports whether a value that a step takes from another has changed in this run.
func (p *Player) Renews(taker, giver int) bool {
	return slices.ContainsFunc(p.script.takes[taker], func(taken link) bool {
		value, renewed := p.fresh[taken.Value]
		return taken.Step == giver && renewed && value != taken.Value
	})
}

func (p *Player) send(ctx context.Context, s *session.Session, step *timeline.Step) (wire.JSON, error) {
	questions := slices.Clone(step.Questions)
	for i, question := range questions {
		questions[i].Answer = p.unmasked(question.Answer, wire.Quote)
	}
	p.mu.Lock()
	p.questions = questions
	p.mu.Unlock()

	subject, arguments := p.renewedRequest(step)
	call := session.Invocation{Name: subject, Arguments: p.unmasked(arguments, wire.Quote)}
	switch step.Method {
	case "prompts/get":
		return s.GetPrompt(ctx, call)
	case "resources/read":
		return s.Read(ctx, replaceMarkers(subject, p.valueOf), nil)
	}
	definition, err := s.Lookup(ctx, wire.Tools, call.Name)
	if err != nil {
		return "", err
	}
	call.Definition = &definition
	// Masking made a string of a number, and only the schema tells that it was one.
	withNumbers := p.unmasked(arguments, numberOrString)
	input := definition.Item.Get("inputSchema")
	if withNumbers != call.Arguments && len(schema.Validate(input, withNumbers)) < len(schema.Validate(input, call.Arguments)) {
		call.Arguments = withNumbers
	}
	return s.CallTool(ctx, call)
}

// renewedRequest returns a step's tool, prompt or URI and its arguments, with this run's values.
func (p *Player) renewedRequest(step *timeline.Step) (subject string, arguments wire.JSON) {
	if step.Method == "resources/read" {
		return p.renewed.inText(step.Tool), ""
	}
	return step.Tool, p.renewed.in(step.Arguments)
}

// valueOf returns the value behind a marker, or "". One that the server has just given out comes first.
func (p *Player) valueOf(m marker) string {
	return cmp.Or(p.fresh[m.text], p.sending.Secrets[m.name])
}

// unmasked puts the values behind markers into JSON. encode makes JSON of a string that held one.
func (p *Player) unmasked(value wire.JSON, encode func(string) wire.JSON) wire.JSON {
	if !redact.IsMasked(string(value)) {
		return value
	}
	return value.Rewrite(func(leaf wire.JSON) wire.JSON {
		if !redact.IsMasked(leaf.Str()) {
			return leaf
		}
		inner := leaf.Embedded()
		if inner != "" {
			return wire.Quote(string(p.unmasked(inner, wire.Quote)))
		}
		return encode(replaceMarkers(leaf.Str(), p.valueOf))
	})
}

// carry notes the new values of those in a step's result that later steps use.
func (p *Player) carry(step *timeline.Step, result wire.JSON) {
	if result.Get("isError").Bool() {
		return
	}
	for _, given := range p.script.gives[step.Step] {
		value, found := counterpart(step.Result, result, given.From, given.Value)
		if !found || value == "" {
			continue
		}
		value = strings.Clone(value)
		p.fresh[given.Value] = value
		if !redact.IsMasked(given.Value) {
			p.renewed.add(given.Value, value)
			p.restored.add(value, given.Value)
		}
	}
}

// concealGivenBy masks the new values that stand where a step's recorded result has markers.
func (p *Player) concealGivenBy(s *session.Session, step *timeline.Step) {
	for _, given := range p.script.gives[step.Step] {
		value := p.fresh[given.Value]
		if value != "" && redact.IsMasked(given.Value) && !redact.IsMasked(value) {
			s.Conceal(value)
		}
	}
}

// changedAt returns the recorded values that a step hands on and that have changed: the ids, and the others.
func (p *Player) changedAt(step int) (ids, others []string) {
	for _, given := range p.script.gives[step] {
		value, renewed := p.fresh[given.Value]
		switch {
		case !renewed || value == given.Value || redact.IsMasked(given.Value):
		case given.isID && couldSucceed(given.Value, value):
			ids = append(ids, given.Value)
		default:
			others = append(others, given.Value)
		}
	}
	return ids, others
}
