package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// scenarioValues decides which recorded values will be different when the steps are run again.
// One that turns up in a later step becomes a variable, and any other is checked only for its form.
type scenarioValues struct {
	steps []*timeline.Step
	// linked has the values in each step's result that later steps use as arguments.
	linked map[int][]string
	// usedAs has the path of an argument that takes each of those.
	usedAs map[string]string
	// lastStep has the last step that mentions each id or marker.
	lastStep map[string]int
	// asNumber and asString have the numbers that stand as a whole value of that type.
	asNumber, asString map[string]bool

	variables valueSet // with their names
	taken     map[string]int
	fixed     map[string]bool // ids that are expected to be the same in every run
	env       []string
	loosened  int
	unchecked []string // places, each with the reason
}

func newScenarioValues(steps []*timeline.Step) *scenarioValues {
	v := &scenarioValues{
		steps: steps, linked: map[int][]string{}, usedAs: map[string]string{}, lastStep: map[string]int{},
		asNumber: map[string]bool{}, asString: map[string]bool{},
		variables: newValueSet(), taken: map[string]int{}, fixed: map[string]bool{},
	}
	for _, step := range steps {
		for _, use := range step.Uses {
			v.linked[use.Step] = append(v.linked[use.Step], use.Value)
			v.usedAs[use.Value] = use.To
		}
		for _, payload := range []wire.JSON{wire.Quote(step.Tool), step.Arguments, answersOf(step), answerOf(step)} {
			visitLeaves(payload.Tree(), "", func(_ string, leaf wire.JSON) { v.noteMentions(leaf, step.Step) })
		}
	}
	return v
}

func (v *scenarioValues) noteMentions(leaf wire.JSON, step int) {
	text := leaf.Text()
	if leaf.IsNumber() {
		v.asNumber[text] = true
	} else if wire.JSON(text).IsNumber() {
		v.asString[text] = true
	}
	for _, found := range generatedSpans(text) {
		v.lastStep[text[found.start:found.end]] = step
	}
}

// remarks explains the variables and patterns that were written.
func (v *scenarioValues) remarks() []string {
	remarks := []string{"Made from a recording. Run it with: mcpg inspector test FILE [--target TARGET]"}
	if len(v.env) > 0 {
		remarks = append(remarks, "The recording does not hold some values. Set these environment variables to them: "+strings.Join(v.env, ", "))
	}
	if v.loosened > 0 {
		remarks = append(remarks, "New ids, the time of the call and masked results are checked only for their form.")
	}
	for _, place := range slices.Compact(v.unchecked) {
		remarks = append(remarks, "Not checked: "+place)
	}
	return remarks
}

// requestTemplate returns a part of a request with variables in the place of captured and masked values.
func (v *scenarioValues) requestTemplate(value wire.JSON) wire.JSON {
	template, _ := mapStrings(value.Tree(), func(leaf wire.JSON) (wire.JSON, bool) {
		text := leaf.Text()
		for _, marker := range redact.Markers(text) {
			v.bindToEnv(text[marker.Start:marker.End], marker)
		}
		for _, found := range generatedSpans(text) {
			v.fixed[text[found.start:found.end]] = true
		}
		spans := slices.DeleteFunc(v.variables.find(text), func(s span) bool { return !canBeVariable(leaf, s) })
		return templateOf(leaf, spans), true
	})
	return template
}

func (v *scenarioValues) bindToEnv(value string, marker redact.Marker) {
	_, bound := v.variables.names[value]
	if bound {
		return
	}
	name := strings.ToUpper(strings.ReplaceAll(fmt.Sprintf("%s_%d", cmp.Or(marker.Kind, "secret"), marker.N), "-", "_"))
	v.env = append(v.env, name)
	v.variables.add(value, "env:"+name)
}

// source is where a value first stands in an answer.
type source struct {
	path  string
	leaf  wire.JSON
	start int
}

// capture makes variables of the values in an answer that later steps need, and returns the step's captures.
func (v *scenarioValues) capture(step *timeline.Step, answer wire.JSON) wire.JSON {
	wanted := v.neededLater(step, answer)
	sources := map[string]source{}
	var order []string
	visitLeaves(answer.Tree(), "", func(path string, leaf wire.JSON) {
		text := leaf.Text()
		for _, found := range wanted.find(text) {
			value := text[found.start:found.end]
			earlier, seen := sources[value]
			if !seen {
				order = append(order, value)
			}
			// A whole value is a better source than a part of a text, and a field than the text.
			if !seen || value == text && (earlier.leaf.Text() != value || strings.HasPrefix(earlier.path, "text")) {
				sources[value] = source{path, leaf, found.start}
			}
		}
	})
	var captures members
	for _, value := range order {
		from := sources[value]
		rule := v.captureRule(step, value, from)
		if rule == "" || strings.Contains(from.path, "*") {
			continue
		}
		name := v.newName(value, from)
		captures.add(name, rule)
		v.variables.add(value, name)
	}
	return captures.json()
}

