package fuzz

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"

	"mcpg/target/wire"
)

const (
	// manyItems is the length of a long array where the schema sets no limit.
	manyItems = 300
	// mostItems bounds an array, and mostBytes any value, whatever the schema asks for.
	mostItems = 2000
	mostBytes = 256 << 10
	// optionalDepth is how deep optional parts are added, which ends a recursive schema.
	optionalDepth = 4
	// unlistedKey is a property that no schema is likely to list.
	unlistedKey = "unlisted"
)

// simplest returns the plainest value that a place allows, or nothing if it allows none.
func (p *place) simplest() wire.JSON {
	if p.simplestValue != "" || len(p.forms) == 0 {
		return p.simplestValue
	}
	f := p.forms[0]
	// Deep down, a form that holds nothing ends a recursion. Higher up, null is the least typical.
	isBetter := func(other *form) bool { return other.Type != "null" }
	if p.depth >= optionalDepth {
		isBetter = func(other *form) bool { return other.Type != "object" }
	}
	at := slices.IndexFunc(p.forms, isBetter)
	if at >= 0 {
		f = p.forms[at]
	}
	p.simplestValue = f.simplest()
	return p.simplestValue
}

func (f *form) simplest() wire.JSON {
	for _, value := range f.Values() {
		if !value.IsString() || isHarmless(f.at.role, value.Str()) {
			return value
		}
	}
	switch f.Type {
	case "string":
		return wire.Quote(f.simplestText())
	case "number", "integer":
		if f.at.role == roleWait {
			return f.numberRange().nearest(big.NewRat(1, 100))
		}
		return f.numberRange().nearest(big.NewRat(1, 1))
	case "boolean":
		return "false"
	case "array":
		least, most := f.counts("Items", mostItems)
		if most != 0 && f.at.depth < optionalDepth {
			least = max(least, 1, f.TupleLength())
		}
		return f.arrayOf(least)
	case "object":
		return f.objectOf(func() bool { return false }, (*place).simplest)
	}
	return wire.Null
}

// fullest returns a value with every optional property.
func (p *place) fullest() wire.JSON {
	f := p.formOf(p.simplest())
	if f == nil || f.Type != "object" || p.depth >= optionalDepth {
		return p.simplest()
	}
	return f.objectOf(func() bool { return true }, (*place).fullest)
}

// objectOf has the members that must be there, and those of the others for which wanted says so.
func (f *form) objectOf(wanted func() bool, valueAt func(*place) wire.JSON) wire.JSON {
	required := f.Required()
	least, _ := f.counts("Properties", mostItems)
	names := f.Names()
	for i := len(names); i < least; i++ {
		names = append(names, "key"+strconv.Itoa(i))
	}
	spare := least - len(required)
	var object wire.Object
	size := 0
	for _, name := range names {
		at := f.member(name)
		if !required[name] && spare <= 0 && !at.hasUnsafeDefault() && !wanted() {
			continue
		}
		if !required[name] {
			spare--
		}
		value := valueAt(at)
		size += len(value)
		if size <= mostBytes {
			object.Add(name, value)
		}
	}
	return object.JSON()
}

// arrayOf has that many plain items, which differ if they must.
func (f *form) arrayOf(length int) wire.JSON {
	random := rand.New(rand.NewPCG(1, 1))
	return f.fill(length, func(at *place, attempt int) wire.JSON {
		if attempt == 0 {
			return at.simplest()
		}
		return at.random(random)
	})
}

func (f *form) fill(length int, valueAt func(at *place, attempt int) wire.JSON) wire.JSON {
	const attempts = 10
	unique := f.Keyword("uniqueItems").Bool()
	seen := map[wire.JSON]bool{}
	var items []wire.JSON
	size := 0
	for index := range length {
		item := valueAt(f.item(index), 0)
		for attempt := 1; unique && seen[item] && attempt < attempts; attempt++ {
			item = valueAt(f.item(index), attempt)
		}
		size += len(item)
		if item == "" || size > mostBytes {
			break
		}
		seen[item] = true
		items = append(items, item)
	}
	return wire.Array(items)
}

// random returns a value that is most often sound, with some of its parts at an edge.
func (p *place) random(random *rand.Rand) wire.JSON {
	if len(p.forms) == 0 || p.depth > optionalDepth {
		return p.simplest()
	}
	f := pick(random, p.forms)
	special := slices.Concat(f.Values(), f.examples())
	switch {
	case p.depth > 0 && f.Type != "object" && f.Type != "array" && random.IntN(5) == 0:
		return pick(random, f.scalarEdges())
	case len(f.Values()) > 0, len(special) > 0 && random.IntN(3) == 0:
		return pick(random, special)
	}
	switch f.Type {
	case "string":
		return wire.Quote(f.randomText(random))
	case "number", "integer":
		return f.randomNumber(random)
	case "array":
		least, most := f.counts("Items", mostItems)
		length := max(least, f.TupleLength()) + random.IntN(4)
		if most >= 0 {
			length = min(length, most)
		}
		return f.fill(length, func(at *place, _ int) wire.JSON { return at.random(random) })
	case "object":
		return f.objectOf(func() bool { return random.IntN(2) == 0 }, func(at *place) wire.JSON {
			value := at.random(random)
			if !at.mayBeSent(value) {
				return at.simplest()
			}
			return value
		})
	}
	return pick(random, f.scalarEdges())
}
