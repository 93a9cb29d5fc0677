package scenario

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mcpg/target/wire"
)

// condition is one test on a value.
type condition struct {
	kind    string
	operand wire.JSON
	inner   []condition // of not, or of a length that is not just a number
	// isText says that the operand is text, whatever it looks like.
	isText bool
}

// conditionWords has the kinds of condition, and how a failure words each.
var conditionWords = map[string]string{
	"equals": "", "contains": "containing", "matches": "matching", "min": "at least", "max": "at most",
	"length": "of length", "type": "of type", "exists": "", "not": "not", "sha256": "with the SHA-256",
}

var typeNames = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

// checkOperand refuses an operand that makes no sense, or that any value would pass.
func (c condition) checkOperand() error {
	_, isVariable := soleVariable(c.operand)
	switch c.kind {
	case "min", "max", "length":
		if !c.operand.IsNumber() && !isVariable {
			return fmt.Errorf("%s takes a number", c.kind)
		}
	case "exists":
		if c.operand != "true" && c.operand != "false" {
			return errors.New("exists takes true or false")
		}
	case "type":
		if !slices.Contains(typeNames, c.operand.Text()) {
			return fmt.Errorf("type takes one of %s", strings.Join(typeNames, ", "))
		}
	case "contains":
		if c.operand == `""` {
			return errors.New("every text contains the empty one, so this tests nothing")
		}
		if c.operand == wire.EmptyObject {
			return errors.New("every object contains the empty one, so this tests nothing")
		}
	case "matches":
		if c.operand == `""` || c.operand.IsObject() || c.operand.IsArray() {
			return errors.New("matches takes a regular expression; put it in single quotes")
		}
		_, err := regexp.Compile(variables{}.escaped(c.operand.Text(), func(string) string { return "x" }))
		return err
	}
	return nil
}

// verdict has three values. Were a test that does not apply merely false, not would make it pass.
type verdict int

const (
	holds verdict = iota
	fails
	doesNotApply
)

func verdictOf(held bool) verdict {
	if held {
		return holds
	}
	return fails
}

// judge tries the condition on a value, which is absent if the path found nothing.
func (c condition) judge(got wire.JSON, vars variables) verdict {
	switch {
	case c.kind == "exists":
		return verdictOf(c.operand.Bool() == (got != ""))
	case c.kind == "not":
		return c.judgeNot(got, vars)
	case got == "" || c.seeksEmptyText(got, vars):
		return doesNotApply
	}
	operand := c.filledOperand(got, vars)
	switch c.kind {
	case "equals":
		return verdictOf(operand.Equal(got))
	case "contains":
		return contains(got, operand)
	case "matches":
		pattern, err := regexp.Compile(operand.Str())
		if err != nil || !got.IsString() && !got.IsNumber() {
			return doesNotApply
		}
		return verdictOf(pattern.MatchString(got.Text()))
	case "min":
		return atLeast(got, operand)
	case "max":
		return atLeast(operand, got)
	case "length":
		return c.judgeLength(lengthOf(got), vars)
	case "sha256":
		return verdictOf(hashOf(got) == operand.Text())
	default:
		return verdictOf(hasType(got, operand.Text()))
	}
}

// seeksEmptyText reports whether an empty variable has left a contains or a matches with nothing to look for.
func (c condition) seeksEmptyText(got wire.JSON, vars variables) bool {
	searchesText := c.kind == "matches" || c.kind == "contains" && got.IsString()
	return searchesText && c.filledOperand(got, vars) == `""`
}

func (c condition) filledOperand(got wire.JSON, vars variables) wire.JSON {
	if c.isText {
		return wire.Quote(vars.text(c.operand.Text()))
	}
	switch c.kind {
	case "matches":
		return wire.Quote(vars.escaped(c.operand.Text(), regexp.QuoteMeta))
	case "min", "max", "length":
		return vars.value(c.operand, "0")
	case "contains":
		for item := range got.Elements() {
			return vars.value(c.operand, item)
		}
	}
	return vars.value(c.operand, got)
}

// judgeNot holds if every inner condition fails.
func (c condition) judgeNot(got wire.JSON, vars variables) verdict {
	result := holds
	for _, inner := range c.inner {
		switch inner.judge(got, vars) {
		case doesNotApply:
			return doesNotApply
		case holds:
			result = fails
		case fails:
		}
	}
	return result
}

