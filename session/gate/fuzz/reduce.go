package fuzz

import (
	"math/big"
	"slices"

	"mcpg/target/wire"
)

// reducer looks for simpler values that still bring a failure.
type reducer struct {
	// fails tries a value in place of the one that is being reduced.
	fails func(wire.JSON) bool
	// spent reports whether no more may be tried.
	spent func() bool
}

// within returns the reducer for a part of a value, given how to put the whole together.
func (r reducer) within(whole func(part wire.JSON) wire.JSON) reducer {
	return reducer{fails: func(part wire.JSON) bool { return r.fails(whole(part)) }, spent: r.spent}
}

// reduce returns the simplest value that it finds to fail. A part that makes no difference
// goes back to its plainest value, so that whatever is odd in the result is a cause.
func (r reducer) reduce(p *place, value wire.JSON) wire.JSON {
	simplest := p.simplest()
	switch {
	case value == simplest || r.spent():
		return value
	case simplest != "" && r.fails(simplest):
		return simplest
	}
	f := p.formOf(value)
	switch {
	case f == nil:
		return value
	case value.IsObject():
		return r.reduceObject(f, value)
	case value.IsArray():
		return r.reduceArray(f, value)
	case value.IsNumber():
		return r.reduceNumber(f, value)
	case value.IsString() && len(f.Values()) == 0:
		fails := func(runes []rune) bool { return r.fails(wire.Quote(string(runes))) }
		return wire.Quote(string(fewest([]rune(value.Str()), fails, r.spent)))
	}
	return value
}

func (r reducer) reduceObject(f *form, object wire.JSON) wire.JSON {
	required := f.Required()
	for name := range object.Members() {
		if !required[name] && r.fails(object.With(name, "")) {
			object = object.With(name, "")
		}
	}
	for name, value := range object.Members() {
		member := r.within(func(part wire.JSON) wire.JSON { return object.With(name, part) })
		object = object.With(name, member.reduce(f.member(name), value))
	}
	return object
}

func (r reducer) reduceArray(f *form, array wire.JSON) wire.JSON {
	items := fewest(slices.Collect(array.Elements()), func(items []wire.JSON) bool { return r.fails(wire.Array(items)) }, r.spent)
	for index, value := range items {
		item := r.within(func(part wire.JSON) wire.JSON {
			changed := slices.Clone(items)
			changed[index] = part
			return wire.Array(changed)
		})
		items[index] = item.reduce(f.item(index), value)
	}
	return wire.Array(items)
}

// reduceNumber finds the whole number nearest to the simplest that fails, if all beyond some point do.
func (r reducer) reduceNumber(f *form, value wire.JSON) wire.JSON {
	if exact(value) == nil && r.fails("9007199254740993") {
		value = "9007199254740993"
	}
	number := exact(value)
	simplest := exact(f.simplest())
	if number == nil || simplest == nil {
		return value
	}
	passing := new(big.Int).Quo(simplest.Num(), simplest.Denom())
	failing := new(big.Int).Quo(number.Num(), number.Denom())
	if !number.IsInt() && !r.fails(wire.JSON(failing.String())) {
		return value
	}
	// The stride doubles until a number fails, as the point is far more often near than far. Then the gap is halved.
	stride := big.NewInt(int64(failing.Cmp(passing)))
	for !r.spent() {
		half := new(big.Int).Sub(failing, passing)
		half.Quo(half, big.NewInt(2))
		if half.Sign() == 0 {
			break
		}
		if stride.CmpAbs(half) > 0 {
			stride = half
		}
		tried := new(big.Int).Add(passing, stride)
		if r.fails(wire.JSON(tried.String())) {
			failing = tried
		} else {
			passing = tried
		}
		stride.Lsh(stride, 1)
	}
	return wire.JSON(failing.String())
}

// fewest leaves out runs of items, from all of them down to single ones, for as long as the rest still fails.
func fewest[T any](items []T, fails func([]T) bool, spent func() bool) []T {
	// mostRuns bounds the tries at each length, as thousands of equal items would all give the same rest.
	const mostRuns = 64
	for length := len(items); length > 0; length /= 2 {
		start := 0
		for runs := 0; start < len(items) && runs < mostRuns && !spent(); runs++ {
			rest := slices.Concat(items[:start], items[min(start+length, len(items)):])
			if fails(rest) {
				items = rest
			} else {
				start += length
			}
		}
	}
	return items
}