func (v *scenarioValues) neededLater(step *timeline.Step, answer wire.JSON) valueSet {
	wanted := newValueSet()
	want := func(value string) {
		_, isVariable := v.variables.names[value]
		if !isVariable && value != "[redacted]" {
			wanted.add(value, value)
		}
	}
	for _, value := range v.linked[step.Step] {
		want(value)
	}
	visitLeaves(answer.Tree(), "", func(_ string, leaf wire.JSON) {
		text := leaf.Text()
		for _, found := range generatedSpans(text) {
			value := text[found.start:found.end]
			switch {
			case v.fixed[value]:
			case found.pattern == idPattern && !step.Changes():
				v.fixed[value] = true // a call that only reads makes no id
			case v.lastStep[value] > step.Step:
				want(value)
			}
		}
	})
	return wanted
}

// captureRule returns a path, or a path with a pattern. It is absent if no pattern finds the value.
func (v *scenarioValues) captureRule(step *timeline.Step, value string, from source) wire.JSON {
	text := from.leaf.Text()
	withPattern := func(pattern string) wire.JSON {
		return wire.EmptyObject.With("from", wire.Quote(from.path)).With("match", wire.Quote(pattern))
	}
	switch {
	case text == value && v.asNumber[value] && v.asString[value]:
		return withPattern(".+") // a match takes the type that each place needs
	case text == value:
		return wire.Quote(from.path)
	}
	before := text[:from.start]
	after := text[from.start+len(value):]
	groups := []string{`([\w-]+)`, `(\S+?)` + endPattern(after), `(.+?)` + endPattern(after)}
	for _, lead := range v.leadPatterns(step, before) {
		for _, group := range groups {
			pattern, err := regexp.Compile(lead + group)
			if err != nil {
				continue
			}
			at := pattern.FindStringSubmatchIndex(text)
			if at != nil && at[2] == from.start && at[3] == from.start+len(value) {
				return withPattern(pattern.String())
			}
		}
	}
	return ""
}

// leadPatterns returns patterns for the text before a value: its last few words, its line, and all of it.
func (v *scenarioValues) leadPatterns(step *timeline.Step, before string) []string {
	const shortLead, longestLead = 24, 4096
	patternOf := func(text string) string {
		spans := v.varyingSpans(step, wire.Quote(text))
		for i := range spans {
			spans[i] = span{start: spans[i].start, end: spans[i].end, pattern: cmp.Or(spans[i].pattern, ".+?")}
		}
		return textPattern(text, spans)
	}
	lineStart := strings.LastIndexByte(before, '\n') + 1
	line := before[lineStart:]
	var leads []string
	if len(line) > shortLead {
		_, words, _ := strings.Cut(line[len(line)-shortLead:], " ")
		if words != "" {
			leads = append(leads, patternOf(words))
		}
	}
	if len(line) <= longestLead {
		leads = append(leads, "(?m)^"+patternOf(line))
		leads = append(leads, fmt.Sprintf(`^(?:.*\n){%d}%s`, strings.Count(before, "\n"), patternOf(line)))
	}
	return leads
}

// endPattern matches the start of the text that follows a value.
func endPattern(after string) string {
	const longest = 8
	punctuation := after[:len(after)-len(strings.TrimLeftFunc(after, func(r rune) bool { return r > 127 || !links.IsWordByte(byte(r)) }))]
	runes := []rune(punctuation)
	if punctuation == after && len(runes) <= longest {
		return literalPattern(after) + `\z`
	}
	return literalPattern(string(runes[:min(len(runes), longest)]))
}

// newName names a variable after the argument that takes it, or else its own key.
func (v *scenarioValues) newName(value string, from source) string {
	path := cmp.Or(v.usedAs[value], from.path)
	name := "value"
	for _, key := range strings.Split(path, ".") {
		isPlain := !strings.ContainsFunc(key, func(r rune) bool { return r > 127 || !links.IsWordByte(byte(r)) })
		if isPlain && key != "text" && strings.Trim(key, "0123456789") == key && key != "" {
			name = key
		}
	}
	v.taken[name]++
	if v.taken[name] > 1 {
		name += fmt.Sprint(v.taken[name])
	}
	return name
}
