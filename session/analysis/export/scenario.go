package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/session/schema"
	"mcpg/session/schema/shapes"
	"mcpg/session/yamlfile"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Scenario writes the steps as one test, which expects the recorded results.
// A step whose result a chosen one uses is always among them.
func Scenario(ctx context.Context, run timeline.Run, options Options, out io.Writer) (Secrets, error) {
	log, chosen, err := scenarioCalls(ctx, run, options)
	if err != nil {
		return Secrets{}, err
	}
	steps, remarks, err := scenarioSteps(ctx, log, chosen, options.OnLeftOut)
	if err != nil {
		return Secrets{}, err
	}
	w := scenarioWriter{values: newScenarioValues(steps), tools: map[string]wire.JSON{}}
	if err := w.readSetting(log); err != nil {
		return Secrets{}, err
	}
	var audit audit
	server := w.values.targetTemplate(log.Header().Target.Spec, options.WorkDir)
	if server == "" {
		remarks = append(remarks, "The recording does not say how to reach its server, so add a target or give --target.")
	}
	head := wire.JSON(`{"version":1}`).With("target", server)
	head = head.With("roots", w.values.requestTemplate(w.roots))
	audit.addOther(head, timeline.Alone(log))
	written := make([]wire.JSON, len(steps))
	for i, step := range steps {
		written[i] = w.step(step)
		audit.addStep(step.Step, written[i])
		audit.masked[0].Add(string(step.JSON()))
	}
	test := wire.EmptyObject.With("name", wire.Quote(testName(steps))).With("steps", wire.Array(written))
	comment := strings.Join(append(w.values.remarks(), remarks...), "\n")
	return audit.secrets(), yamlfile.Write(out, comment, head.With("tests", wire.Array([]wire.JSON{test})))
}

// scenarioCalls returns the chosen calls and their log. A scenario has one target, so they must be of one session.
func scenarioCalls(ctx context.Context, run timeline.Run, options Options) (*recording.Log, map[calls.ID]bool, error) {
	options.WithCauses = false // they are added later, from the one session
	steps, err := chooseSteps(ctx, run, options)
	if err != nil {
		return nil, nil, err
	}
	session := 0
	chosen := map[calls.ID]bool{}
	for _, step := range steps {
		if len(chosen) > 0 && step.session != session {
			return nil, nil, errors.New("a scenario tests one server, and these steps are of several sessions; name one file, or add --filter server:NAME")
		}
		session = step.session
		chosen[step.call] = true
	}
	if options.Calls == nil {
		return run[session].Log, chosen, nil
	}
	named := map[calls.ID]bool{}
	for _, id := range options.Calls {
		named[id] = chosen[id]
	}
	return run[session].Log, named, nil
}

// scenarioSteps returns the steps to write, and remarks on those that were added or left out.
func scenarioSteps(ctx context.Context, log *recording.Log, chosen map[calls.ID]bool, onLeftOut func(string)) (steps []*timeline.Step, remarks []string, err error) {
	wanted, added, err := withCauses(ctx, timeline.Alone(log), func(step *timeline.Step) bool { return chosen[step.Call] })
	if err != nil {
		return nil, nil, err
	}
	for _, cause := range added {
		remarks = append(remarks, fmt.Sprintf("Recorded step %d is added, as step %d uses its result.", cause.step, cause.usedBy))
	}
	_, err = timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		reason := whyUntestable(step)
		switch {
		case !wanted[step.Step]:
		case reason != "":
			remark := fmt.Sprintf("step %d (%s) is left out: %s", step.Step, wire.Quote(step.Tool), reason)
			remarks = append(remarks, "Recorded "+remark+".")
			if onLeftOut != nil {
				onLeftOut(remark)
			}
		default:
			steps = append(steps, new(*step))
		}
		return nil
	})
	if err == nil && len(steps) == 0 {
		err = errors.New("there is nothing to make a test of: no chosen call has a whole answer from the server")
	}
	return steps, remarks, err
}

func whyUntestable(step *timeline.Step) string {
	isRefusal := step.Outcome == calls.ProtocolError.String() && step.Error.Get("code") != ""
	hasResult := step.Error == "" && step.Result.IsObject()
	switch {
	case step.Stopped():
		return "a policy kept it from the server"
	case !step.Whole || !isRefusal && !hasResult:
		return "it has no whole answer (" + step.Outcome + ")"
	case step.Tool == "" || step.Arguments.Present() && !step.Arguments.IsObject():
		return "its request is malformed"
	}
	return ""
}

func testName(steps []*timeline.Step) string {
	const mostNames = 4
	var names []string
	for _, step := range steps {
		if slices.Contains(names, step.Tool) {
			continue
		}
		if len(names) == mostNames {
			return strings.Join(names, ", ") + " and more"
		}
		names = append(names, step.Tool)
	}
	return strings.Join(names, ", ")
}

