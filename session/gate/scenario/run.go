package scenario

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// Run runs the tests in order, and hands over each result as it comes. It fails if a test
// could not be run at all: the server did not start or wants a login, or ctx ended.
func (p *Plan) Run(ctx context.Context, options session.Options, done func(Result)) error {
	options.Redaction.Secrets = slices.Concat(options.Redaction.Secrets, p.secrets.values)
	warn := options.OnWarning
	if warn != nil {
		options.OnWarning = func(text string) { warn(p.secrets.hideInText(text)) }
	}
	if len(options.Stubs.Roots) == 0 {
		options.Stubs.Roots = p.roots
	}
	client, err := NewClient(ctx, p.Target, options)
	if err != nil {
		return p.secrets.hideInError(err)
	}
	for _, test := range p.file.Tests {
		var result Result
		result, err = p.runTest(ctx, client, test)
		if err != nil {
			break
		}
		done(result)
	}
	if err == nil && options.Record != "" {
		client.RoundOut(ctx)
	}
	return p.secrets.hideInError(cmp.Or(err, client.Close()))
}

func (p *Plan) runTest(ctx context.Context, client *Client, test Test) (Result, error) {
	result := Result{File: p.file.Path, Name: test.Name, Line: test.Line, Failures: []Failure{}}
	client.Disconnect()
	start := time.Now()
	if err := client.Connect(ctx); err != nil {
		return result, err
	}
	vars := maps.Clone(p.vars)
	for index, s := range test.steps {
		run := stepRun{step: s, number: index + 1, client: client, vars: vars, secrets: p.secrets}
		if err := run.send(ctx); err != nil {
			return result, err
		}
		run.judge()
		if len(run.failures) > 0 {
			result.Failures = run.failures
			result.Notes = run.notes()
			break
		}
	}
	result.OK = len(result.Failures) == 0
	result.DurationMs = float64(time.Since(start).Microseconds()) / 1000
	return result, nil
}

// stepRun is one step as it is run and judged.
type stepRun struct {
	step
	number  int
	client  *Client
	vars    variables
	secrets secrets

	method      string
	inputSchema wire.JSON // empty for a read or a list
	stderrMark  session.StderrMark
	outcome     service.Outcome
	exchange    Exchange
	overdue     bool
	// mistyped says that the server does not list the name, though the step seems to mean a real one:
	// it has arguments, or the list has a name much like it.
	mistyped bool
	failures []Failure
}

// send makes the step's request. Its error ends the whole run.
func (r *stepRun) send(ctx context.Context) error {
	r.stderrMark = r.client.MarkStderr()
	invoke, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	limited := ctx
	if r.within > 0 {
		var stop context.CancelFunc
		limited, stop = context.WithTimeout(ctx, r.within)
		defer stop()
	}
	answers := Answers{
		Elicit:   slices.Collect(r.vars.value(r.elicit, "").Elements()),
		Sampling: slices.Collect(r.vars.value(r.sampling, "").Elements()),
	}
	r.exchange = r.client.During(answers, r.check == checkMessages, func() { r.outcome = invoke(limited) })
	r.overdue = errors.Is(limited.Err(), context.DeadlineExceeded)
	if r.outcome.Status == service.StatusAuthRequired {
		return r.outcome.Err()
	}
	return ctx.Err()
}

// prepare does all that comes before the request, and so does not count towards within.
func (r *stepRun) prepare(ctx context.Context) (invoke func(context.Context) service.Outcome, err error) {
	if r.verb == verbList {
		return r.list, nil
	}
	request := service.Request{Op: service.OpReadResource, Subject: r.vars.text(r.subject), WithoutWarnings: true}
	if r.verb != verbRead {
		surface := wire.Tools
		request.Op = service.OpCallTool
		if r.verb == verbPrompt {
			surface = wire.Prompts
			request.Op = service.OpGetPrompt
		}
		definition, err := r.client.Lookup(ctx, surface, request.Subject)
		if err != nil {
			return nil, err
		}
		request.Definition = &definition
		hasArguments := r.arguments != "" && r.arguments != wire.EmptyObject
		r.mistyped = definition.Doubt != "" && (hasArguments || r.listsSimilar(ctx, surface, request.Subject))
		request.Arguments = r.vars.value(cmp.Or(r.arguments, wire.EmptyObject), "")
		r.inputSchema = schema.InputSchema(surface, definition.Item)
		if !r.asWritten {
			request.Arguments = schema.Retype(r.inputSchema, request.Arguments)
		}
	}
	r.method = service.MethodOf(request.Op)
	return func(ctx context.Context) service.Outcome {
		outcome := service.Invoke(ctx, r.client.Session, request)
		if request.Definition != nil {
			outcome.Doubt = request.Definition.Doubt
		}
		return outcome
	}, nil
}

func (r *stepRun) listsSimilar(ctx context.Context, surface wire.Surface, name string) bool {
	items, _ := r.client.Known(ctx, surface) // Lookup has just had them
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Get(surface.Key).Str()
	}
	return schema.Closest(name, names) != ""
}

func (r *stepRun) surface() wire.Surface {
	return wire.Surfaces[slices.IndexFunc(wire.Surfaces, func(surface wire.Surface) bool { return surface.Name == r.subject })]
}

func (r *stepRun) list(ctx context.Context) service.Outcome {
	return service.InvokeRaw(ctx, func(ctx context.Context) (wire.JSON, error) {
		items, err := r.client.List(ctx, r.surface())
		return wire.EmptyObject.With(r.surface().Field, wire.Array(items)), err
	})
}

// notes returns what may explain a step's failure.
func (r *stepRun) notes() []string {
	var notes []string
	for _, warning := range service.ArgumentWarnings(r.inputSchema, r.outcome.Arguments) {
		// A warning may quote the start of a value, which could then not be recognised and hidden.
		if r.secrets.hideInValue(r.outcome.Arguments).Equal(r.outcome.Arguments) {
			notes = append(notes, "argument "+warning.Message)
		}
	}
	if r.outcome.Doubt != "" && r.outcome.Error == nil {
		notes = append(notes, r.outcome.Doubt)
	}
	if r.outcome.Status == service.StatusToolError || r.outcome.Status == service.StatusProtocolError {
		stderr := r.client.StderrSince(r.stderrMark, r.outcome.Arguments)
		if stderr != "" {
			notes = append(notes, "the end of the server's stderr:\n"+stderr)
		}
	}
	for i, note := range notes {
		notes[i] = r.secrets.hideInText(note)
	}
	return notes
}
