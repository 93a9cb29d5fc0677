package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/session/schema"
	"mcpg/session/schema/shapes"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// textPath is the path of an answer's text blocks, joined by newlines.
const textPath = "text"

// mostFailures is how many are reported of one step.
const mostFailures = 100

// judge finds the step's failures, and takes its captures.
func (r *stepRun) judge() {
	if r.overdue {
		r.fail(Failure{Line: r.withinLine, Path: "within", Test: "within", Expected: wire.Quote("an answer within " + r.within.String()), Missing: true})
		return
	}
	if !slices.ContainsFunc(r.outcomes, r.endedAs) {
		r.failOutcome()
		return
	}
	if r.mistyped && r.outcome.Status != service.StatusOK && len(r.expectations) == 0 {
		// A step that only asks for a failure would pass with a mistyped name, or once its tool is removed.
		r.fail(Failure{
			Line: r.line, Path: r.verb, Test: "listed", Expected: wire.Quote("a name that the server lists"), Got: r.show(wire.Quote(r.outcome.Subject)),
			Detail: r.outcome.Doubt + " (to test an unknown name, say under expect what the error must be)",
		})
		return
	}
	r.checkValidity()
	if len(r.captures)+len(r.expectations) == 0 {
		return
	}
	answer := r.answer().Tree()
	allCaptured := true
	for _, c := range r.captures {
		allCaptured = r.take(c, answer) && allCaptured
	}
	if !allCaptured {
		return // the expectations may use what is missing
	}
	for _, e := range r.expectations {
		r.expect(e, answer)
	}
}

func (r *stepRun) fail(failure Failure) {
	if len(r.failures) == mostFailures {
		return
	}
	failure.Step = r.number
	failure.Call = r.verb + " " + r.secrets.hideInText(r.vars.text(r.subject))
	failure.Path = r.secrets.hideInText(failure.Path)
	failure.Detail = r.showText(failure.Detail)
	r.failures = append(r.failures, failure)
}

// show makes a value fit for a CI log: without secrets, and masked as a recording would be.
func (r *stepRun) show(value wire.JSON) wire.JSON { return r.showAt("value", value) }

// showAt is show for the value at a path, whose last key may say that it is a credential.
func (r *stepRun) showAt(path string, value wire.JSON) wire.JSON {
	key := path[strings.LastIndexByte(path, '.')+1:]
	member := wire.EmptyObject.With(key, r.secrets.hideInValue(value))
	return r.client.Redact(wire.EmptyObject.With("structuredContent", member)).Get("structuredContent", key).Compact()
}

func (r *stepRun) showText(text string) string { return r.show(wire.Quote(text)).Str() }

func (r *stepRun) endedAs(wanted outcome) bool {
	refusal := Refusal(r.outcome)
	switch wanted {
	case outcomeProtocolError:
		return refusal != nil
	case outcomeRefused:
		caught, _ := CaughtFault(r.outcome)
		return caught == "" && (r.outcome.Status == service.StatusToolError || refusal != nil && refusal.Code != wire.CodeInternalError)
	default:
		return string(r.outcome.Status) == string(wanted)
	}
}

func (r *stepRun) failOutcome() {
	wanted := make([]string, len(r.outcomes))
	for i, o := range r.outcomes {
		wanted[i] = string(o)
	}
	got := string(r.outcome.Status)
	detail := r.answer().Get(textPath).Str()
	refusal := Refusal(r.outcome)
	switch {
	case refusal != nil:
		// The error's own message cuts its data short, perhaps in the middle of a secret.
		detail = strings.Join([]string{refusal.Error(), string(r.show(refusal.Data)), r.outcome.Doubt}, " ")
	case r.outcome.Status == service.StatusProtocolError:
		got = "a malformed answer"
		detail = r.outcome.Error.Message
	case r.outcome.Error != nil:
		detail = r.outcome.Error.Message
	}
	caught, _ := CaughtFault(r.outcome)
	if caught != "" && slices.Contains(r.outcomes, outcomeRefused) {
		got += " for " + string(caught)
	}
	r.fail(Failure{
		Line: r.outcomeLine, Path: "outcome", Test: "outcome", Expected: wire.Quote(strings.Join(wanted, " or ")), Got: wire.Quote(got),
		Detail: wire.Clip(strings.TrimSpace(r.showText(detail)), 4000),
	})
}

// checkValidity fails a step for what real clients would refuse.
func (r *stepRun) checkValidity() {
	failAll := func(expected, prefix string, problems []schema.Problem) {
		for _, problem := range problems {
			path := strings.Trim(prefix+"."+problem.Path, ".")
			failure := Failure{Line: r.line, Path: cmp.Or(path, "result"), Test: "check", Expected: wire.Quote(expected), Missing: true, Detail: problem.Message}
			for _, found := range wire.PathPattern(strings.Split(path, ".")).Find(r.outcome.Result.Tree()) {
				failure.Got = r.showAt(path, found.Value)
				failure.Missing = false
				if !failure.Got.Equal(found.Value) {
					failure.Detail = "" // it may quote the start of a secret
				}
			}
			r.fail(failure)
		}
	}
	if r.check != checkNone && r.outcome.Result != "" {
		failAll("the shape that the protocol gives it", "", r.shapeProblems())
		failAll("a value that fits the tool's outputSchema", "structuredContent", r.outcome.Problems)
	}
	for _, fault := range r.exchange.Faults {
		r.fail(Failure{Line: r.line, Path: "messages", Test: "check", Expected: wire.Quote("only well-formed messages"), Got: r.show(wire.Quote(fault))})
	}
}

