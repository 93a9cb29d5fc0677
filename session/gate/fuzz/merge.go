package fuzz

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"mcpg/target/wire"
)

// differences returns the names of the arguments that are not as in the simplest call.
func (t *toolRun) differences(arguments wire.JSON) []string {
	simplest := t.root.simplest()
	var names []string
	for _, object := range []wire.JSON{arguments, simplest} {
		for name := range object.Members() {
			if arguments.Get(name) != simplest.Get(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// merge counts a failure towards a known one that it equals, and reports whether there is one.
func (t *toolRun) merge(found *problem) bool {
	for _, known := range t.problems {
		if t.equal(known, found) {
			known.count++
			return true
		}
	}
	return false
}

func (t *toolRun) equal(known, found *problem) bool {
	if known.kind != found.kind {
		return false
	}
	// With no message to go by, two failures are one only if the same arguments were odd in the same way.
	isOddOtherwise := func(name string) bool {
		value, cause := found.arguments.Get(name), known.arguments.Get(name)
		return !isAlike(value, cause) && !t.isBeyond(name, value, cause)
	}
	if known.resembles(found.symptom) && (known.signature != "" || !slices.ContainsFunc(known.causes, isOddOtherwise)) {
		return true
	}
	// One missing check of an argument fails in other words for each wrong value.
	bothUnsound := !t.root.isSound(known.arguments) && !t.root.isSound(found.arguments)
	return known.arguments == found.arguments || bothUnsound && slices.Equal(known.causes, found.causes)
}

// repeatsKnownRestart reports whether arguments have the very values that are known to crash or hang
// the server. As a hang costs a whole timeout, a value beyond one that hangs counts too.
func (t *toolRun) repeatsKnownRestart(arguments wire.JSON) bool {
	return slices.ContainsFunc(t.problems, func(p *problem) bool {
		differs := func(name string) bool {
			value, cause := arguments.Get(name), p.arguments.Get(name)
			return value != cause && (p.kind != Hang || !t.isBeyond(name, value, cause))
		}
		isAlone := p.recurred && len(p.before) == 0 && len(p.causes) > 0
		return p.needsRestart() && isAlone && !slices.ContainsFunc(p.causes, differs)
	})
}

// isBeyond reports whether an argument's value lies past another in size, as seen from its simplest.
func (t *toolRun) isBeyond(name string, value, other wire.JSON) bool {
	simplest := t.root.forms[0].member(name).simplest()
	if !haveOneType(value, other) || !haveOneType(other, simplest) {
		return false
	}
	direction := cmp.Compare(sizeOf(other), sizeOf(simplest))
	return direction != 0 && cmp.Compare(sizeOf(value), sizeOf(other)) == direction
}

// isAlike reports whether two values are of one type and size, or are both fractions.
func isAlike(a, b wire.JSON) bool {
	isFraction := func(value wire.JSON) bool { return value.Float() != math.Trunc(value.Float()) }
	return a == b || haveOneType(a, b) && (sizeOf(a) == sizeOf(b) || isFraction(a) && isFraction(b))
}

// haveOneType is false for booleans and null, which have no size.
func haveOneType(a, b wire.JSON) bool {
	return a.IsNumber() && b.IsNumber() || a.IsString() && b.IsString() || a.IsArray() && b.IsArray() || a.IsObject() && b.IsObject()
}

// sizeOf is a number's value, or the length of a string or an array. All objects are of one size.
func sizeOf(value wire.JSON) float64 {
	switch {
	case value.IsString():
		return float64(utf8.RuneCountInString(value.Str()))
	case value.IsArray():
		return float64(len(slices.Collect(value.Elements())))
	}
	return value.Float()
}