// ScenarioLiteral returns a value as a scenario must hold it for nothing in it to be taken for a variable.
func ScenarioLiteral(value wire.JSON) wire.JSON {
	template, _ := mapStrings(value.Tree(), func(leaf wire.JSON) (wire.JSON, bool) {
		if !leaf.IsString() {
			return leaf, true
		}
		return wire.Quote(escapeVariables(leaf.Str())), true
	})
	return template
}

type scenarioWriter struct {
	values   *scenarioValues
	revision string
	tools    map[string]wire.JSON // by name
	roots    wire.JSON
}

// readSetting finds the revision, the tools' definitions and the roots.
func (w *scenarioWriter) readSetting(log *recording.Log) error {
	w.revision = log.Handshake().Version
	for id := calls.ID(1); id <= log.CallCount(); id++ {
		method := log.Call(id).Method
		if method != wire.Tools.Method && method != wire.Roots {
			continue
		}
		ending, err := log.Ending(id)
		if err != nil {
			return err
		}
		for tool := range ending.Result.Get("tools").Elements() {
			w.tools[tool.Get("name").Str()] = tool
		}
		w.noteRoots(ending.Result)
	}
	for _, step := range w.values.steps {
		for _, question := range step.Questions {
			w.noteRoots(question.Answer)
		}
	}
	return nil
}

func (w *scenarioWriter) noteRoots(answer wire.JSON) {
	var uris []wire.JSON
	for root := range answer.Get("roots").Elements() {
		uris = append(uris, root.Get("uri"))
	}
	if w.roots == "" && len(uris) > 0 {
		w.roots = wire.Array(uris)
	}
}

func (w *scenarioWriter) step(step *timeline.Step) wire.JSON {
	verb := "read"
	var tool wire.JSON
	switch step.Method {
	case "tools/call":
		verb = "call"
		tool = w.tools[step.Tool]
	case "prompts/get":
		verb = "prompt"
	}
	written := wire.EmptyObject.With(verb, w.values.requestTemplate(wire.Quote(step.Tool)))
	if verb != "read" && step.Arguments.Present() && !step.Arguments.Equal(wire.EmptyObject) {
		written = written.With("arguments", w.values.requestTemplate(step.Arguments))
		if mightBeRetyped(step, tool) {
			written = written.With("as_written", "true")
		}
	}
	written = written.With("answers", w.values.requestTemplate(answersOf(step)))
	if step.Outcome != calls.OK.String() {
		written = written.With("outcome", wire.Quote(step.Outcome))
	}
	if step.Error == "" && w.isInvalid(step, tool) {
		written = written.With("check", `"none"`)
	}
	answer := answerOf(step)
	written = written.With("capture", w.values.capture(step, answer))
	return written.With("expect", w.values.expectations(step, answer))
}

// mightBeRetyped reports whether a test would send other arguments than were recorded, by typing them.
func mightBeRetyped(step *timeline.Step, tool wire.JSON) bool {
	if tool == "" {
		return step.Failed()
	}
	return !schema.Retype(tool.Get("inputSchema"), step.Arguments).Equal(step.Arguments)
}

// isInvalid reports whether a test would refuse the recorded result, whatever it expects.
func (w *scenarioWriter) isInvalid(step *timeline.Step, tool wire.JSON) bool {
	if len(shapes.Result(w.revision, step.Method, step.Result)) > 0 {
		return true
	}
	declared := tool.Get("outputSchema")
	structured := step.Result.Get("structuredContent")
	return declared.IsObject() && !step.Failed() && (structured == "" || len(schema.Validate(declared, structured)) > 0)
}

// answersOf returns the answers that the client gave to a step's questions, or nothing if there were none.
func answersOf(step *timeline.Step) wire.JSON {
	var forms, samples []wire.JSON
	for _, question := range step.Questions {
		answer := question.Answer
		content := answer.Get("content")
		switch {
		case !answer.IsObject():
		case question.Method == wire.Sampling:
			samples = append(samples, answer)
		case question.Method != wire.Elicitation:
		case answer.Get("action").Str() == "accept" && content.IsObject() && content.Get("action") == "":
			forms = append(forms, content)
		default:
			forms = append(forms, answer)
		}
	}
	var answers wire.JSON
	add := func(key string, given []wire.JSON) {
		if len(given) == 1 {
			answers = answers.With(key, given[0])
		} else if len(given) > 1 {
			answers = answers.With(key, wire.Array(given))
		}
	}
	add("elicit", forms)
	add("sampling", samples)
	return answers
}

// answerOf returns the parts of a step's answer that a test expects. Content that is one plain text is under text.
func answerOf(step *timeline.Step) wire.JSON {
	answer := wire.Substance(step.Result, step.Error).With("isError", "")
	blocks := slices.Collect(answer.Get("content").Elements())
	if len(blocks) != 1 || !blocks[0].Get("text").IsString() || !blocks[0].With("text", "").Equal(`{"type":"text"}`) {
		return answer.With("text", "")
	}
	withText := wire.EmptyObject.With("text", blocks[0].Get("text"))
	for key, value := range answer.With("content", "").With("text", "").Members() {
		withText = withText.With(key, value)
	}
	return withText
}
