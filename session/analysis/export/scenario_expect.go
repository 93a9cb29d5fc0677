package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"mcpg/session/analysis/timeline"
	"mcpg/target/base/glob"
	"mcpg/target/wire"
)

// expectations returns what a step expects of its answer: that it is equal, but for the values that vary.
func (v *scenarioValues) expectations(step *timeline.Step, answer wire.JSON) wire.JSON {
	var expected members
	for _, member := range answer.Tree().Children {
		v.expect(&expected, step, pathStep(member.Key), member)
	}
	if answer.Get("text") != "" {
		expected.add("content", `{"length":1}`)
	}
	return expected.json()
}

func (v *scenarioValues) expect(expected *members, step *timeline.Step, path string, value wire.Node) {
	add := func(test string, operand wire.JSON) { expected.add(path, wire.EmptyObject.With(test, operand)) }
	template, exact := mapStrings(value, func(leaf wire.JSON) (wire.JSON, bool) {
		if isBinary(leaf) || v.encodesVaryingText(step, leaf) {
			return "", false
		}
		spans := v.varyingSpans(step, leaf)
		return templateOf(leaf, spans), !slices.ContainsFunc(spans, func(s span) bool { return !canBeVariable(leaf, s) })
	})
	embedded := value.Embedded()
	switch {
	case exact && value.IsObject():
		add("equals", template)
	case exact:
		expected.add(path, template)
	case value.IsObject() || value.IsArray():
		add("length", wire.JSON(strconv.Itoa(len(value.Children))))
		v.expectParts(expected, step, path, value)
	case embedded != "":
		v.expectParts(expected, step, path, embedded.Tree())
	case v.encodesVaryingText(step, value.JSON):
		v.unchecked = append(v.unchecked, fmt.Sprintf("%s of recorded step %d, which encodes a time or a new id", path, step.Step))
		add("type", `"string"`)
	case isBinary(value.JSON):
		add("sha256", wire.Quote(fmt.Sprintf("%x", sha256.Sum256([]byte(value.Str())))))
	default:
		v.loosened++
		pattern := textPattern(value.Text(), v.varyingSpans(step, value.JSON))
		if pattern == maskedPattern {
			add("exists", "true") // what is masked may be of any type
		} else {
			add("matches", wire.Quote("^"+pattern+"$"))
		}
	}
}

func (v *scenarioValues) expectParts(expected *members, step *timeline.Step, path string, value wire.Node) {
	for index, child := range value.Children {
		key := strconv.Itoa(index)
		if value.IsObject() {
			key = v.keyStep(step, child.Key)
		}
		fitsAnother := func(other wire.Node) bool { return other.Key != child.Key && glob.Match(key, other.Key) }
		if strings.Contains(key, "*") && slices.ContainsFunc(value.Children, fitsAnother) {
			v.unchecked = append(v.unchecked, fmt.Sprintf("%s of recorded step %d, as no path names it alone", path+"."+key, step.Step))
			continue
		}
		v.expect(expected, step, path+"."+key, child)
	}
}

// keyStep returns the step of a path for a key, which may itself vary.
func (v *scenarioValues) keyStep(step *timeline.Step, key string) string {
	spans := v.varyingSpans(step, wire.Quote(key))
	switch {
	case len(spans) == 0:
		return pathStep(key)
	case len(spans) == 1 && spans[0].variable != "" && spans[0].end-spans[0].start == len(key):
		return "${" + spans[0].variable + "}"
	}
	return "*"
}

// varyingSpans finds what will be different in a string or number of a step's answer.
func (v *scenarioValues) varyingSpans(step *timeline.Step, leaf wire.JSON) []span {
	text := leaf.Text()
	variables := slices.DeleteFunc(v.variables.find(text), func(s span) bool {
		return text[s.start:s.end] == "[redacted]" || !leaf.IsString() && s.end-s.start < len(text)
	})
	generated := slices.DeleteFunc(generatedSpans(text), func(s span) bool {
		return s.pattern != maskedPattern && v.fixed[text[s.start:s.end]] || !leaf.IsString()
	})
	// A time that the call was given is not one that the server read from its clock.
	times := slices.DeleteFunc(v.periodUntil(step).clockSpans(text), func(s span) bool {
		return step.TimeMs == 0 || strings.Contains(string(step.Arguments), text[s.start:s.end])
	})
	return withoutOverlaps(slices.Concat(variables, generated, times))
}