func (c condition) judgeLength(length wire.JSON, vars variables) verdict {
	if length == "" {
		return doesNotApply
	}
	if c.inner == nil {
		return verdictOf(c.filledOperand(length, vars).Equal(length))
	}
	worst := holds
	for _, inner := range c.inner {
		worst = max(worst, inner.judge(length, vars))
	}
	return worst
}

// lengthOf counts a text's characters, an array's items or an object's members. It is absent for other values.
func lengthOf(value wire.JSON) wire.JSON {
	switch {
	case value.IsString():
		return wire.JSON(strconv.Itoa(utf8.RuneCountInString(value.Str())))
	case value.IsArray() || value.IsObject():
		return wire.JSON(strconv.Itoa(len(value.Tree().Children)))
	}
	return ""
}

func hashOf(value wire.JSON) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(value.Text()))) }

// contains looks for a part of a text, an item of an array, or some members or a key of an object.
func contains(whole, part wire.JSON) verdict {
	switch {
	case whole.IsString() && !part.IsObject() && !part.IsArray():
		return verdictOf(strings.Contains(whole.Str(), part.Text()))
	case whole.IsArray():
		items := slices.Collect(whole.Elements())
		return verdictOf(slices.ContainsFunc(items, func(item wire.JSON) bool { return hasMembers(item, part) }))
	case whole.IsObject() && part.IsObject():
		return verdictOf(hasMembers(whole, part))
	case whole.IsObject() && part.IsString():
		return verdictOf(whole.Get(part.Str()) != "")
	}
	return doesNotApply
}

// hasMembers is Equal, except that an object may have more members than are wanted.
func hasMembers(got, wanted wire.JSON) bool {
	if !got.IsObject() || !wanted.IsObject() {
		return got != "" && got.Equal(wanted)
	}
	for key, value := range wanted.Members() {
		if !hasMembers(got.Get(key), value) {
			return false
		}
	}
	return true
}

// exactly reads a number with room for all of its digits. It is nil for any other value.
func exactly(number wire.JSON) *big.Float {
	const bits = 2048
	if !number.IsNumber() {
		return nil
	}
	value, _, _ := big.ParseFloat(string(number), 10, bits, big.ToNearestEven)
	return value
}

func atLeast(value, least wire.JSON) verdict {
	a, b := exactly(value), exactly(least)
	if a == nil || b == nil {
		return doesNotApply
	}
	return verdictOf(a.Cmp(b) >= 0)
}

func hasType(value wire.JSON, name string) bool {
	switch name {
	case "string":
		return value.IsString()
	case "number":
		return value.IsNumber()
	case "integer":
		number := exactly(value)
		return number != nil && number.IsInt()
	case "boolean":
		return value == "true" || value == "false"
	case "array":
		return value.IsArray()
	case "object":
		return value.IsObject()
	default:
		return value == wire.Null
	}
}

// words says what the condition asks for. show makes a value fit to be printed.
func (c condition) words(got wire.JSON, vars variables, show func(wire.JSON) wire.JSON) string {
	var parts []string
	for _, inner := range c.inner {
		parts = append(parts, inner.words(got, vars, show))
	}
	switch {
	case c.kind == "exists" && c.operand.Bool():
		return "a value"
	case c.kind == "exists":
		return "nothing"
	case c.kind == "not":
		return "not " + strings.Join(parts, ", and not ")
	case c.kind == "type":
		parts = []string{c.operand.Text()}
	case c.kind == "matches":
		parts = []string{"/" + show(c.filledOperand(got, vars)).Text() + "/"}
	case c.inner == nil:
		parts = []string{string(show(c.filledOperand(got, vars)))}
	}
	return strings.TrimSpace(conditionWords[c.kind] + " " + strings.Join(parts, " and "))
}

// onText returns conditions for a value that is always text, where 15 can only mean "15".
func onText(conditions []condition) []condition {
	conditions = slices.Clone(conditions)
	for i, c := range conditions {
		switch {
		case c.kind == "not":
			conditions[i].inner = onText(c.inner)
		case c.kind == "equals" && !c.operand.IsObject() && !c.operand.IsArray():
			conditions[i].isText = true
		}
	}
	return conditions
}