func (r *stepRun) shapeProblems() []schema.Problem {
	revision := r.client.Status().Info.ProtocolVersion
	if r.verb != verbList {
		return shapes.Result(revision, r.method, r.outcome.Result)
	}
	// The pages are joined, so only the items are as the server sent them.
	surface := r.surface()
	problems := shapes.Result(revision, surface.Method, r.outcome.Result)
	return slices.DeleteFunc(problems, func(problem schema.Problem) bool { return !strings.HasPrefix(problem.Path, surface.Field+".") })
}

// answer returns what paths start from: the result with its text, or the JSON-RPC error.
func (r *stepRun) answer() wire.JSON {
	refusal := Refusal(r.outcome)
	if refusal != nil {
		return wire.Substance("", wire.Marshal(refusal))
	}
	result := r.outcome.Result
	if r.verb == verbCall && result.Get("isError") == "" {
		result = result.With("isError", "false")
	}
	if r.verb != verbList {
		return result.With(textPath, wire.Quote(textOf(result)))
	}
	var names []string
	for item := range result.Get(r.surface().Field).Elements() {
		names = append(names, item.Get(r.surface().Key).Str())
	}
	return result.With(textPath, wire.Quote(strings.Join(names, "\n")))
}

// textOf joins the texts of a tool's result, a resource or a prompt.
func textOf(result wire.JSON) string {
	blocks := slices.AppendSeq(slices.Collect(result.Get("content").Elements()), result.Get("contents").Elements())
	for message := range result.Get("messages").Elements() {
		blocks = append(blocks, message.Get("content"))
	}
	var texts []string
	for _, block := range blocks {
		text := block.Get("text")
		if text.IsString() {
			texts = append(texts, text.Str())
		}
	}
	return strings.Join(texts, "\n")
}

// take sets a capture's variable, and reports whether it could.
func (r *stepRun) take(c capture, answer wire.Node) bool {
	pattern, _ := wire.ParseAnswerPath(c.path) // Parse has checked it
	var values []wire.JSON
	for _, found := range pattern.Find(answer) {
		values = append(values, found.Value)
	}
	failure := Failure{Line: c.line, Path: c.path, Test: "capture", Expected: wire.Quote("a value for ${" + c.name + "}")}
	if len(values) == 0 {
		failure.Missing = true
		failure.Detail = nearestPlace(pattern, answer)
		r.fail(failure)
		return false
	}
	value := values[0]
	if pattern.HasWildcard() {
		value = wire.Array(values)
	}
	if c.match == nil {
		r.vars[c.name] = variable{value: value}
		return true
	}
	for _, candidate := range values {
		groups := c.match.FindStringSubmatch(candidate.Text())
		if groups != nil {
			r.vars[c.name] = variable{value: wire.Quote(groups[min(1, len(groups)-1)]), untyped: true}
			return true
		}
	}
	failure.Expected = wire.Quote(fmt.Sprintf("a match of /%s/ for ${%s}", c.match, c.name))
	failure.Got = r.showAt(c.path, value)
	r.fail(failure)
	return false
}

// expect tries an expectation's conditions on each value that its path finds.
func (r *stepRun) expect(e expectation, answer wire.Node) {
	path := r.vars.text(e.path)
	pattern, err := wire.ParseAnswerPath(path)
	if err != nil { // a variable has spoilt it
		r.fail(Failure{Line: e.line, Path: path, Test: "exists", Expected: wire.Quote("a path"), Missing: true})
		return
	}
	places := append(pattern.Find(answer), lacking(pattern, answer)...)
	if len(places) == 0 {
		places = []wire.Found{{Path: path}}
	}
	for _, place := range places {
		for _, c := range e.conditions {
			if c.judge(place.Value, r.vars) == holds {
				continue
			}
			failure := r.describe(c, place)
			failure.Line = e.line
			if failure.Missing {
				missed, _ := wire.ParseAnswerPath(place.Path) // with a key that no path can spell, there is no detail
				failure.Detail = nearestPlace(missed, answer)
			}
			r.fail(failure)
			if failure.Missing || len(r.failures) == mostFailures {
				return
			}
		}
	}
}

func (r *stepRun) describe(c condition, place wire.Found) Failure {
	show := func(value wire.JSON) wire.JSON { return r.showAt(place.Path, value) }
	failure := Failure{Path: place.Path, Test: c.kind, Got: show(place.Value), Missing: place.Value == ""}
	if c.kind == "equals" {
		failure.Expected = show(c.filledOperand(place.Value, r.vars))
		return failure
	}
	failure.Expected = wire.Quote(c.words(place.Value, r.vars, show))
	switch {
	case c.kind == "length" && lengthOf(place.Value) != "":
		failure.Detail = "its length is " + string(lengthOf(place.Value))
	case c.seeksEmptyText(place.Value, r.vars):
		failure.Detail = "the variable is empty, so any text would pass"
	case c.kind == "sha256" && place.Value != "":
		failure.Detail = "its SHA-256 is " + hashOf(place.Value)
	}
	return failure
}