func (v *scenarioValues) periodUntil(step *timeline.Step) period {
	end := step.TimeMs
	if step.DurationMs != nil {
		end += int64(*step.DurationMs)
	}
	return period{from: time.UnixMilli(v.steps[0].TimeMs).UTC(), to: time.UnixMilli(end).UTC()}
}

// encodesVaryingText reports whether a value is Base64 of a text that will be different.
func (v *scenarioValues) encodesVaryingText(step *timeline.Step, leaf wire.JSON) bool {
	decoded, err := base64.StdEncoding.DecodeString(leaf.Str())
	return err == nil && utf8.Valid(decoded) && len(v.varyingSpans(step, wire.Quote(string(decoded)))) > 0
}

// isBinary reports whether a value is a long run of Base64, which nobody would read.
func isBinary(leaf wire.JSON) bool {
	const shortest = 256
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	return len(leaf) > shortest && leaf.IsString() && strings.Trim(leaf.Str(), alphabet) == ""
}

// canBeVariable reports whether a span can be written as ${name}, which after a $ would mean those characters.
func canBeVariable(leaf wire.JSON, s span) bool {
	text := leaf.Text()
	isWhole := s.end-s.start == len(text)
	return s.variable != "" && (isWhole || leaf.IsString() && !strings.HasSuffix(text[:s.start], "$"))
}

func escapeVariables(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// templateOf returns a string or number with ${name} for each span.
func templateOf(leaf wire.JSON, spans []span) wire.JSON {
	if !leaf.IsString() && len(spans) == 0 {
		return leaf
	}
	return wire.Quote(joinSpans(leaf.Text(), spans, escapeVariables))
}

// textPattern returns a regular expression for a text, but for its spans.
func textPattern(text string, spans []span) string { return joinSpans(text, spans, literalPattern) }

// literalPattern keeps a $ apart from a variable that may follow.
func literalPattern(text string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(text), `\$`, `[$]`)
}

func joinSpans(text string, spans []span, escape func(string) string) string {
	var out strings.Builder
	from := 0
	for _, s := range spans {
		out.WriteString(escape(text[from:s.start]))
		if s.variable != "" {
			out.WriteString("${" + s.variable + "}")
		} else {
			out.WriteString(s.pattern)
		}
		from = s.end
	}
	return out.String() + escape(text[from:])
}

// pathStep returns a key as a step of a path, with * for the characters that a path cannot hold.
func pathStep(key string) string {
	if key == "" || strings.ContainsAny(key, "[]*") || slices.Contains(strings.Split(key, "."), "") || strings.Contains(key, "${") {
		return cmp.Or(regexp.MustCompile(`[][*.$]+`).ReplaceAllString(key, "*"), "*")
	}
	return key
}

// visitLeaves visits the strings and numbers of a value with their paths, also in JSON that a string holds.
func visitLeaves(node wire.Node, path string, visit func(path string, leaf wire.JSON)) {
	embedded := node.Embedded()
	if embedded != "" {
		node = embedded.Tree()
	}
	if node.IsNumber() || node.IsString() && !isBinary(node.JSON) {
		visit(path, node.JSON)
	}
	for index, child := range node.Children {
		key := strconv.Itoa(index)
		if node.IsObject() {
			key = pathStep(child.Key)
		}
		visitLeaves(child, strings.TrimPrefix(path+"."+key, "."), visit)
	}
}

// mapStrings returns a value with each key, string and number changed. It stops, and is false, when change is.
func mapStrings(node wire.Node, change func(leaf wire.JSON) (wire.JSON, bool)) (wire.JSON, bool) {
	switch {
	case node.IsString() || node.IsNumber():
		return change(node.JSON)
	case len(node.Children) == 0:
		return node.JSON, true
	}
	var object members
	var items []wire.JSON
	for _, child := range node.Children {
		key, keyOK := change(wire.Quote(child.Key))
		value, valueOK := mapStrings(child, change)
		if !keyOK || !valueOK {
			return "", false
		}
		if node.IsObject() {
			object.add(key.Str(), value)
		} else {
			items = append(items, value)
		}
	}
	if node.IsArray() {
		return wire.Array(items), true
	}
	return object.json(), true
}

// members builds an object in time linear in its size.
type members []string

func (m *members) add(key string, value wire.JSON) {
	*m = append(*m, string(wire.Quote(key)+":"+value))
}

// json is absent if there are no members.
func (m members) json() wire.JSON {
	if len(m) == 0 {
		return ""
	}
	return wire.JSON("{" + strings.Join(m, ",") + "}")
}
